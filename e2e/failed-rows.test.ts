import assert from 'node:assert/strict';
import { rm } from 'node:fs/promises';
import { test } from 'node:test';
import exceljs from 'exceljs';
import { loadWorkspace } from './in-process.testing.ts';
import {
  asRecords,
  assertCounts,
  byCode,
  CODE,
  column,
  NAME,
  numbered,
} from './workspace.testing.ts';

const NUMBER = column('Number', 'dv_number', 'integer');
const mapping = (mode, table = 'dv_items') =>
  byCode(table, mode, { columns: [CODE, NAME, NUMBER] });
const held = (w) => w.held('dv_items', 'dv_code', 'dv_name').map((pair) => pair.join('='));
const BAD = { Code: 'C0', Name: 'Monday', Number: 'many' };

/** Loads the rows onto one record, and gives the path of their failed rows with `cells` changed. */
async function failedAndEdited(t, rows, cells, fields = mapping('upsert')) {
  const w = await loadWorkspace(t);
  w.sandbox.seed('dv_items', asRecords(numbered(1)));
  const { failedRowsFile: file } = (await w.load(fields, rows)).json;
  const book = await new exceljs.Workbook().xlsx.readFile(file);
  for (const [cell, value] of Object.entries(cells)) book.worksheets[0].getCell(cell).value = value;
  await book.xlsx.writeFile(file);
  return { w, file };
}

test('failed rows are refused by a mapping of another mode or table, on any machine', async (t) => {
  const { w, file } = await failedAndEdited(t, [BAD], { C2: 1 });
  for (const folder of ['home', 'logs/journal']) await rm(w.path(folder), { recursive: true });
  for (const other of [mapping('delete'), mapping('insert'), mapping('upsert', 'dv_plainitems')]) {
    await w.mapping(other);
    const { code, json } = await w.run(file);
    assert.deepEqual([code, json.error.code], [2, 'MAPPING']);
    assert.match(json.error.message, /failed rows of a load in upsert mode into dv_items/);
  }
  assert.deepEqual([held(w), w.held('dv_plainitems')], [['C0=Item 0'], []]);

  await w.mapping({ ...mapping('upsert'), name: 'Mended', skipUnchanged: true });
  assertCounts((await w.run(file)).json, { updated: 1 });
});

test('failed rows that were saved as text are not deleted either', async (t) => {
  const { w } = await failedAndEdited(t, [BAD], {});
  await w.csv([{ ...BAD, Number: '1', 'dvload error': 'Row 2: Number' }], 'failed.csv');
  await w.mapping(mapping('delete'), 'delete.dvmap.json');
  const remove = () => w.runWith('delete.dvmap.json', 'failed.csv');
  assert.equal((await remove()).json.error.code, 'MAPPING');
  assertCounts((await w.run('failed.csv')).json, { updated: 1 });

  w.sandbox.hooks.plugin = () => 'Not yet.';
  assertCounts((await w.runWith('delete.dvmap.json', 'rows.csv')).json, { failed: 1 });
  w.sandbox.hooks.plugin = undefined;
  assertCounts((await remove()).json, { removed: 1 });
});

test('a failed row whose key is corrected does not overwrite the row that had it', async (t) => {
  const rows = [
    { Code: '', Name: 'Earlier', Number: '' },
    { Code: 'C0', Name: 'Later' },
  ];
  const fields = { ...mapping('upsert'), repeatedKeys: 'last' };
  const { w, file } = await failedAndEdited(t, rows, { A2: 'C0' }, fields);
  const { json } = await w.run(file);
  assert.deepEqual([json.failed, held(w)], [1, ['C0=Later']]);
  assert.match(json.errors[0].message, /would overwrite it.*row 3 of rows\.csv/);
  assertCounts((await w.run(json.failedRowsFile)).json, { failed: 1 });
});

test("Monday's failed row does not overwrite Tuesday's row, until that is undone", async (t) => {
  const { w, file } = await failedAndEdited(t, [BAD], { C2: 1 });
  await w.csv([{ Code: 'C0', Name: 'Tuesday', Number: '2' }], 'tuesday.csv');
  const { runId } = (await w.run('tuesday.csv')).json;
  assertCounts((await w.run(file)).json, { failed: 1 });
  assert.deepEqual(held(w), ['C0=Tuesday']);
  await w.undo('--run', runId, '--yes');
  assertCounts((await w.run(file)).json, { updated: 1 });
});

test('a later load of other columns, or of the failed rows, holds no failed row up', async (t) => {
  const { w, file } = await failedAndEdited(t, [BAD], { C2: 1 });
  const columns = [CODE, column('Name', 'dv_region')];
  await w.mapping(byCode('dv_items', 'update', { columns }), 'regions.dvmap.json');
  assertCounts((await w.runWith('regions.dvmap.json', 'rows.csv')).json, { updated: 1 });
  for (const time of [1, 2]) assert.equal((await w.run(file)).code, 0, `time ${time}`);
  assert.deepEqual(held(w), ['C0=Monday']);
});

test('failed rows are not loaded into another environment than the rest of their source', async (t) => {
  const production = await loadWorkspace(t);
  const { w, file } = await failedAndEdited(t, [BAD], { C2: 1 });
  w.target = production;
  assert.deepEqual([(await w.run(file)).json.error.code, held(production)], ['SOURCE', []]);
  Object.assign(w, { target: w, address: 'https://another-name.invalid' });
  assertCounts((await w.run(file)).json, { updated: 1, warnings: [] });
});

test('failed rows say when they get other fixed values than the rest of their source', async (t) => {
  const inRegion = (constant) => ({
    ...mapping('upsert'),
    columns: [CODE, NAME, NUMBER, { constant, target: 'dv_region', kind: 'string' }],
  });
  const { w, file } = await failedAndEdited(t, [BAD], { C2: 1 }, inRegion('North'));
  assert.doesNotMatch((await w.run(file, '--dry-run')).json.warnings.join(), /fixed value/);
  await w.mapping(inRegion('South'));
  assert.match((await w.run(file)).json.warnings.join(), /fixed value "North" for dv_region/);
});
