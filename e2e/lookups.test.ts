import assert from 'node:assert/strict';
import { test } from 'node:test';
import { loadWorkspace } from './in-process.testing.ts';
import {
  assertCounts,
  byCode,
  CODE,
  column,
  lookup,
  numbered,
  TABLES,
} from './workspace.testing.ts';

const NOBODY = '0b5c7f1e-3a42-4d68-9c10-7e2f4a6b8d90';
const category = (resolution, more = {}) =>
  lookup('Category', 'dv_CategoryId', 'dv_categories', resolution, more);
const byName = (more = {}) => category('text', { keyAttribute: 'dv_name', ...more });
const rowsOf = (...cells) => cells.map((Category, at) => ({ Code: `C${at}`, Category }));

for (const table of TABLES) {
  const upsert = (...columns) =>
    byCode(table, 'upsert', { columns: [CODE, ...columns], skipUnchanged: true });
  const links = (w, name = '_dv_categoryid_value') =>
    w.held(table, 'dv_code', name).map(([, id]) => id);

  test(`${table}: a lookup by GUID needs a GUID of a record that exists`, async (t) => {
    const w = await loadWorkspace(t);
    const [id] = w.sandbox.seed('dv_categories', [{ dv_name: 'Tools' }]);
    const rows = rowsOf(id, `{${id.toUpperCase()}}`, 'Tools', NOBODY, `${id})/x`);
    const { json } = await w.load(upsert(category('guid')), rows);

    assertCounts(json, { created: 2, failed: 3 });
    assert.deepEqual(links(w), [id, id]);
    assert.match(json.errors[0].message, /"Tools" is not a valid GUID/);
    assert.match(json.errors[1].message, /lookup unresolved/);
  });

  test(`${table}: a lookup by alternate key takes any characters`, async (t) => {
    const w = await loadWorkspace(t);
    const codes = ['a+b@example.com', '2026/01', "O'Hara", '50% & #1?', 'say "hi", \\ ok'];
    const ids = w.sandbox.seed(
      'dv_categories',
      codes.map((dv_code) => ({ dv_code })),
    );
    const mapping = upsert(category('alternateKey', { keyAttribute: 'dv_code' }));
    const { json } = await w.load(mapping, rowsOf(...codes, "x' or dv_code ne 'x"));

    assertCounts(json, { created: 5, failed: 1 });
    assert.deepEqual(links(w), ids);
  });

  test(`${table}: a lookup by text follows the server's collation, and refuses to choose`, async (t) => {
    const w = await loadWorkspace(t);
    const names = ['Café', 'Twin', 'twin'].map((dv_name) => ({ dv_name }));
    const [cafe, ...twins] = w.sandbox.seed('dv_categories', names);
    const { json } = await w.load(upsert(byName()), rowsOf('CAFÉ', ' cafe ', 'Twin'));

    assertCounts(json, { created: 2, failed: 1 });
    assert.deepEqual(links(w), [cafe, cafe]);
    assert.match(json.errors[0].message, new RegExp(`ambiguous text lookup.*${twins.join('.*')}`));

    await w.load(upsert(byName({ duplicateBehavior: 'first' })), rowsOf('Café', 'Café', 'Twin'));
    assert.deepEqual(links(w), [cafe, cafe, twins[0]]);
  });

  test(`${table}: createIfMissing makes each record once, and only for rows that load`, async (t) => {
    const w = await loadWorkspace(t);
    const [tools] = w.sandbox.seed('dv_categories', [{ dv_name: 'Tools' }]);
    const rows = [...rowsOf('Tools', 'Café', 'CAFÉ', 'cafe'), { Code: '', Category: 'Unused' }];
    const mapping = upsert(byName({ createIfMissing: true }));

    const preview = await w.load(mapping, rows, '--dry-run');
    assert.match(preview.json.warnings.join(), /would create 1 record in dv_category/);
    assert.equal(w.sandbox.records('dv_categories').length, 1);

    assertCounts((await w.run('rows.csv')).json, { created: 4, failed: 1 });
    const [[, cafe], ...others] = w.held('dv_categories', 'dv_name', 'dv_categoryid');
    assert.deepEqual(others, [['Tools', tools]]);
    assert.deepEqual(links(w), [tools, cafe, cafe, cafe]);
  });

  test(`${table}: a blank clears a lookup, unless treatEmptyAsNull is off`, async (t) => {
    const w = await loadWorkspace(t);
    const [id] = w.sandbox.seed('dv_categories', [{ dv_name: 'Tools' }]);
    await w.load(upsert(byName()), rowsOf('Tools', 'Tools'));

    const kept = await w.load(upsert(byName({ treatEmptyAsNull: false })), rowsOf('', ''));
    assertCounts(kept.json, { unchanged: 2 });
    assert.deepEqual(links(w), [id, id]);

    assertCounts((await w.load(upsert(byName()), rowsOf('', ''))).json, { updated: 2 });
    assert.deepEqual(links(w), [null, null]);
  });

  test(`${table}: two columns feed a polymorphic lookup, which moves and clears`, async (t) => {
    const w = await loadWorkspace(t);
    const [account] = w.sandbox.seed('accounts', [{ name: 'Contoso' }]);
    const [contact] = w.sandbox.seed('contacts', [{ lastname: 'Park' }]);
    const mapping = upsert(
      lookup('Account', 'dv_CustomerId_account', 'accounts', 'text', { keyAttribute: 'name' }),
      lookup('Contact', 'dv_CustomerId_contact', 'contacts', 'guid'),
    );
    const customers = () => links(w, '_dv_customerid_value');
    const [toAccount, toContact] = [{ Account: 'Contoso' }, { Contact: contact }];
    const rows = (...cells) =>
      cells.map((cell, at) => ({ Code: `C${at}`, Account: '', Contact: '', ...cell }));

    const first = await w.load(mapping, rows(toAccount, toContact, { ...toAccount, ...toContact }));
    assertCounts(first.json, { created: 2, failed: 1 });
    assert.match(first.json.errors[0].message, /Fill only one of its columns/);
    assert.deepEqual(customers(), [account, contact]);

    await w.load(mapping, rows(toContact, toAccount));
    assert.deepEqual(customers(), [contact, account]);

    await w.load(mapping, rows({}, {}));
    assert.deepEqual(customers(), [null, null]);
  });

  test(`${table}: a column's name stands for its navigation property, the owner's too`, async (t) => {
    const w = await loadWorkspace(t);
    const [contact] = w.sandbox.seed('contacts', [{ lastname: 'Park' }]);
    const [{ teamid }] = w.sandbox.records('teams');
    const mapping = upsert(
      lookup('Customer', 'dv_customerid', 'contacts', 'text', { keyAttribute: 'lastname' }),
      lookup('Owner', 'ownerid', 'teams', 'text', { keyAttribute: 'name' }),
    );
    const rows = ['A', 'B'].map((Code) => ({ Code, Customer: 'Park', Owner: 'Sandbox Team' }));
    await w.load(mapping, rows);
    assert.deepEqual(w.held(table, '_dv_customerid_value', '_ownerid_value'), [
      [contact, teamid],
      [contact, teamid],
    ]);
    assertCounts((await w.run('rows.csv')).json, { unchanged: 2 });
  });
}

test('where accents count, café and cafe stay two records', async (t) => {
  const w = await loadWorkspace(t, { accentSensitive: true });
  const mapping = byCode('dv_items', 'insert', {
    columns: [CODE, byName({ createIfMissing: true })],
  });
  await w.load(mapping, rowsOf('café', 'cafe', 'CAFE'));
  const [[, plain], [, accented], ...others] = w.held('dv_categories', 'dv_name', 'dv_categoryid');
  assert.deepEqual(others, []);
  assert.deepEqual(w.held('dv_items', 'dv_code', '_dv_categoryid_value'), [
    ['C0', accented],
    ['C1', plain],
    ['C2', plain],
  ]);
});

test('a record that createIfMissing is refused fails only the rows that need it', async (t) => {
  const w = await loadWorkspace(t);
  w.sandbox.hooks.plugin = ({ values }) => (values.dv_name === 'Banned' ? 'No such.' : undefined);
  const columns = [CODE, byName({ createIfMissing: true })];
  const { json } = await w.load(
    byCode('dv_items', 'insert', { columns }),
    rowsOf('Banned', 'Fine'),
  );
  assertCounts(json, { created: 1, failed: 1 });
  assert.match(json.errors[0].message, /"Banned" .*refused to create it: No such\./);
  assert.deepEqual(w.held('dv_categories', 'dv_name'), [['Fine']]);
});

test('3,000 different lookup values take a handful of queries', async (t) => {
  const w = await loadWorkspace(t);
  const rows = numbered(3000).map(({ Code, Name }) => ({ Code, Category: Name }));
  const ids = w.sandbox.seed(
    'dv_categories',
    rows.map(({ Category }) => ({ dv_name: Category })),
  );
  const columns = [column('Code', 'dv_code'), byName()];
  await w.load(byCode('dv_items', 'insert', { columns }), rows);

  const linked = new Map(w.held('dv_items', 'dv_code', '_dv_categoryid_value'));
  assert.deepEqual(
    rows.map(({ Code }) => linked.get(Code)),
    ids,
  );
  const queries = w.sandbox.requests.filter(({ url }) => url.includes('/dv_categories?'));
  assert.ok(queries.length <= 5, `${queries.length} queries`);
});
