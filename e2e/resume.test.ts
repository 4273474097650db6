import assert from 'node:assert/strict';
import { appendFile, readdir, stat } from 'node:fs/promises';
import { test } from 'node:test';
import { loadWorkspace } from './in-process.testing.ts';
import { NEEDS_CTRL_C } from './program.testing.ts';
import {
  asRecords,
  assertCounts,
  byCode,
  CODE,
  lookup,
  MAPPING,
  NAME,
  numbered,
  TABLES,
} from './workspace.testing.ts';

const ROWS = numbered(400);
const NAMES = ROWS.map(({ Name }) => Name).sort();
/** No key is mapped, so only dvload's own care keeps a row from being created twice. */
const insert = (targetEntitySet, more = {}) => ({
  targetEntitySet,
  columns: [NAME],
  batchSize: 20,
  ...more,
});

const resume = (w) => w.run('rows.csv', '--resume');

async function killedHalfway(t, mapping, rows = ROWS) {
  const w = await loadWorkspace(t);
  await w.mapping(mapping);
  await w.csv(rows);
  await w.killedAfter(9, () => w.run('rows.csv'));
  return w;
}

async function journalsIn(w) {
  const files = await readdir(w.path('logs'), { recursive: true });
  return files.filter((file) => file.endsWith('.journal')).map((file) => w.path(`logs/${file}`));
}

for (const table of TABLES) {
  test(`${table}: a run that is killed, twice, and resumed leaves each row once`, async (t) => {
    const w = await killedHalfway(t, insert(table));
    const written = w.sandbox.records(table).length;
    assert.ok(written > 0 && written < ROWS.length, `${written} written`);

    await w.killedAfter(3, () => resume(w));
    const { code, json } = await w.run('rows.csv', '--resume');

    assert.equal(code, 0);
    assertCounts(json, { created: ROWS.length });
    assert.deepEqual(w.held(table, 'dv_name').flat(), NAMES);
    const log = (await w.read(json.logFile)).split('\n');
    assert.equal(log.filter((line) => line.includes('"event":"success"')).length, ROWS.length);
  });

  test(`${table}: a request of the killed run that lands late doubles nothing`, async (t) => {
    const w = await loadWorkspace(t);
    await w.mapping(insert(table, { concurrency: 1 }));
    await w.csv(ROWS);
    let land;
    w.onWrite((proceed, position) => {
      if (position !== 4) return proceed();
      land = proceed;
      w.kill();
      return new Promise(() => undefined);
    });
    await w.run('rows.csv');

    w.onWrite((proceed, position) => (position === 0 ? land().then(proceed) : proceed()));
    const { json } = await resume(w);
    assertCounts(json, { created: ROWS.length });
    assert.deepEqual(w.held(table, 'dv_name').flat(), NAMES);
  });
}

test('an unfinished insert blocks a new run, until the user says what to do about its rows', async (t) => {
  const w = await killedHalfway(t, insert('dv_items'));
  const written = w.sandbox.records('dv_items').length;

  const { code, json } = await w.run('rows.csv');
  assert.deepEqual([code, json.error.code], [2, 'UNFINISHED_RUN']);
  assert.match(json.error.message, /--resume.*--restart/);

  assert.equal((await w.run('rows.csv', '--restart')).json.error.code, 'REPEATED_LOAD');
  const again = await w.run('rows.csv', '--restart', '--repeated-rows', 'create');
  assertCounts(again.json, { created: ROWS.length });
  assert.equal(w.sandbox.records('dv_items').length, written + ROWS.length);
  const logs = (await readdir(w.path('logs'))).filter((file) => file.endsWith('.jsonl'));
  assert.equal(logs.length, 2, 'the killed run keeps its log');
});

test('an unfinished upsert needs no flag, since it finds its own records', async (t) => {
  const w = await killedHalfway(t, byCode('dv_items', 'upsert', { batchSize: 20 }));
  const { code, json } = await w.run('rows.csv');
  assert.equal(code, 0);
  assert.match(json.warnings.join(), /starts over/);
  assert.deepEqual(w.held('dv_items', 'dv_name').flat(), NAMES);
});

test('resume refuses a changed source or mapping, but not new tuning', async (t) => {
  const w = await killedHalfway(t, insert('dv_items'));

  await w.csv(ROWS.toReversed(), 'sorted.csv');
  const source = await w.run('sorted.csv', '--resume');
  assert.deepEqual([source.code, source.json.error.code], [2, 'RESUME']);
  assert.match(source.json.error.message, /the source has changed/);

  await w.mapping(insert('dv_items', { columns: [{ ...NAME, target: 'dv_code' }] }));
  assert.match((await w.run('rows.csv', '--resume')).json.error.message, /the mapping has changed/);

  await w.mapping(insert('dv_items', { batchSize: 200 }));
  assertCounts((await w.run('rows.csv', '--resume')).json, { created: ROWS.length });
});

test('resuming an insert that has finished writes nothing', async (t) => {
  const w = await loadWorkspace(t);
  const first = await w.load(insert('dv_items'), numbered(3));
  const again = await w.run('rows.csv', '--resume');
  assert.deepEqual([again.code, again.json.runId], [0, first.json.runId]);
  assert.equal(w.sandbox.records('dv_items').length, 3);
});

test('a last journal line that was cut short is dropped, and the journal is private', async (t) => {
  const w = await killedHalfway(t, insert('dv_items'));
  const [journal] = await journalsIn(w);
  await appendFile(journal, '{"type":"intent","changes":[{"pur');

  assertCounts((await w.run('rows.csv', '--resume')).json, { created: ROWS.length });
  assert.deepEqual(w.held('dv_items', 'dv_name').flat(), NAMES);
  if (process.platform !== 'win32') assert.equal((await stat(journal)).mode & 0o077, 0);
});

test('a resumed upsert counts each row once, and keeps the old values journalled first', async (t) => {
  const w = await loadWorkspace(t);
  w.sandbox.seed('dv_items', asRecords(ROWS.map(({ Code }) => ({ Code, Name: 'Before' }))));
  await w.mapping(byCode('dv_items', 'upsert', { batchSize: 20, skipUnchanged: true }));
  await w.csv(ROWS);
  await w.killedAfter(9, () => w.run('rows.csv'));

  assertCounts((await w.run('rows.csv', '--resume')).json, { updated: ROWS.length });
  const entries = (await w.read((await journalsIn(w))[0])).trim().split('\n');
  const changes = entries.flatMap((line) => JSON.parse(line).changes ?? []);
  assert.deepEqual(
    changes.map(({ old }) => old.dv_name),
    ROWS.map(() => 'Before'),
  );
});

test('createIfMissing records are made once across a kill', async (t) => {
  const category = lookup('Name', 'dv_CategoryId', 'dv_categories', 'text', {
    keyAttribute: 'dv_name',
    createIfMissing: true,
  });
  const w = await killedHalfway(t, insert('dv_items', { columns: [NAME, category] }));
  assertCounts((await w.run('rows.csv', '--resume')).json, { created: ROWS.length });
  assert.deepEqual(
    w.held('dv_items', 'dv_name', '_dv_categoryid_value'),
    w.held('dv_categories', 'dv_name', 'dv_categoryid'),
  );
});

test(
  'Ctrl+C sees the requests under way through, and the run can be resumed',
  NEEDS_CTRL_C,
  async (t) => {
    const w = await loadWorkspace(t);
    await w.mapping(insert('dv_items'));
    await w.csv(ROWS);
    const program = w.start('run', MAPPING, '-w', 'rows.csv', '--json');
    w.onWrite(async (proceed, position) => {
      if (position !== 5) return proceed();
      program.child.kill('SIGINT');
      await program.printed('stderr', /Cancelling/);
      return proceed();
    });
    const { code, json } = await program.exited;
    w.sandbox.hooks.intercept = undefined;

    assert.deepEqual([code, json.cancelled], [1, true]);
    const written = w.sandbox.records('dv_items').length;
    assertCounts(json, { created: written, skipped: ROWS.length - written });

    assertCounts((await w.run('rows.csv', '--resume')).json, { created: ROWS.length });
    assert.deepEqual(w.held('dv_items', 'dv_name').flat(), NAMES);
  },
);

test('a second run of a mapping is refused while the first is under way', async (t) => {
  const w = await loadWorkspace(t);
  await w.mapping(insert('dv_items'));
  await w.csv(ROWS);
  let second;
  w.onWrite(async (proceed, position) => {
    if (position === 0)
      second = await w.dvload('run', MAPPING, '-w', 'rows.csv', '--restart', '--json');
    return proceed();
  });
  const first = await w.run('rows.csv');

  assert.deepEqual([second.code, second.json.error.code], [2, 'LOCKED']);
  assertCounts(first.json, { created: ROWS.length });
  assert.equal(w.sandbox.records('dv_items').length, ROWS.length);
});

test('loading the failed rows of a stopped insert leaves the run to be resumed', async (t) => {
  const w = await loadWorkspace(t);
  w.sandbox.hooks.plugin = ({ values }) => (values.dv_name === 'Item 3' ? 'Not yet.' : undefined);
  const stopped = await w.load(insert('dv_items', { concurrency: 1 }), ROWS, '--max-errors', '1');
  w.sandbox.hooks.plugin = undefined;
  assertCounts((await w.run(stopped.json.failedRowsFile)).json, { created: 1 });

  const resumed = await w.run('rows.csv', '--resume');
  assert.equal((await w.run(resumed.json.failedRowsFile)).json.error.code, 'REPEATED_LOAD');
  await w.csv([{ Name: 'Other' }], 'other.csv');
  await w.run('other.csv');
  assert.ok((await w.run('rows.csv', '--resume')).json.failedRowsFile);
  assert.deepEqual(w.held('dv_items', 'dv_name').flat(), [...NAMES, 'Other']);
});

test('skip-if-exists does not start over on records that are half written', async (t) => {
  const w = await loadWorkspace(t);
  const columns = [CODE, { constant: 'Inactive', target: 'statecode', kind: 'state' }];
  await w.mapping(byCode('dv_items', 'skip-if-exists', { columns }));
  await w.csv(numbered(3));
  await w.killedAfter(0, () => w.run('rows.csv'));

  assert.match((await w.run('rows.csv')).json.error.message, /half written/);
  assertCounts((await w.run('rows.csv', '--resume')).json, { created: 3 });
  assert.deepEqual(w.held('dv_items', 'statecode').flat(), [1, 1, 1]);
});
