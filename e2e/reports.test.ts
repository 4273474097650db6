import assert from 'node:assert/strict';
import { readdir } from 'node:fs/promises';
import { test } from 'node:test';
import {
  assertCounts,
  byCode,
  CODE,
  column,
  lookup,
  MAPPING,
  NAME,
  numbered,
  pick,
  workspace,
} from './workspace.testing.ts';

const PRIORITY = column('Priority', 'dv_priority', 'choice');

test('the log holds the summary, each request and each row, and never the token', async (t) => {
  const w = await workspace(t);
  const mapping = byCode('dv_items', 'insert', {
    columns: [CODE, PRIORITY],
    notifyUrl: `${w.url}/hook-secret`,
  });
  const { json } = await w.load(mapping, [
    { Code: 'A', Priority: 'Low' },
    { Code: 'B', Priority: 'Urgent' },
  ]);
  assert.match(json.logFile, /logs.rows_\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d\.jsonl$/);
  const text = await w.read(json.logFile);
  const [summary, ...lines] = text.trim().split('\n').map(JSON.parse);
  const [error, success, ...requests] = lines.toReversed();

  assert.deepEqual(pick(summary, 'event', 'runId', 'created', 'failed', 'errors'), {
    event: 'summary',
    runId: json.runId,
    created: 1,
    failed: 1,
    errors: undefined,
  });
  assert.deepEqual(
    requests.map(({ url }) => url).sort(),
    w.sandbox.requests.flatMap(({ url }) => (url.includes('/api/data/') ? url : [])).sort(),
  );
  assert.deepEqual(success, {
    event: 'success',
    rowIndex: 0,
    rowNumber: 2,
    sourceRow: { Code: 'A', Priority: 'Low' },
    status: 201,
    id: w.sandbox.records('dv_items')[0].dv_itemid,
  });
  assert.deepEqual(error, { event: 'error', ...json.errors[0] });

  for (const file of await readdir(w.path('logs'), { recursive: true })) {
    if (!/\.(jsonl|journal)$/.test(file)) continue;
    const content = await w.read(`logs/${file}`);
    assert.ok(!content.includes(w.sandbox.token) && !content.includes('hook-secret'), file);
  }
});

test("the failed rows keep the source's columns and conventions, and load again", async (t) => {
  const w = await workspace(t);
  const columns = [
    CODE,
    NAME,
    column('Day', 'dv_day', 'dateonly'),
    column('Quantity', 'dv_quantity', 'decimal'),
    lookup('Category', 'dv_CategoryId', 'dv_categories', 'text', { keyAttribute: 'dv_name' }),
  ];
  await w.mapping(byCode('dv_items', 'insert', { columns, headerRow: 2 }));
  await w.write(
    'rows.csv',
    'Stock list\nCode;Name;Day;Quantity;Category;Unmapped\n' +
      'A;Proof;13/04/2026;2,5;;\n007;=SUM(A1);03/04/2026;1.000;Tools;@x\n',
  );
  const { json } = await w.run('rows.csv');
  const [headers, row, ...others] = (await w.readWorkbook(json.failedRowsFile))['Failed rows'];

  assert.deepEqual(headers, 'Code,Name,Day,Quantity,Category,Unmapped,dvload error'.split(','));
  assert.deepEqual(row.slice(0, 6), ['007', '=SUM(A1)', '03/04/2026', '1.000', 'Tools', '@x']);
  assert.match(row[6], /^Row 4: Category: "Tools" matches nothing/);
  assert.deepEqual(others, []);

  const stillFailing = await w.run(json.failedRowsFile);
  const again = (await w.readWorkbook(stillFailing.json.failedRowsFile))['Failed rows'];
  assert.deepEqual(again[0], headers);

  w.sandbox.seed('dv_categories', [{ dv_name: 'Tools' }]);
  assertCounts((await w.run(stillFailing.json.failedRowsFile)).json, { created: 1 });
  assert.deepEqual(w.held('dv_items', 'dv_code', 'dv_name', 'dv_day', 'dv_quantity')[0], [
    '007',
    '=SUM(A1)',
    '2026-04-03',
    1000,
  ]);
});

test('--no-failed-rows writes no workbook, and logDir is relative to the mapping', async (t) => {
  const w = await workspace(t);
  const mapping = byCode('dv_items', 'insert', { columns: [PRIORITY], logDir: 'out/runs' });
  const { json } = await w.load(mapping, [{ Priority: 'Urgent' }], '--no-failed-rows');
  assert.equal(json.failedRowsFile, null);
  const files = await readdir(w.path('out/runs'));
  assert.deepEqual(files.map((file) => file.replace(/^rows_.*\./, '')).sort(), [
    '.gitignore',
    'journal',
    'jsonl',
  ]);
});

test('5,000 rows with one problem make one line of the summary', async (t) => {
  const w = await workspace(t);
  w.sandbox.hooks.plugin = ({ values }) => `Code ${values.dv_code} is closed.`;
  await w.mapping(byCode('dv_items', 'insert', { columns: [CODE, PRIORITY] }));
  await w.csv(
    numbered(5030).map(({ Code }, at) => ({ Code, Priority: at < 5000 ? `P${at}` : 'Low' })),
  );
  const { code, stdout, stderr } = await w.dvload('run', MAPPING, '-w', 'rows.csv');
  const [counts, environment, cells, refusals, ...files] = stdout.trim().split('\n');

  assert.equal(code, 1);
  assert.match(counts, /^5,030 rows in .*: 0 created, 0 updated, 5,030 failed\.$/);
  assert.equal(environment, `Environment: ${w.url}`);
  assert.match(cells, /5,000 rows \(2, 3, 4 and 4,997 more\), Priority: "P0" is not a choice/);
  assert.match(refusals, /30 rows .*Code C5000 is closed/);
  assert.equal(files.length, 2);
  assert.match(stderr, /^Loading 0 of 5,030$/m);
  assert.doesNotMatch(stderr + stdout, /[^\n\P{Cc}]/u);
});
