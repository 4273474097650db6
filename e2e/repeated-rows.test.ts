import assert from 'node:assert/strict';
import { appendFile, readdir, readFile, rm, stat } from 'node:fs/promises';
import { test } from 'node:test';
import { loadWorkspace, SAVE, SAVED } from './in-process.testing.ts';
import { PLAN, planOf } from './plan.testing.ts';
import { assertCounts, byCode, column, lookup, NAME, numbered } from './workspace.testing.ts';

/** No key is mapped, so Dataverse would take every row twice. */
const insert = (columns = [], more = {}) => ({
  targetEntitySet: 'dv_items',
  columns: [NAME, ...columns],
  ...more,
});
const [SKIP, CREATE] = ['skip', 'create'].map((answer) => ['--repeated-rows', answer]);
const NUMBER = column('Number', 'dv_number', 'integer');
const named = (...names) => names.map((Name) => ({ Name }));
const namesOf = (rows) => rows.map(({ Name }) => Name).sort();
const names = (w) => w.held('dv_items', 'dv_name').flat();

function assertRefused({ code, json }, message = /./) {
  assert.deepEqual([code, json.error?.code], [2, 'REPEATED_LOAD']);
  assert.match(json.error.message, message);
}

async function indexFiles(w) {
  const folder = w.path('home/runs/dv_items');
  return (await readdir(folder)).sort().map((file) => `${folder}/${file}`);
}

test('the same file is refused, in a dry run too, and either way on is taken', async (t) => {
  const w = await loadWorkspace(t);
  await w.load(insert(), numbered(3));
  assertRefused(await w.run('rows.csv'), /--repeated-rows skip.*--repeated-rows create/);
  assertRefused(await w.run('rows.csv', '--dry-run'));
  assertCounts((await w.run('rows.csv', ...SKIP)).json, { skipped: 3 });
  assert.deepEqual(names(w), namesOf(numbered(3)));

  assertCounts((await w.run('rows.csv', ...CREATE)).json, { created: 3 });
  assertRefused(await w.run('rows.csv'));
  assert.equal(names(w).length, 6);
});

test('a corrected, sorted and renamed copy loads only its new rows, whatever its cells look like', async (t) => {
  const w = await loadWorkspace(t);
  const columns = [
    NUMBER,
    column('Price', 'dv_price', 'money'),
    column('When', 'dv_when', 'datetime'),
  ];
  const rows = numbered(5).map(({ Name }, at) => ({
    ...{ Name, Price: '12.50', When: '2026-03-01 09:00' },
    Number: at < 2 ? 'many' : `0${at}`,
  }));
  assertCounts((await w.load(insert(columns), rows)).json, { created: 3, failed: 2 });

  const When = new Date('2026-03-01T09:00Z');
  const cells = rows.map(({ Name }, at) => ({ When, Price: 12.5, Number: at, Name }));
  await w.workbook(cells.reverse(), 'corrected.xlsx');
  await w.mapping(insert(columns.toReversed(), { logDir: 'elsewhere' }), 'other.dvmap.json');
  await rm(w.path('logs'), { recursive: true });
  const run = (...flags) => w.runWith('other.dvmap.json', 'corrected.xlsx', ...flags);
  assertRefused(await run(), /3 of the 5 rows .* rows\.csv .* Load only the 2 new rows/);
  assertCounts((await run(...SKIP)).json, { created: 2, skipped: 3 });
  assert.deepEqual(names(w), namesOf(rows));
});

test('equal rows are counted', async (t) => {
  const w = await loadWorkspace(t);
  assertCounts((await w.load(insert(), named('A', 'A'))).json, { created: 2 });
  assertRefused(await w.load(insert(), named('A', 'A', 'A')), /Load only the new row/);
  assertCounts((await w.run('rows.csv', ...SKIP)).json, { created: 1, skipped: 2 });
  assert.deepEqual(names(w), ['A', 'A', 'A']);
  // One of them does not repeat the run that made two.
  await w.undo('--yes');
  assertCounts((await w.load(insert(), named('A', 'B', 'C'))).json, { created: 3 });
});

test('a long file that repeats a short one is refused, and one that shares a few rows is not', async (t) => {
  const w = await loadWorkspace(t);
  await w.load(insert(), numbered(4));
  assertRefused(await w.load(insert(), numbered(40, 1)), /3 of the 40 rows/);
  const { code, json } = await w.load(insert(), numbered(4, 2));
  assert.deepEqual([code, json.created, names(w).length], [0, 4, 8]);
  assert.match(json.warnings.join(), /2 of the 4 rows .* creates them again/);
});

test('a file that repeats a part of each of several runs is refused', async (t) => {
  const w = await loadWorkspace(t);
  for (const first of [0, 10]) await w.load(insert(), numbered(6, first));
  assertRefused(await w.load(insert(), [...numbered(2), ...numbered(2, 10), ...named('New')]));
});

test('records that were undone or deleted, or are in another environment, do not count', async (t) => {
  const elsewhere = await loadWorkspace(t);
  const w = await loadWorkspace(t);
  await w.load(insert(), numbered(3));
  await w.undo('--yes');
  assertCounts((await w.run('rows.csv')).json, { created: 3 });
  for (const [id] of w.held('dv_items', 'dv_itemid')) await w.api('DELETE', `dv_items(${id})`);
  assertCounts((await w.run('rows.csv')).json, { created: 3 });
  // Both workspaces now have one home folder.
  assertCounts((await elsewhere.load(insert(), numbered(3))).json, { created: 3 });
  assert.equal((await indexFiles(w)).length, 8);
});

test('a feed says in its mapping what it always needs', async (t) => {
  const w = await loadWorkspace(t);
  const growing = insert([], { repeatedRows: 'skip' });
  for (const total of [2, 3, 9]) await w.load(growing, numbered(total));
  assert.deepEqual(names(w), namesOf(numbered(9)));
  const { json } = await w.load(insert([], { repeatedRows: 'create' }), numbered(9));
  assertCounts(json, { created: 9 });
  assertCounts((await w.run('rows.csv', ...SKIP)).json, { skipped: 9 });
});

test('other fixed values make other records, and a column more or less does not', async (t) => {
  const w = await loadWorkspace(t);
  const rows = numbered(4).map((row, at) => ({ ...row, Number: at < 3 ? `${at}` : 'many' }));
  const region = (constant) => ({ constant, target: 'dv_region', kind: 'string' });
  assertCounts((await w.load(insert([region('North'), NUMBER]), rows)).json, {
    created: 3,
    failed: 1,
  });
  assertCounts((await w.load(insert([region('South')]), rows)).json, { created: 4 });

  assertRefused(await w.load(insert([region('South'), NUMBER]), rows));
  assertRefused(await w.load(insert([region('North')]), rows), /Load only the new row/);
  assertCounts((await w.run('rows.csv', ...SKIP)).json, { created: 1, skipped: 3 });
  assert.equal(names(w).length, 8);
});

test('a row is known again when its lookup is matched on another column', async (t) => {
  const w = await loadWorkspace(t);
  const [id] = w.sandbox.seed('dv_categories', [{ dv_name: 'Tools' }]);
  const rows = numbered(3).map((row) => ({ ...row, Category: 'Tools', Id: id }));
  const byName = lookup('Category', 'dv_categoryid', 'dv_categories', 'text', {
    keyAttribute: 'dv_name',
  });
  await w.load(insert([byName]), rows);
  assertRefused(
    await w.load(insert([lookup('Id', 'dv_CategoryId', 'dv_categories', 'guid')]), rows),
  );
});

test("a new row's link to a skipped row points at the record that is there", async (t) => {
  const w = await loadWorkspace(t);
  const parent = lookup('Parent', 'dv_parentid', 'dv_items', 'text', { keyAttribute: 'dv_name' });
  const rows = [{ Name: 'Child', Parent: 'Root' }, { Name: 'Root' }];
  await w.load(insert([parent]), rows);
  assertRefused(
    await w.load(insert([parent]), [...rows, { Name: 'New', Parent: 'Child' }]),
    /2 of the/,
  );
  assertCounts((await w.run('rows.csv', ...SKIP)).json, { created: 1, skipped: 2 });
  const [child, added, root] = w.held('dv_items', 'dv_name', 'dv_itemid', '_dv_parentid_value');
  assert.deepEqual([child[2], added[2]], [root[1], child[1]]);
});

test('failed rows load once, and then the corrected file has nothing new', async (t) => {
  const w = await loadWorkspace(t);
  w.sandbox.hooks.plugin = ({ values }) => (values.dv_name === 'Item 1' ? 'Not yet.' : undefined);
  const { failedRowsFile } = (await w.load(insert(), numbered(4))).json;
  w.sandbox.hooks.plugin = undefined;
  assertCounts((await w.run(failedRowsFile)).json, { created: 1 });
  assertRefused(await w.run(failedRowsFile));
  assertRefused(await w.run('rows.csv'), /4 of the 4 rows/);
  assert.deepEqual(names(w), namesOf(numbered(4)));
});

test('a plan that stopped at a bad cell is refused once that is corrected', async (t) => {
  const w = await loadWorkspace(t);
  const rows = numbered(3).map((row, at) => ({ ...row, Number: at ? '1' : 'many' }));
  const steps = () => planOf(w, [insert([NUMBER]), rows], [insert(), named('Later')]);
  await steps();
  assert.ok((await w.runAll(PLAN)).json.stopped);
  rows[0].Number = '1';
  await steps();
  assertRefused(await w.runAll(PLAN));
  assert.equal((await w.runAll(PLAN, ...SKIP)).code, 0);
  assert.deepEqual(names(w), [...namesOf(rows), 'Later']);
});

test('a plan may delete records and insert them again, and its steps may have equal rows', async (t) => {
  const w = await loadWorkspace(t);
  const wipe = byCode('dv_items', 'delete', { upsertKey: ['dv_name'], columns: [NAME] });
  await planOf(w, [wipe, numbered(3)], [insert(), numbered(3)]);
  for (const flags of [[], [], SAVE])
    assert.equal((await w.runAll(PLAN, ...flags)).json.created, 3);
  assert.equal((await w.apply(SAVED)).json.created, 3);
  assert.equal(names(w).length, 3);

  await planOf(w, [insert(), named('A')], [insert(), named('A', 'B')]);
  assert.equal((await w.runAll(PLAN)).json.created, 3);
});

test('a second change set from one file is refused, and can skip what the first wrote', async (t) => {
  const w = await loadWorkspace(t);
  await w.load(insert(), numbered(3), '--dry-run', '--save', 'first.dvchanges');
  await w.review(insert(), numbered(4));
  await w.apply('first.dvchanges');
  assertRefused(await w.apply(SAVED, '--dry-run'));
  assertRefused(await w.apply(SAVED, '--restart'), /Load only the new row/);
  assertCounts((await w.apply(SAVED, ...SKIP)).json, { created: 1, skipped: 3 });
  assert.deepEqual(names(w), namesOf(numbered(4)));
});

test("a review's answer covers the records that it was given for, and no later ones", async (t) => {
  const w = await loadWorkspace(t);
  await w.load(insert(), named('A', 'A'));
  await w.review(insert(), named('A', 'A', 'A'), ...SKIP);
  assertCounts((await w.apply(SAVED)).json, { created: 1, skipped: 2 });

  await w.run('rows.csv', ...CREATE, '--dry-run', '--save', 'first.dvchanges');
  await w.run('rows.csv', ...CREATE, ...SAVE);
  assertCounts((await w.apply('first.dvchanges')).json, { created: 3 });
  assertRefused(await w.apply(SAVED));
  assert.equal(names(w).length, 6);
});

test('a killed run is remembered without its journal, and with a line cut short', async (t) => {
  const w = await loadWorkspace(t);
  await w.mapping(insert([], { batchSize: 5, concurrency: 1 }));
  await w.csv(numbered(40));
  await w.killedAfter(1, () => w.run('rows.csv'));
  await rm(w.path('logs'), { recursive: true });
  for (const file of await indexFiles(w)) await appendFile(file, 'AAAA{"ver');
  assertRefused(await w.run('rows.csv'), /10 of the 40 rows/);
  assertCounts((await w.run('rows.csv', ...SKIP)).json, { created: 30, skipped: 10 });
  assert.deepEqual(names(w), namesOf(numbered(40)));
});

/** Kills a load while its first write is on its way, and gives the function that lets that land. */
async function killedAtFirstWrite(w, mapping, rows) {
  let land;
  w.onWrite((proceed) => {
    land = proceed;
    w.kill();
    return new Promise(() => undefined);
  });
  await w.load(mapping, rows);
  w.sandbox.hooks.intercept = undefined;
  return land;
}

test("a killed run's request that lands during the next try doubles nothing", async (t) => {
  const w = await loadWorkspace(t);
  const land = await killedAtFirstWrite(w, insert(), numbered(3));
  w.onWrite(async (proceed, position) => {
    if (position === 0) await land();
    return proceed();
  });
  assert.equal((await w.run('rows.csv', '--restart')).code, 0);
  assert.deepEqual(names(w), namesOf(numbered(3)));
});

test("a killed run's record for a lookup, landing after the next try, is not a second one", async (t) => {
  const w = await loadWorkspace(t);
  const more = { keyAttribute: 'dv_name', createIfMissing: true };
  const category = lookup('Category', 'dv_categoryid', 'dv_categories', 'text', more);
  const rows = [{ ...numbered(1)[0], Category: 'Parts' }];
  const land = await killedAtFirstWrite(w, insert([category]), rows);
  assertCounts((await w.run('rows.csv', '--restart')).json, { created: 1 });
  await land();
  assert.deepEqual(w.held('dv_categories', 'dv_name'), [['Parts']]);
});

test('a change set that takes over from a killed run does not create what a later run has', async (t) => {
  const w = await loadWorkspace(t);
  await killedAtFirstWrite(w, insert([], { batchSize: 6, concurrency: 1 }), numbered(8));
  await w.run('rows.csv', '--restart', ...SAVE);
  await w.csv(numbered(11));
  assertCounts((await w.run('rows.csv', '--restart')).json, { created: 11 });
  assertRefused(await w.apply(SAVED, '--restart'));
  assert.deepEqual(names(w), namesOf(numbered(11)));
});

test('a resume does not create what another run has loaded meanwhile', async (t) => {
  const w = await loadWorkspace(t);
  await w.mapping(insert([], { batchSize: 5, concurrency: 1 }));
  await w.csv(numbered(20));
  await w.killedAfter(0, () => w.run('rows.csv'));
  await w.mapping(insert(), 'other.dvmap.json');
  await w.runWith('other.dvmap.json', 'rows.csv', ...SKIP);
  assertRefused(await w.run('rows.csv', '--resume'));
  assert.equal((await w.run('rows.csv', '--resume', ...SKIP)).code, 0);
  assert.deepEqual(names(w), namesOf(numbered(20)));
});

test('a resume keeps the answer of its run, and counts equal rows as that did', async (t) => {
  const w = await loadWorkspace(t);
  const mapping = insert([], { batchSize: 1, concurrency: 1 });
  await w.load(mapping, named('A', 'A'));
  await w.csv(named('A', 'A', 'B', 'A', 'C'));
  await w.killedAfter(0, () => w.run('rows.csv', ...SKIP));
  assertCounts((await w.run('rows.csv', '--resume')).json, { created: 3, skipped: 2 });
  await w.csv(named('A', 'B', 'C'));
  await w.killedAfter(0, () => w.run('rows.csv', ...CREATE));
  assertCounts((await w.run('rows.csv', '--resume')).json, { created: 3 });
  assert.equal(names(w).join(''), 'AAAABBCC');
});

test('programs at once are all remembered, and two never insert one source', async (t) => {
  const w = await loadWorkspace(t);
  const loads = [
    ['a', 0],
    ['b', 0],
    ['c', 100],
  ];
  for (const [name, first] of loads) {
    await w.mapping(insert(), `${name}.dvmap.json`);
    await w.csv(numbered(5, first), `${name}.csv`);
  }
  // No write lands until one program has been turned away.
  let release;
  const released = new Promise((resolve) => (release = resolve));
  w.onWrite((proceed) => released.then(proceed));
  const runs = loads.map(([name]) =>
    w.dvload('run', `${name}.dvmap.json`, '-w', `${name}.csv`, '--json'),
  );
  const { json } = await Promise.race(runs);
  release();
  assert.equal(json.error.code, 'LOCKED');
  assert.deepEqual((await Promise.all(runs)).map(({ code }) => code).sort(), [0, 0, 2]);
  assert.equal(names(w).length, 10);
  await rm(w.path('logs'), { recursive: true });
  for (const name of ['a', 'c']) assertRefused(await w.runWith('b.dvmap.json', `${name}.csv`));
});

test('the index is private and small, and holds no cell', async (t) => {
  const w = await loadWorkspace(t);
  await w.load(insert(), numbered(1000));
  const files = await indexFiles(w);
  const text = (await Promise.all(files.map((file) => readFile(file, 'utf8')))).join('');
  assert.ok(text.length < 30 * 1000 && !text.includes('Item'), `${text.length} characters`);
  if (process.platform !== 'win32') assert.equal((await stat(files[0])).mode & 0o077, 0);
});

test('journals tell of the runs that the index lacks, and add them to it', async (t) => {
  const w = await loadWorkspace(t);
  await w.load(insert(), numbered(3));
  await rm(w.path('home'), { recursive: true });
  assertRefused(await w.run('rows.csv'));
  await w.load(insert(), named('Other'));
  await rm(w.path('logs'), { recursive: true });
  assertRefused(await w.load(insert(), numbered(3)));
});

test('a home folder that cannot be written to stops no load, and doubles none', async (t) => {
  const w = await loadWorkspace(t);
  await w.write('home', 'A file is in its place.');
  const { code, json } = await w.load(insert(), numbered(3));
  assert.deepEqual([code, json.created], [0, 3]);
  assert.match(json.warnings.join(), /index of runs cannot be written/);
  assertRefused(await w.run('rows.csv'));
});

test('failed rows are refused for even one row that a corrected file has loaded since', async (t) => {
  const w = await loadWorkspace(t);
  let refused = /Item [0-4]$/;
  w.sandbox.hooks.plugin = ({ values }) => (refused.test(values.dv_name) ? 'Not yet.' : undefined);
  const { failedRowsFile } = (await w.load(insert(), numbered(6))).json;
  refused = /Item [0-3]$/;
  assertCounts((await w.load(insert(), numbered(12), ...SKIP)).json, { created: 7, failed: 4 });
  refused = /none/;
  assertRefused(await w.run(failedRowsFile), /1 of the 5 rows/);
  await w.run(failedRowsFile, ...SKIP);
  assert.deepEqual(names(w), namesOf(numbered(12)));
});

test('a failed row that equals a loaded row of its own file is no repeat', async (t) => {
  const w = await loadWorkspace(t);
  w.sandbox.hooks.plugin = () => (names(w).length > 0 ? 'Not yet.' : undefined);
  const { json } = await w.load(insert([], { batchSize: 1, concurrency: 1 }), named('A', 'A'));
  w.sandbox.hooks.plugin = undefined;
  assertCounts((await w.run(json.failedRowsFile)).json, { created: 1 });
  assert.deepEqual(names(w), ['A', 'A']);
});

const TEXTS = numbered(20).map(({ Name }, at) => ({
  Name,
  Day: `0${(at % 9) + 1}/11/2026`,
  Note: `N${at}`,
}));
const text = (source, target) => column(source, target, 'string');
const day = (format) => ({ ...column('Day', 'dv_day', 'dateonly'), format });
for (const [what, wrong, right] of [
  ['a wrong target', [text('Note', 'dv_region')], [text('Note', 'dv_notes')]],
  ['a column that was misread', [day('MM/dd/yyyy')], [day('dd/MM/yyyy')]],
]) {
  test(`the same file is a repeat after ${what} is corrected`, async (t) => {
    const w = await loadWorkspace(t);
    await w.mapping(insert(wrong, { batchSize: 5, concurrency: 1 }));
    await w.csv(TEXTS);
    await w.killedAfter(0, () => w.run('rows.csv'));
    await w.mapping(insert(right));
    assertRefused(await w.run('rows.csv', '--restart'), /5 of the 20 rows .* another mapping/);
    assertCounts((await w.run('rows.csv', ...SKIP)).json, { created: 15, skipped: 5 });
    assert.deepEqual(names(w), namesOf(TEXTS));
  });
}

test('other columns of the same file make other records', async (t) => {
  const w = await loadWorkspace(t);
  const from = (header) => insert([], { columns: [text(header, 'dv_name'), day('dd/MM/yyyy')] });
  for (const header of ['Name', 'Note'])
    assertCounts((await w.load(from(header), TEXTS)).json, { created: 20 });
});

test('a name that one earlier record has too does not make a fuller row a repeat', async (t) => {
  const w = await loadWorkspace(t);
  await w.load(insert(), named('Item 1'));
  assertCounts((await w.load(insert([text('Note', 'dv_region')]), TEXTS)).json, { created: 20 });
});

test('two steps of a plan do not insert the same source', async (t) => {
  const w = await loadWorkspace(t);
  await planOf(w, [insert(), numbered(2)], [insert(), numbered(2)]);
  assertRefused(await w.runAll(PLAN), /would insert the same rows/);
  assert.deepEqual(names(w), []);
  assert.equal((await w.runAll(PLAN, ...CREATE)).json.created, 4);
});
