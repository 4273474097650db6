import assert from 'node:assert/strict';
import { test } from 'node:test';
import { loadWorkspace } from './in-process.testing.ts';
import { formatted, loadSheet, messagesOf } from './sheets.testing.ts';
import { assertCounts, byCode, CODE, codesOf, lookup, NAME } from './workspace.testing.ts';

const items = (mode, ...columns) => byCode('dv_items', mode, { columns: [CODE, NAME, ...columns] });
const coded = (...codes) => codes.map((Code) => ({ Code, Name: 'New' }));
const seed = (w, ...codes) =>
  w.sandbox.seed(
    'dv_items',
    codes.map((dv_code) => ({ dv_code, dv_name: 'Old' })),
  );
const held = (w) => w.held('dv_items', 'dv_code', 'dv_name', 'statecode').map((it) => it.join('|'));
const byName = (more = {}) =>
  lookup('Category', 'dv_categoryid', 'dv_categories', 'text', {
    keyAttribute: 'dv_name',
    ...more,
  });
const inCategories = (...cells) =>
  cells.map((Category, at) => ({ Code: `C${at}`, Name: 'New', Category }));
const INACTIVE = { statecode: 1, statuscode: 2 };

function categoriesOf(w) {
  const codes = new Map(w.held('dv_categories', 'dv_categoryid', 'dv_code'));
  return w.held('dv_items', 'dv_code', '_dv_categoryid_value').map(([, id]) => codes.get(id));
}

test('a key matches with or without its invisible marks, and a new one is stored without', async (t) => {
  const w = await loadWorkspace(t);
  seed(w, 'A 1', 'B2', 'C\u200b3');
  const persian = 'می\u200cروم';
  const rows = coded(
    'A\u202f1',
    '\u2066B\u00ad2\u2069\u00a0',
    'C\u200b3',
    '\ufeffD\u20034',
    persian,
  );
  rows[0].Name = 'As\u00a0written\u200b';
  assertCounts((await w.load(items('upsert'), rows)).json, { updated: 3, created: 2 });
  assert.deepEqual(held(w), [
    'A 1|As\u00a0written\u200b|0',
    'B2|New|0',
    'C\u200b3|New|0',
    'D 4|New|0',
    `${persian}|New|0`,
  ]);
  assert.equal((await w.run('rows.csv')).json.created, 0);
});

test('keys that differ only by their marks are one key, and marks alone are none', async (t) => {
  const w = await loadWorkspace(t);
  seed(w, 'B\u200b');
  const { json } = await w.load(items('upsert'), coded('A', 'A\u2060', '\u200b', 'B', 'B\u200b'));
  assertCounts(json, { created: 1, updated: 1, skipped: 2, failed: 1 });
  assert.deepEqual([codesOf(json), held(w)], [[[4, 'KEY']], ['A|New|0', 'B\u200b|New|0']]);
});

test('sync keeps a record whose key was stored with marks that the file no longer has', async (t) => {
  const w = await loadWorkspace(t);
  seed(w, 'A\u200b', 'B\u00a01', 'C');
  assertCounts((await w.load(items('sync'), coded('A', 'B 1', 'C'))).json, { updated: 3 });
});

test('a lookup matches with or without marks, and creates a clean record once', async (t) => {
  const w = await loadWorkspace(t);
  w.sandbox.seed('dv_categories', [
    { dv_code: 'clean', dv_name: 'Hand tools' },
    { dv_code: 'marked', dv_name: 'Saw\u200b' },
  ]);
  const rows = inCategories(
    'Hand\u00a0tools',
    'Saw\u200b',
    'Saw',
    'Ne\u00adw',
    'New\u200e',
    '\u200b',
  );
  await w.load(items('upsert', byName({ createIfMissing: true })), rows);
  assert.deepEqual(categoriesOf(w), ['clean', 'marked', 'marked', null, null, undefined]);
  assert.deepEqual(w.held('dv_categories', 'dv_name').flat(), ['Hand tools', 'New', 'Saw\u200b']);
});

test('a lookup finds a row of the same file whichever of them has the marks', async (t) => {
  const w = await loadWorkspace(t);
  const parent = lookup('Parent', 'dv_parentid', 'dv_items', 'text', { keyAttribute: 'dv_name' });
  const { json } = await w.load(items('insert', parent), [
    { Code: 'A', Name: 'Top\u200b', Parent: '' },
    { Code: 'B', Name: 'Mid one', Parent: 'Top' },
    { Code: 'C', Name: 'Low', Parent: 'Mid\u00a0one' },
  ]);
  assertCounts(json, { created: 3 });
});

for (const mode of ['upsert', 'sync', 'delete']) {
  test(`${mode}: a key whose record has its stored form fails, and the record stays`, async (t) => {
    const w = await loadWorkspace(t);
    seed(w, '123', '="045"', '000007', '7');
    const before = held(w).filter((it) => /^(123|=)/.test(it));
    const rows = coded(formatted(123, '000000'), '="045"', formatted(7, '000000'), '7');
    const { json } = await loadSheet(w, items(mode), rows);
    assert.deepEqual([json.succeeded, json.failed], [2, 2]);
    assert.match(messagesOf(json)[0], /"000123".*readAsStored.*"123"/);
    assert.deepEqual(
      held(w).filter((it) => /123|45/.test(it)),
      before,
    );
  });
}

test('a padded key is new if another row has the plain one, and readAsStored matches that', async (t) => {
  const w = await loadWorkspace(t);
  seed(w, '5', '6');
  const { json } = await loadSheet(w, items('upsert'), coded(5, formatted(5, '000')));
  assertCounts(json, { created: 1, updated: 1 });
  const columns = [{ ...CODE, readAsStored: true }, NAME];
  await loadSheet(w, { ...items('upsert'), columns }, coded(formatted(6, '000')));
  assert.deepEqual(held(w), ['005|New|0', '5|New|0', '6|New|0']);
});

test('a lookup is read as shown, and creates no twin of its stored form', async (t) => {
  const w = await loadWorkspace(t);
  w.sandbox.seed('dv_categories', [
    { dv_code: 'padded', dv_name: '007' },
    { dv_code: 'plain', dv_name: '8' },
  ]);
  const rows = inCategories(formatted(7, '000'), '="007"', formatted(8, '000'));
  const { json } = await loadSheet(w, items('upsert', byName({ createIfMissing: true })), rows);
  assert.deepEqual([categoriesOf(w), codesOf(json)], [['padded', 'padded'], [[4, 'LOOKUP']]]);
  assert.equal(w.held('dv_categories').length, 2);
});

test('a lookup takes the active record, and says what tells equal ones apart', async (t) => {
  const w = await loadWorkspace(t);
  const records = [
    ...[1, 2, 3, 4, 5].map((n) => ({ dv_code: `old${n}`, dv_name: 'One', ...INACTIVE })),
    { dv_code: 'active', dv_name: 'One' },
    { dv_code: 'alone', dv_name: 'Gone', ...INACTIVE },
    { dv_code: 'north', dv_name: 'Two' },
    { dv_code: 'south', dv_name: 'Two' },
  ];
  w.sandbox.seed(
    'dv_categories',
    records.map(({ dv_code, dv_name }) => ({ dv_code, dv_name })),
  );
  for (const { dv_code } of records.filter(({ statecode }) => statecode)) {
    await w.api('PATCH', `dv_categories(dv_code='${dv_code}')`, INACTIVE);
  }
  const rows = inCategories('One', 'Gone', 'Two');
  const { json } = await w.load(items('upsert', byName()), rows);
  assert.deepEqual(categoriesOf(w), ['active', 'alone']);
  assert.match(messagesOf(json)[0], /several.*Code "north".*Code "south"/);
  await w.load(items('upsert', byName({ duplicateBehavior: 'first' })), rows);
  assert.deepEqual(categoriesOf(w), ['active', 'alone', 'north']);
});

test('a key that matches several records says what tells them apart', async (t) => {
  const w = await loadWorkspace(t);
  seed(w, 'north', 'south');
  const mapping = { ...items('update'), upsertKey: ['dv_name'], columns: [NAME] };
  const { json } = await w.load(mapping, [{ Name: 'Old' }]);
  assert.match(messagesOf(json)[0], /Code "north".*Code "south"/);
});

test('a disabled user is named before becoming an owner, and loses to an enabled namesake', async (t) => {
  const w = await loadWorkspace(t);
  w.sandbox.seed('systemusers', [
    { fullname: 'Former Clerk', isdisabled: true },
    { fullname: 'Sandbox Salesperson', isdisabled: true },
  ]);
  const owner = lookup('Owner', 'ownerid', 'systemusers', 'text', { keyAttribute: 'fullname' });
  const rows = ['Sandbox Salesperson', 'Former Clerk'].map((Owner) => ({
    Code: Owner,
    Name: 'A',
    Owner,
  }));
  const disabled = async (...flags) => {
    const { json } = await w.load(items('upsert', owner), rows, ...flags);
    assert.equal(json.failed, 0);
    return json.warnings.filter((warning) => warning.includes('disabled'));
  };
  assert.match(
    (await disabled('--dry-run')).join('\n'),
    /^Row 3, Owner: "Former Clerk" is a disabled user[^\n]*$/,
  );
  await disabled();
  assert.deepEqual(await disabled(), []);
});

test('an inactive record is passed over though the file has a row for it', async (t) => {
  const w = await loadWorkspace(t);
  seed(w, 'gone', 'kept');
  await w.api('PATCH', "dv_items(dv_code='gone')", INACTIVE);
  const parent = lookup('Parent', 'dv_parentid', 'dv_items', 'text', { keyAttribute: 'dv_name' });
  const rows = ['gone', 'kept'].map((Code) => ({ Code, Name: 'Old', Parent: '' }));
  await w.load(items('upsert', parent), [...rows, { Code: 'new', Name: 'New', Parent: 'Old' }]);
  const [, [, kept], [, , parentId]] = w.held(
    'dv_items',
    'dv_code',
    'dv_itemid',
    '_dv_parentid_value',
  );
  assert.equal(parentId, kept);
});

test('a filtered sync finds a record by marks or spaces that the file lacks', async (t) => {
  const w = await loadWorkspace(t);
  seed(w, 'A\u200b', 'B\u00a01', ' C ', 'Gone\u200b');
  const mapping = { ...items('sync'), syncFilter: 'statecode eq 0' };
  const { json } = await w.load(mapping, coded('A\u200e', 'B 1', 'C'));
  assertCounts(json, { updated: 3, removed: 1 });
});

test('sync does not replace a record by one that differs only in leading zeros', async (t) => {
  const w = await loadWorkspace(t);
  seed(w, '000123', '45', '07', '0800', 'Gone');
  const { json } = await w.load(items('sync'), coded('123', '0045', '07', '7', '0800', '80'));
  assertCounts(json, { created: 2, updated: 2, failed: 2, removed: 1 });
  assert.match(messagesOf(json)[0], /"123".*leading zeros.*"000123"/);
  await w.api('PATCH', "dv_items(dv_code='45')", INACTIVE);
  assert.deepEqual(codesOf((await w.run('rows.csv')).json), [[2, 'KEY']]);
});

test('sync keeps the record of a left-out row, however its key is spelt', async (t) => {
  const w = await loadWorkspace(t);
  seed(w, 'A', '123', 'B\u200b', '0045', '="6"', 'Gone');
  const rows = coded('A', formatted(123, '000000'), 'B', 45, '="6"');
  const { json } = await loadSheet(w, { ...items('sync'), lastRow: 2 }, rows);
  assertCounts(json, { updated: 1, removed: 1 });
  assert.ok(held(w).includes('Gone|Old|1'));
});

test('sync removes nothing while a row below the last has lost its key', async (t) => {
  const w = await loadWorkspace(t);
  seed(w, 'A', 'B', '447700900123');
  const { json } = await w.load({ ...items('sync'), lastRow: -2 }, coded('A', 'B', '4.47701E+11'));
  assertCounts(json, { updated: 2 });
  assert.match(json.warnings.join(), /Sync removed nothing, as the key of row 4/);
});

test('a lookup takes an active record without the marks before an inactive one with them', async (t) => {
  const w = await loadWorkspace(t);
  w.sandbox.seed('dv_categories', [
    { dv_code: 'old', dv_name: 'Hand\u00a0tools' },
    { dv_code: 'active', dv_name: 'Hand tools' },
  ]);
  await w.api('PATCH', "dv_categories(dv_code='old')", INACTIVE);
  await w.load(items('upsert', byName()), inCategories('Hand\u00a0tools'));
  assert.deepEqual(categoriesOf(w), ['active']);
});
