import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertRefused, connect, guid } from '../client.testing.ts';

const representation = { Prefer: 'return=representation' };

test('a create answers with its address, and its id cannot be used again', async (t) => {
  const { post, root } = await connect(t);
  const created = await post('accounts', { accountid: guid(1) });
  assert.equal(created.status, 204);
  assert.equal(created.headers.get('OData-EntityId'), `${root}accounts(${guid(1)})`);
  assertRefused(await post('accounts', { accountid: guid(1) }), 412, '0x80040237');
});

test('a create can answer with the record and its ETag', async (t) => {
  const { post, get } = await connect(t);
  const { status, json } = await post('accounts?$select=name', { name: 'A' }, representation);
  assert.deepEqual([status, json.name], [201, 'A']);
  assert.equal(json['@odata.etag'], (await get(`accounts(${json.accountid})`)).headers.get('ETag'));
});

test('preconditions turn an upsert into an update or a create', async (t) => {
  const { patch, get, send } = await connect(t);
  const path = `accounts(${guid(1)})`;
  assertRefused(await patch(path, {}, { 'If-Match': '*' }), 404, '0x80040217');
  const created = await patch(path, {}, { 'If-None-Match': '*', ...representation });
  assert.equal(created.status, 201);
  assert.equal(created.headers.get('OData-EntityId'), null);
  assertRefused(await patch(path, {}, { 'If-None-Match': '*' }), 412, '0x80040237');

  const etag = created.json['@odata.etag'];
  assert.equal((await get(path, { 'If-None-Match': etag })).status, 304);
  assert.equal((await patch(path, {}, { 'If-Match': etag, ...representation })).status, 200);
  assertRefused(await send('DELETE', path, undefined, { 'If-Match': etag }), 412, '0x80060882');
  assert.equal((await send('DELETE', path)).status, 204);
  assertRefused(await send('DELETE', path), 404, '0x80040217');
});

test('an alternate key addresses rows under the collation, and keeps its own value', async (t) => {
  const { patch, post, column, root } = await connect(t);
  const answer = await patch("dv_items(dv_code='O''Café')", {});
  assert.equal(answer.headers.get('OData-EntityId'), `${root}dv_items(dv_code='O''Caf%C3%A9')`);
  await patch("dv_items(dv_code='o''cafe ')", { dv_code: 'dropped', dv_name: 'Updated' });
  await patch("dv_items(dv_code='new')", { dv_code: 'overrides' });
  assert.deepEqual(column('dv_items', 'dv_code'), ["O'Café", 'overrides']);
  assert.deepEqual(column('dv_items', 'dv_name'), ['Updated', null]);
  assertRefused(await post('dv_items', { dv_code: "O'CAFE" }), 412, '0x80060892');
});

test('an accent-sensitive collation still ignores case', async (t) => {
  const { post, sandbox } = await connect(t, { accentSensitive: true });
  sandbox.seed('dv_items', [{ dv_code: 'café' }]);
  assert.equal((await post('dv_items', { dv_code: 'cafe' })).status, 204);
  assertRefused(await post('dv_items', { dv_code: 'CAFÉ' }), 412, '0x80060892');
});

test('a compound key needs all its columns, typed, and a null escapes it', async (t) => {
  const { patch, get, sandbox, column } = await connect(t);
  const [category] = sandbox.seed('dv_categories', [{}]);
  sandbox.seed('dv_items', [{ dv_region: 'N' }, { dv_region: 'N' }]);
  await patch(`dv_items(dv_day=2026-01-31,_dv_categoryid_value=${category})`, {});
  assert.deepEqual(column('dv_items', 'dv_day'), [null, null, '2026-01-31']);
  assertRefused(await get("dv_items(dv_region='N',dv_number=1)"), 404, '0x80060891');
  for (const key of ["dv_region='N'", "dv_region='N',dv_number='1'", "dv_name='x'"]) {
    assertRefused(await get(`dv_items(${key})`), 400);
  }
});

test('some characters cannot address a row, escaped or not', async (t) => {
  const { patch, post, column } = await connect(t);
  for (const character of '/<>*%&:\\?+#') {
    assertRefused(await patch(`dv_items(dv_code='a${encodeURIComponent(character)}b')`, {}), 400);
  }
  assertRefused(
    await post('dv_lines', { 'dv_ItemId@odata.bind': "/dv_items(dv_code='a+b')" }),
    400,
  );
  assert.deepEqual(column('dv_items', 'dv_code'), []);
});

test('a key that is not active neither addresses nor guards', async (t) => {
  const { get, sandbox } = await connect(t, { keyStatuses: { dv_item_code: 'Pending' } });
  sandbox.seed('dv_items', [{ dv_code: 'A' }, { dv_code: 'A' }]);
  assertRefused(await get("dv_items(dv_code='A')"), 400);
  const key = await get(
    "EntityDefinitions(LogicalName='dv_item')/Keys(LogicalName='dv_item_code')",
  );
  assert.equal(key.json.EntityKeyIndexStatus, 'Pending');
});

test('lookups bind by their exact navigation property, and clear three ways', async (t) => {
  const { patch, send, sandbox, column } = await connect(t);
  const [account] = sandbox.seed('accounts', [{ accountnumber: 'A1' }]);
  const [contact] = sandbox.seed('contacts', [{}]);
  const path = `dv_items(${guid(1)})`;
  const toAccount = { 'dv_CustomerId_account@odata.bind': "/accounts(accountnumber='A1')" };

  await patch(path, toAccount);
  assert.deepEqual(column('dv_items', '_dv_customerid_value'), [account]);
  await patch(path, { 'dv_CustomerId_contact@odata.bind': `/contacts(${contact})` });
  assert.deepEqual(column('dv_items', '_dv_customerid_value'), [contact]);

  for (const clear of [
    () => patch(path, { dv_CustomerId_account: null }),
    () => patch(path, { 'dv_CustomerId_account@odata.bind': null }),
    () => send('DELETE', `${path}/dv_CustomerId_account/$ref`),
  ]) {
    await patch(path, toAccount);
    await clear();
    assert.deepEqual(column('dv_items', '_dv_customerid_value'), [null]);
  }

  for (const name of ['dv_customerid_account', 'dv_CustomerId', 'dv_CustomerId_contact']) {
    assertRefused(
      await patch(path, { [`${name}@odata.bind`]: `/accounts(${account})` }),
      400,
      '0x80048d19',
    );
  }
  assertRefused(await patch(path, { _dv_customerid_value: account }), 400);
  assertRefused(
    await patch(path, { 'dv_ParentId@odata.bind': `/dv_items(${guid(9)})` }),
    404,
    '0x80040217',
  );
});

test('a row starts active, and its status must fit its state', async (t) => {
  const { post, patch, sandbox } = await connect(t);
  const path = `dv_items(${guid(1)})`;
  const pair = () => sandbox.records('dv_items').flatMap((row) => [row.statecode, row.statuscode]);
  assertRefused(await post('dv_items', { statecode: 1, statuscode: 2 }), 400, '0x80048408');
  await patch(path, { statecode: 1 });
  assert.deepEqual(pair(), [0, 1]);
  assertRefused(await patch(path, { statuscode: 100000002 }), 400, '0x80048408');
  await patch(path, { statecode: 1 });
  assert.deepEqual(pair(), [1, 2]);
  await patch(path, { statecode: 0, statuscode: 100000001 });
  assert.deepEqual(pair(), [0, 100000001]);
});

test('a delete cascades, unlinks, or is refused whole', async (t) => {
  const { send, sandbox, column } = await connect(t);
  const [free, held] = sandbox.seed('accounts', [{}, {}, {}]);
  const children = [held, free].map((id) => ({
    'parentcustomerid_account@odata.bind': `/accounts(${id})`,
  }));
  const contacts = sandbox.seed('contacts', children);
  sandbox.seed('dv_items', [{ 'dv_CustomerId_contact@odata.bind': `/contacts(${contacts[1]})` }]);
  sandbox.seed('dv_lines', [{ dv_name: 'L', 'dv_AccountId@odata.bind': `/accounts(${held})` }]);

  const before = sandbox.records('accounts');
  assertRefused(await send('DELETE', `accounts(${held})`), 405, '0x80040227');
  assert.deepEqual(sandbox.records('accounts'), before);
  await send('DELETE', `accounts(${free})`);
  assert.deepEqual(column('contacts', 'contactid'), [contacts[0]]);
  assert.deepEqual(column('dv_items', '_dv_customerid_value'), [null]);
});
