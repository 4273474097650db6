import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertRefused, connect } from '../client.testing.ts';

const ALL = { Prefer: 'odata.include-annotations="*"' };
const COOKIE = '@Microsoft.Dynamics.CRM.fetchxmlpagingcookie';
const MORE = '@Microsoft.Dynamics.CRM.morerecords';
const NAME = '<attribute name="name"/>';
const BY_NAME = `${NAME}<order attribute="name"/>`;
const CONTACTS = 'name="contact" from="parentcustomerid" to="accountid" alias="c"';

const accounts = (inner, attributes = '') =>
  `accounts?fetchXml=${encodeURIComponent(`<fetch ${attributes}><entity name="account">${inner}</entity></fetch>`)}`;
const names = ({ json }) => json.value.map(({ name }) => name);

async function customers(t) {
  const api = await connect(t);
  const [b, a] = api.sandbox.seed('accounts', [
    { name: 'B & "b"', industrycode: 1 },
    { name: 'A', telephone1: '1', revenue: 5 },
    { name: 'C' },
  ]);
  const of = (lastname, id) => ({
    lastname,
    'parentcustomerid_account@odata.bind': `/accounts(${id})`,
  });
  api.sandbox.seed('contacts', [of('Z', a), of('Y', a), of('X', b)]);
  return { ...api, a, b };
}

test('FetchXML leaves out null columns, and names a linked column by its alias', async (t) => {
  const { get, a } = await customers(t);
  const link = `<link-entity ${CONTACTS} link-type="outer"><attribute name="lastname"/><attribute name="parentcustomerid"/></link-entity>`;

  const { json } = await get(accounts(`${BY_NAME}<attribute name="telephone1"/>${link}`), ALL);

  assert.deepEqual(
    json.value.map((row) => row['c.lastname']),
    ['Z', 'Y', 'X', undefined],
  );
  assert.equal(json.value[0]['c.parentcustomerid'], a);
  assert.equal(json.value[0]['c.parentcustomerid@OData.Community.Display.V1.FormattedValue'], 'A');
  assert.deepEqual(Object.keys(json.value[3]), ['@odata.etag', 'name', 'accountid']);
});

test('a paging cookie is encoded twice, and holds its place when an earlier row goes', async (t) => {
  const { get, send, a } = await customers(t);
  const first = await get(accounts(BY_NAME, 'count="2"'), ALL);
  const cookie = decodeURIComponent(
    decodeURIComponent(/pagingcookie="(.*?)"/.exec(first.json[COOKIE])[1]),
  );
  const escaped = cookie.replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
  await send('DELETE', `accounts(${a})`);

  const second = await get(accounts(BY_NAME, `count="2" page="2" paging-cookie="${escaped}"`), ALL);

  assert.deepEqual([names(first), first.json[MORE]], [['A', 'B & "b"'], true]);
  assert.deepEqual([names(second), second.json[MORE]], [['C'], undefined]);
  assert.deepEqual(names(await get(accounts(BY_NAME, 'count="2" page="2"'))), []);
  assert.equal((await get(accounts(BY_NAME, 'count="1"'))).json[MORE], undefined);
});

test('a sort on a linked table gets no cookie, and pages without one end at 50,000 rows', async (t) => {
  const { get } = await customers(t);
  const linked = `${NAME}<link-entity ${CONTACTS}><order attribute="lastname"/></link-entity>`;

  const page = await get(accounts(linked, 'count="2"'), ALL);

  assert.deepEqual(
    [names(page), page.json[MORE], page.json[COOKIE]],
    [['B & "b"', 'A'], true, undefined],
  );
  assert.equal((await get(accounts(NAME, 'count="5000" page="10"'))).status, 200);
  assertRefused(await get(accounts(NAME, 'count="5000" page="11"')), 400);
});

test('conditions, top and distinct choose the rows, and what is wrong or unknown is refused', async (t) => {
  const { get, b } = await customers(t);
  const where = (conditions, type = 'and') =>
    get(accounts(`${BY_NAME}<filter type="${type}">${conditions}</filter>`));
  const isB = `<condition attribute="accountid" operator="in"><value>{${b.toUpperCase()}}</value></condition>`;

  assert.deepEqual(
    names(await where(`${isB}<condition attribute="revenue" operator="gt" value="4"/>`, 'or')),
    ['A', 'B & "b"'],
  );
  assert.deepEqual(
    names(
      await where(
        '<condition attribute="industrycode" operator="null"/><condition attribute="name" operator="not-like" value="a%"/>',
      ),
    ),
    ['C'],
  );
  assert.deepEqual(names(await get(accounts(BY_NAME, 'top="1"'))), ['A']);
  const distinct = await get(accounts(`${BY_NAME}<link-entity ${CONTACTS}/>`, 'distinct="true"'));
  assert.deepEqual(distinct.json.value, [{ name: 'A' }, { name: 'B & "b"' }]);
  assertRefused(await get(accounts(NAME, 'top="1" page="1"')), 400);
  assertRefused(await get(accounts('<attribute name="nam"/>')), 400);
  assertRefused(await get(accounts('<attribute')), 400);
  assertRefused(await get(accounts(NAME, 'aggregate="true"')), 501);
  assertRefused(await where('<condition attribute="createdon" operator="this-fiscal-year"/>'), 501);
});

test('a view runs by its id, and a personal one only for its owner', async (t) => {
  const { get, sandbox } = await customers(t);
  const active = sandbox.records('savedqueries').find(({ name }) => name === 'Active Accounts');
  const view = { name: 'Mine', returnedtypecode: 'account', fetchxml: active.fetchxml };
  const colleague = `/systemusers(${sandbox.records('systemusers')[1].systemuserid})`;
  const [mine, theirs] = sandbox.seed('userqueries', [
    view,
    { ...view, 'ownerid@odata.bind': colleague },
  ]);

  assert.deepEqual(names(await get(`accounts?savedQuery=${active.savedqueryid}`)), [
    'A',
    'B & "b"',
    'C',
  ]);
  assert.equal(names(await get(`accounts?userQuery=${mine}`)).length, 3);
  assertRefused(await get(`accounts?userQuery=${theirs}`), 404);
  assert.deepEqual(names(await get('userqueries')), ['Mine']);
});
