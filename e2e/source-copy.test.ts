import assert from 'node:assert/strict';
import { readFile, stat } from 'node:fs/promises';
import { test } from 'node:test';
import exceljs from 'exceljs';
import { openFile, openPlan } from '../sidecar/index.ts';
import { loadWorkspace } from './in-process.testing.ts';
import { PLAN, planOf, step, writePlan } from './plan.testing.ts';
import { assertCounts, byCode, numbered } from './workspace.testing.ts';

const INSERT = byCode('dv_items', 'insert', { batchSize: 1, concurrency: 1 });
const codes = (w, table = 'dv_items') => w.held(table, 'dv_code').flat();

/** Saves other rows whenever Dataverse is asked anything, so between all reads of the source. */
function autoSave(w, name) {
  let saves = 0;
  w.sandbox.hooks.intercept = async ({ url }, proceed) => {
    // A plan asks this before it opens any source.
    if (!url.includes('WhoAmI')) await w.workbook(numbered(1, 100 + saves++), name);
    return proceed();
  };
}

test('a run loads its source as it was at the start, however often that is saved', async (t) => {
  const w = await loadWorkspace(t);
  await Promise.all([w.mapping(INSERT), w.workbook(numbered(2))]);
  autoSave(w, 'rows.xlsx');
  assertCounts((await w.run('rows.xlsx')).json, { created: 2 });
  assert.deepEqual(codes(w), ['C0', 'C1']);
});

test("a plan's steps read one copy of the file that they share", async (t) => {
  const w = await loadWorkspace(t);
  await planOf(w, [INSERT, []], [byCode('dv_plainitems', 'insert'), []]);
  await w.workbook(numbered(2));
  await writePlan(
    w,
    ['s0', 's1'].map((id) => step(id, { workbook: 'rows.xlsx' })),
  );
  autoSave(w, 'rows.xlsx');
  assert.equal((await w.runAll(PLAN)).code, 0);
  assert.deepEqual([...codes(w), ...codes(w, 'dv_plainitems')], ['C0', 'C1', 'C0', 'C1']);
});

test('a stopped run carries on after its workbook was saved again with the same cells', async (t) => {
  const w = await loadWorkspace(t);
  await Promise.all([w.mapping(INSERT), w.workbook(numbered(3))]);
  await w.killedAfter(1, () => w.run('rows.xlsx'));
  const book = await new exceljs.Workbook().xlsx.readFile(w.path('rows.xlsx'));
  book.worksheets[0].getColumn(1).width = 40;
  book.addWorksheet('Notes').addRow(['Stopped halfway']);
  await book.xlsx.writeFile(w.path('rows.xlsx'));

  assertCounts((await w.run('rows.xlsx', '--resume')).json, { created: 3 });
  assert.deepEqual(codes(w), ['C0', 'C1', 'C2']);
});

test("the library's files are copies with the source's name and time", async (t) => {
  const w = await loadWorkspace(t);
  await planOf(w, [INSERT, numbered(1)]);
  const source = w.path('s0.csv');
  const { mtimeMs } = await stat(source, { bigint: true });
  const expected = ['s0.csv', Number(mtimeMs), await readFile(source, 'utf8')];
  const files = [await openFile(source), (await openPlan(w.path(PLAN))).steps.s0.file];
  await w.csv(numbered(2, 5), 's0.csv');
  for (const file of files) {
    assert.deepEqual([file.name, file.lastModified, await file.text()], expected);
  }
});
