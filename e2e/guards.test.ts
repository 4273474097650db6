import assert from 'node:assert/strict';
import { rename, utimes } from 'node:fs/promises';
import { test } from 'node:test';
import exceljs from 'exceljs';
import { loadWorkspace, SAVED } from './in-process.testing.ts';
import { PLAN, planOf } from './plan.testing.ts';
import {
  asRecords,
  assertCounts,
  byCode,
  CODE,
  column,
  lookup,
  MAPPING,
  NAME,
  numbered,
} from './workspace.testing.ts';

const PRICE = column('Price', 'dv_price', 'money');
const priced = (more = {}, mode = 'upsert') =>
  byCode('dv_items', mode, { columns: [CODE, NAME, PRICE], ...more });
const prices = (w) =>
  w
    .held('dv_items', 'dv_price')
    .flat()
    .filter((price) => price != null);
const codes = (w) => w.held('dv_items', 'dv_code').flat();
/** The first `blank` rows have no price. */
const rowsWithout = (blank, total) =>
  numbered(total).map((row, at) => ({ ...row, Price: at < blank ? '' : '5' }));

async function seeded(t, total, withPrice = total) {
  const w = await loadWorkspace(t);
  const records = asRecords(numbered(total));
  w.sandbox.seed(
    'dv_items',
    records.map((it, at) => (at < withPrice ? { ...it, dv_price: 5 } : it)),
  );
  return w;
}

function assertRefused({ code, json }, message, errorCode = 'CHANGE_GUARD') {
  assert.deepEqual([code, json.error?.code], [2, errorCode]);
  assert.match(json.error.message, message);
}

test('a column gone blank is refused, and once it is allowed and loaded, undo is too', async (t) => {
  const w = await seeded(t, 30);
  const refused = await w.load(priced(), rowsWithout(30, 30));
  assertRefused(refused, /clear "Price" in 30 of the 30 matched records.*--allow-clears/);
  assertRefused(await w.run('rows.csv', '--dry-run'), /clear "Price"/);
  assert.equal(prices(w).length, 30);

  await w.review(priced(), rowsWithout(30, 30), '--allow-clears');
  assertCounts((await w.apply(SAVED)).json, { updated: 30, cleared: 30 });
  await w.load(priced(), rowsWithout(0, 30));
  assert.equal((await w.undo('--yes')).json.restored, 30);
  assert.deepEqual(prices(w), []);
});

test('ten clears go through, or half of the matched records that have a value', async (t) => {
  const outcomes = [];
  for (const [total, withPrice, blank, maxClears] of [
    [10, 10, 10],
    [60, 11, 60],
    [30, 30, 15],
    [30, 30, 16],
    [30, 30, 3, 2],
    [30, 30, 3, '10%'],
    [30, 30, 30, '100%'],
  ]) {
    const w = await seeded(t, total, withPrice);
    const { json } = await w.load(priced({ maxClears }), rowsWithout(blank, total));
    outcomes.push([json.cleared ?? 'refused', prices(w).length]);
  }
  assert.equal(outcomes.join(' '), '10,0 refused,11 15,15 refused,30 refused,30 3,27 30,0');
});

test('a column that the mapping says to clear needs no flag', async (t) => {
  const w = await seeded(t, 12);
  const cleared = { constant: '', clear: true, target: 'dv_price', kind: 'money' };
  assertCounts((await w.load(priced({ columns: [CODE, cleared] }), numbered(12))).json, {
    updated: 12,
  });
  assert.deepEqual(prices(w), []);
});

test('a resume is not refused for the clears that were left to it', async (t) => {
  const w = await seeded(t, 40);
  await w.mapping(priced({ batchSize: 20, concurrency: 1 }));
  await w.csv(rowsWithout(20, 40).reverse());
  await w.killedAfter(0, () => w.run('rows.csv'));
  assertCounts((await w.run('rows.csv', '--resume')).json, { updated: 40, cleared: 20 });
});

test('limits on creates, updates and rows refuse the load beyond them, and not at them', async (t) => {
  const w = await seeded(t, 6);
  const load = (limits) =>
    w.load(
      priced(limits),
      rowsWithout(0, 10).map((row) => ({ ...row, Price: '6' })),
    );
  for (const limits of [
    { maxCreates: 3 },
    { maxCreates: '30%' },
    { maxUpdates: 5 },
    { maxUpdates: '50%' },
    { minRows: 11 },
  ]) {
    assertRefused(await load(limits), new RegExp(Object.keys(limits)[0]));
  }
  assert.deepEqual(prices(w), Array(6).fill(5));
  assertCounts((await load({ maxCreates: '40%', maxUpdates: 6, minRows: 10 })).json, {
    created: 4,
    updated: 6,
  });
});

test('failed rows are not held to the limits of a whole source', async (t) => {
  const w = await seeded(t, 4);
  w.sandbox.hooks.plugin = ({ values }) => (values.dv_code === 'C4' ? 'Not yet.' : undefined);
  const { json } = await w.load(priced({ minRows: 5, maxCreates: '20%' }), rowsWithout(0, 5));
  w.sandbox.hooks.plugin = undefined;
  assertCounts((await w.run(json.failedRowsFile)).json, { created: 1 });
});

test('a file older than maxFileAgeHours is refused', async (t) => {
  const w = await loadWorkspace(t);
  await w.mapping(priced({ maxFileAgeHours: 24 }));
  await w.csv(rowsWithout(0, 2));
  const runAged = async (hours) => {
    const time = new Date(Date.now() - hours * 3_600_000);
    await utimes(w.path('rows.csv'), time, time);
    return w.run('rows.csv');
  };
  assertRefused(await runAged(25), /last modified 25 h 0 min ago/);
  assert.deepEqual(codes(w), []);
  assertCounts((await runAged(23)).json, { created: 2 });
});

test('sync removes nothing while a key is blank, and loads the rows', async (t) => {
  const w = await seeded(t, 4);
  const rows = [...numbered(2), { Code: ' ', Name: 'Item 2' }, ...numbered(1, 9)];
  const { code, json } = await w.load(byCode('dv_items', 'sync', { syncAction: 'delete' }), rows);
  assert.deepEqual([code, codes(w)], [1, ['C0', 'C1', 'C2', 'C3', 'C9']]);
  assertCounts(json, { created: 1, updated: 2, failed: 1 });
  assert.match(json.removalsWithheld, /removed nothing, as the key of row 4 is blank or unknown/);
  assert.ok(json.warnings.includes(json.removalsWithheld));
});

test('sync removes nothing while a lookup in a key finds no record', async (t) => {
  const w = await loadWorkspace(t);
  w.sandbox.seed('dv_categories', [{ dv_name: 'Tools' }]);
  const category = lookup('Category', 'dv_categoryid', 'dv_categories', 'text', {
    keyAttribute: 'dv_name',
  });
  const fields = {
    columns: [NAME, category],
    upsertKey: ['dv_name', 'dv_categoryid'],
    syncAction: 'delete',
  };
  const load = (...categories) =>
    w.load(
      byCode('dv_items', 'sync', fields),
      categories.map((Category, at) => ({ Name: `${at}`, Category })),
    );
  await load('Tools', 'Tools', 'Tools');
  const { code, json } = await load('Tools', 'Tools', 'Tols');
  assert.deepEqual([code, json.removed, codes(w).length], [1, 0, 3]);
  assert.equal((await load('Tools', 'Tools')).json.removed, 1);
});

test('by default sync removes half of the records in scope, and no more', async (t) => {
  const w = await seeded(t, 11);
  const sync = byCode('dv_items', 'sync', { syncAction: 'delete' });
  for (const kept of [1, 5])
    assertRefused(await w.load(sync, numbered(kept)), /allows 5/, 'SYNC_GUARD');
  assert.equal(codes(w).length, 11);
  assertCounts((await w.load(sync, numbered(6))).json, { updated: 6, removed: 5 });
  assertCounts((await w.load({ ...sync, maxRemovals: 5 }, numbered(1))).json, {
    updated: 1,
    removed: 5,
  });
});

test('a text file that has lost its last line break is refused, until that is allowed once', async (t) => {
  const w = await loadWorkspace(t);
  await w.mapping(priced());
  const load = async (ending, ...flags) => {
    await w.write('rows.csv', `Code,Name,Price\r\nC0,Item,${ending}`);
    return w.runWith(mapping, 'rows.csv', ...flags);
  };
  let mapping = MAPPING;
  await load('1250.50\r\n');
  assertRefused(await load('12'), /cut off.*--allow-unterminated/, 'SOURCE');
  await rename(w.path(MAPPING), w.path((mapping = 'renamed.dvmap.json')));
  assertRefused(await load('12'), /cut off/, 'SOURCE');
  assert.deepEqual(prices(w), [1250.5]);
  for (const [ending, ...flags] of [
    ['1\n'],
    ['2\r'],
    ['3\r\n\x1A'],
    ['4', '--allow-unterminated'],
    ['5'],
    ['6\n'],
    ['7'],
  ]) {
    assert.equal((await load(ending, ...flags)).code, 0, ending);
  }
  assert.deepEqual(prices(w), [7]);
});

test('a feed whose files never end in a line break loads, in UTF-16 too', async (t) => {
  const w = await loadWorkspace(t);
  await w.mapping(priced());
  const load = async (text) => {
    await w.write('rows.csv', Buffer.from(`\ufeffCode,Name,Price\nC0,Item,${text}`, 'utf16le'));
    return (await w.run('rows.csv')).code;
  };
  assert.deepEqual(
    [await load('1'), await load('2'), await load('3\n'), await load('4')],
    [0, 0, 0, 2],
  );
});

/** Of the rows C0 to C3, a filter hides the last two. */
async function filtered(w, rows = numbered(4)) {
  const book = new exceljs.Workbook();
  const sheet = book.addWorksheet('Rows');
  sheet.addRows([['Code', 'Name'], ...rows.map(({ Code }) => [Code, 'Loaded'])]);
  for (const number of [4, 5]) sheet.getRow(number).hidden = true;
  await book.xlsx.writeFile(w.path('rows.xlsx'));
  return async (fields) => {
    await w.mapping(fields);
    return w.run('rows.xlsx');
  };
}

test('delete mode refuses hidden rows until hiddenRows is set', async (t) => {
  const w = await seeded(t, 4);
  const load = await filtered(w);
  const deleting = (hiddenRows) => load(byCode('dv_items', 'delete', { hiddenRows }));
  assertRefused(await deleting(), /filters out 2 of its 4 rows \(rows 4, 5\).*"hiddenRows"/);
  assertCounts((await deleting('skip')).json, { removed: 2, skipped: 2, hiddenRows: 2 });
  assert.deepEqual(codes(w), ['C2', 'C3']);
  assertCounts((await deleting('load')).json, { removed: 2, hiddenRows: 2 });
});

test('other modes load and count hidden rows, and sync keeps the records of skipped ones', async (t) => {
  const w = await seeded(t, 5);
  const sync = byCode('dv_items', 'sync', { syncAction: 'delete', hiddenRows: 'skip' });
  const keyless = await filtered(w, [...numbered(3), { Code: null }]);
  assertCounts((await keyless(sync)).json, { updated: 2, skipped: 1, failed: 1 });
  const load = await filtered(w);
  assertCounts((await load(sync)).json, { updated: 2, skipped: 2, removed: 1 });
  assert.deepEqual(w.held('dv_items', 'dv_name').flat(), ['Item 2', 'Item 3', 'Loaded', 'Loaded']);
  assertCounts((await load(byCode('dv_items', 'upsert'))).json, { updated: 4, hiddenRows: 2 });
  const { stdout } = await w.dvload('run', MAPPING, '-w', 'rows.xlsx', '--dry-run');
  assert.match(stdout, /Hidden or filtered out in the sheet, and included: 2 rows/);
});

test('a misspelt field refuses a mapping or a plan, and a field of another tool does not', async (t) => {
  const w = await seeded(t, 3);
  const sync = byCode('dv_items', 'sync', { syncAction: 'delete' });
  const misspelt = await w.load({ ...sync, syncfilter: "dv_region eq 'North'" }, numbered(2));
  assertRefused(misspelt, /"syncfilter" looks like "syncFilter"/, 'MAPPING');
  assertRefused(
    await w.load({ ...sync, conflictMode: undefined }, numbered(2)),
    /no "conflictMode"/,
    'MAPPING',
  );
  await planOf(w, [sync, numbered(2), { overrides: { dryrun: true } }]);
  assertRefused(await w.runAll(PLAN), /"steps\[0\].overrides.dryrun" looks like "dryRun"/, 'PLAN');
  assert.equal(codes(w).length, 3);
  assertCounts((await w.load({ ...sync, team: 'Sales' }, numbered(2))).json, {
    updated: 2,
    removed: 1,
  });
});

test('a plan writes to several environments only if it says so', async (t) => {
  const other = await loadWorkspace(t, { token: 'shared' });
  const w = await loadWorkspace(t, { token: 'shared' });
  const runIn = async (environmentUrl, fields = {}) => {
    const upsert = byCode('dv_items', 'upsert');
    await planOf(w, [upsert, numbered(1)], [{ ...upsert, environmentUrl }, numbered(1, 1)]);
    await w.write(PLAN, JSON.stringify({ ...JSON.parse(await w.read(PLAN)), ...fields }));
    return w.dvload('run-all', PLAN, '--json');
  };
  assertRefused(await runIn(other.url), /"severalEnvironments"/, 'PLAN');
  assert.deepEqual([codes(w), codes(other)], [[], []]);
  await runIn(other.url, { severalEnvironments: true });
  assert.deepEqual([codes(w), codes(other)], [['C0'], ['C1']]);
  assert.equal((await runIn(w.url.replace('127.0.0.1', 'localhost'))).code, 0, 'another name');
});

test("delete mode refuses sync's filter, which would not hold it back", async (t) => {
  const w = await seeded(t, 2);
  const mapping = byCode('dv_items', 'delete', { syncFilter: "dv_code eq 'C0'" });
  assertRefused(await w.load(mapping, numbered(2)), /"syncFilter" limits only sync/, 'MAPPING');
  assert.deepEqual(codes(w), ['C0', 'C1']);
});
