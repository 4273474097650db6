import assert from 'node:assert/strict';
import { test } from 'node:test';
import { loadWorkspace } from './in-process.testing.ts';
import {
  asRecords,
  assertCounts,
  byCode,
  column,
  lookup,
  NAME,
  numbered,
  TABLES,
} from './workspace.testing.ts';

const GUID = '0b5c7f1e-3a42-4d68-9c10-7e2f4a6b8d90';
const rowsOf = (pairs) => pairs.map(([Code, Name]) => ({ Code, Name }));

for (const table of TABLES) {
  const idColumn = `${table.slice(0, -1)}id`;
  const codesAndNames = (w) => w.held(table, 'dv_code', 'dv_name');

  test(`${table}: insert creates every row, with ids that rise with the rows`, async (t) => {
    const w = await loadWorkspace(t);
    const mapping = { targetEntitySet: table, columns: [NAME] };
    const { code, json } = await w.load(mapping, numbered(3));
    assert.equal(code, 0);
    assertCounts(json, { created: 3 });
    const lastGroups = w.held(table, 'dv_name', idColumn).map(([, id]) => id.slice(-12));
    assert.deepEqual(lastGroups, [...new Set(lastGroups)].sort());
  });

  test(`${table}: insert fails a row whose alternate key is taken, and no other`, async (t) => {
    const w = await loadWorkspace(t);
    w.sandbox.seed(table, [{ dv_code: 'C1', dv_name: 'Old' }]);
    const { json } = await w.load(byCode(table, 'insert'), numbered(3));
    assertCounts(json, { created: 2, failed: 1 });
    assert.deepEqual([json.errors[0].rowNumber, json.errors[0].code], [3, 'KEY']);
    assert.deepEqual(w.held(table, 'dv_name').flat(), ['Item 0', 'Item 2', 'Old']);
  });

  test(`${table}: upsert by alternate key matches keys with any characters`, async (t) => {
    const w = await loadWorkspace(t);
    const codes = ['a+b@example.com', '2026/01', "O'Hara", '100%', 'a&b=c#d?', 'x\r\n--y', '名前'];
    const rows = (Name) => codes.map((Code) => ({ Code, Name }));
    assertCounts((await w.load(byCode(table, 'upsert'), rows('Old'))).json, { created: 7 });
    const { json } = await w.load(byCode(table, 'upsert'), [...rows('New'), ...numbered(1)]);

    assertCounts(json, { created: 1, updated: 7 });
    assert.deepEqual(
      new Map(codesAndNames(w)),
      new Map([...codes.map((code) => [code, 'New']), ['C0', 'Item 0']]),
    );
  });

  test(`${table}: upsert by primary id updates, or creates with that id`, async (t) => {
    const w = await loadWorkspace(t);
    const [id] = w.sandbox.seed(table, [{ dv_name: 'Old' }]);
    const columns = [column('Id', idColumn, 'uniqueidentifier'), NAME];
    const { json } = await w.load(byCode(table, 'upsert', { columns, upsertKey: [idColumn] }), [
      { Id: id.toUpperCase(), Name: 'Changed' },
      { Id: GUID, Name: 'New' },
      { Id: '', Name: 'Blank' },
      { Id: 'abc', Name: 'Bad' },
    ]);
    assertCounts(json, { created: 1, updated: 1, failed: 2 });
    assert.deepEqual(w.held(table, 'dv_name', idColumn), [
      ['Changed', id],
      ['New', GUID],
    ]);
  });

  test(`${table}: upsert by compound key, of text and a number or of a lookup and a date`, async (t) => {
    const w = await loadWorkspace(t);
    const [tools] = w.sandbox.seed('dv_categories', [{ dv_name: 'Tools' }]);
    const bind = { 'dv_CategoryId@odata.bind': `/dv_categories(${tools})` };
    w.sandbox.seed(table, [
      { dv_name: 'a', dv_region: "Côte d'Or", dv_number: 1 },
      { dv_name: 'b', dv_region: "Côte d'Or", dv_number: 2, ...bind, dv_day: '2026-01-31' },
    ]);
    const upsert = (...key) =>
      byCode(table, 'upsert', { columns: [NAME, ...key], upsertKey: key.map((c) => c.target) });

    const byRegion = upsert(column('Region', 'dv_region'), column('No', 'dv_number', 'integer'));
    const first = await w.load(byRegion, [
      { Name: 'a2', Region: "côte d'or", No: '1' },
      { Name: 'c', Region: 'North', No: '2' },
      { Name: 'no key', Region: 'North', No: '' },
    ]);
    assertCounts(first.json, { created: 1, updated: 1, failed: 1 });

    const byDay = upsert(
      lookup('Category', 'dv_CategoryId', 'dv_categories', 'text', { keyAttribute: 'dv_name' }),
      column('Day', 'dv_day', 'dateonly'),
    );
    const second = await w.load(byDay, [
      { Name: 'b2', Category: 'Tools', Day: '2026-01-31' },
      { Name: 'd', Category: 'Tools', Day: '2026-02-01' },
    ]);
    assertCounts(second.json, { created: 1, updated: 1 });
    assert.deepEqual(w.held(table, 'dv_name').flat(), ['a2', 'b2', 'c', 'd']);
  });

  test(`${table}: skip-if-exists creates what is missing and touches nothing else`, async (t) => {
    const w = await loadWorkspace(t);
    w.sandbox.seed(table, [{ dv_code: 'c1', dv_name: 'Old' }]);
    const { code, json } = await w.load(byCode(table, 'skip-if-exists'), numbered(3));
    assert.equal(code, 0);
    assertCounts(json, { created: 2, skipped: 1 });
    assert.deepEqual(w.held(table, 'dv_name').flat(), ['Item 0', 'Item 2', 'Old']);
  });

  test(`${table}: skipUnchanged sends only the columns that differ`, async (t) => {
    const w = await loadWorkspace(t);
    const stored = asRecords(numbered(4)).map((record) => ({ ...record, dv_notes: 'Same' }));
    w.sandbox.seed(table, stored);
    const mapping = byCode(table, 'upsert', { skipUnchanged: true });
    mapping.columns.push(column('Notes', 'dv_notes', 'memo'));
    const rows = numbered(4).map((row) => ({ ...row, Notes: 'Same' }));
    rows[1].Name = 'ITEM 1';
    rows[2].Name = 'Renamed';
    const writes = w.countWrites();

    assertCounts((await w.load(mapping, rows)).json, { updated: 2, unchanged: 2, skipped: 2 });
    assert.deepEqual(w.held(table, 'dv_code', 'dv_name').slice(1, 3), [
      ['C1', 'ITEM 1'],
      ['C2', 'Renamed'],
    ]);
    assert.equal(writes.length, 1);
    assert.doesNotMatch(writes[0].body, /dv_notes|dv_code/);

    const all = await w.load({ ...mapping, skipUnchanged: false }, rows);
    assertCounts(all.json, { updated: 4 });
  });

  test(`${table}: a row is planned again when its record comes or goes meanwhile`, async (t) => {
    const w = await loadWorkspace(t);
    const [goes] = w.sandbox.seed(table, asRecords(numbered(2)));
    let meddled;
    w.onWrite(async (proceed) => {
      await (meddled ??= (async () => {
        await w.api('DELETE', `${table}(${goes})`);
        await w.api('POST', table, { dv_code: 'C2', dv_name: 'Theirs' });
      })());
      return proceed();
    });
    const rows = numbered(4).map(({ Code }) => ({ Code, Name: 'Ours' }));
    const { json } = await w.load(byCode(table, 'upsert'), rows);

    assertCounts(json, { created: 2, updated: 2 });
    assert.deepEqual(
      codesAndNames(w),
      rows.map(({ Code }) => [Code, 'Ours']),
    );
  });
}

test('where accents count, keys that differ by one are two records', async (t) => {
  const w = await loadWorkspace(t, { accentSensitive: true });
  w.sandbox.seed('dv_items', [{ dv_code: 'resume', dv_name: 'Stored' }]);
  const rows = rowsOf([
    ['résumé', 'a'],
    ['café', 'b'],
    ['cafe', 'c'],
  ]);
  assertCounts((await w.load(byCode('dv_items', 'upsert'), rows)).json, { created: 3 });
  assert.deepEqual(w.held('dv_items', 'dv_name').flat(), ['Stored', 'a', 'b', 'c']);
});

test('a key whose index is not active warns, and two matches fail the row', async (t) => {
  const w = await loadWorkspace(t, { keyStatuses: { dv_item_code: 'Failed' } });
  const ids = w.sandbox.seed('dv_items', asRecords([...numbered(1), ...numbered(2)]));
  const { json } = await w.load(byCode('dv_items', 'upsert'), numbered(2));
  assertCounts(json, { updated: 1, failed: 1 });
  assert.match(json.warnings.join(), /not an active alternate key/);
  assert.match(json.errors[0].message, new RegExp(`${ids[0]} \\(Serial.*, ${ids[1]} `));
});

test('a key that would have to be cut to fit names no record', async (t) => {
  const w = await loadWorkspace(t);
  w.sandbox.seed('dv_items', [{ dv_number: 7, dv_name: 'Seven' }]);
  const columns = [column('Code', 'dv_number', 'integer'), NAME];
  const mapping = byCode('dv_items', 'upsert', { columns, upsertKey: ['dv_number'] });
  assertCounts((await w.load(mapping, rowsOf([['7.9', 'Other']]))).json, { failed: 1 });
  assert.deepEqual(w.held('dv_items', 'dv_name'), [['Seven']]);
});
