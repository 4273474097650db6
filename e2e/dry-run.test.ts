import assert from 'node:assert/strict';
import { readdir } from 'node:fs/promises';
import { test } from 'node:test';
import { loadWorkspace } from './in-process.testing.ts';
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
  pick,
  TABLES,
} from './workspace.testing.ts';

const COUNTS = 'total succeeded created updated skipped unchanged removed failed errors'.split(' ');
const COLUMNS = [
  CODE,
  NAME,
  column('Priority', 'dv_priority', 'choice'),
  lookup('Category', 'dv_CategoryId', 'dv_categories', 'text', {
    keyAttribute: 'dv_name',
    createIfMissing: true,
  }),
];

for (const table of TABLES) {
  for (const mode of ['insert', 'upsert', 'skip-if-exists', 'sync']) {
    test(`${table}: a dry run of ${mode} writes nothing, and counts as the real run does`, async (t) => {
      const w = await loadWorkspace(t);
      w.sandbox.seed(table, asRecords(numbered(6, mode === 'insert' ? 100 : 0)));
      const rows = [
        ...numbered(2),
        { Code: 'C2', Name: 'Renamed' },
        { Code: 'C3', Name: 'Item 3', Category: 'New' },
        { Code: 'N1', Name: 'New', Category: 'new' },
        { Code: 'N2', Name: 'Bad', Priority: 'Urgent' },
        { Code: mode === 'insert' ? 'N3' : 'n1', Name: 'New', Category: 'New' },
      ];
      const mapping = byCode(table, mode, { columns: COLUMNS, skipUnchanged: true });
      const writes = w.countWrites();

      const preview = await w.load(mapping, rows, '--dry-run');
      assert.deepEqual(writes, []);
      assert.deepEqual((await readdir(w.folder)).sort(), [MAPPING, 'rows.csv']);

      const real = await w.run('rows.csv');
      assert.deepEqual([preview.json.dryRun, real.json.dryRun], [true, false]);
      assert.deepEqual(pick(preview.json, ...COUNTS), pick(real.json, ...COUNTS));
      assert.equal(preview.code, real.code);
      const expected = {
        insert: { created: 6 },
        upsert: { created: 1, updated: 2, unchanged: 2, skipped: 3 },
        'skip-if-exists': { created: 1, skipped: 5 },
        sync: { created: 1, updated: 2, unchanged: 2, removed: 2 },
      };
      assertCounts(real.json, { ...expected[mode], failed: 1 });
    });
  }
}

test('--changes shows old and new values, clears, removals and problems', async (t) => {
  const w = await loadWorkspace(t);
  const [tools] = w.sandbox.seed('dv_categories', [{ dv_name: 'Tools' }]);
  const bind = { 'dv_CategoryId@odata.bind': `/dv_categories(${tools})` };
  const [changes, goes] = w.sandbox.seed('dv_items', [
    { dv_code: 'A', dv_name: 'Old', dv_priority: 1, ...bind },
    { dv_code: 'B' },
  ]);
  const rows = [
    { Code: 'A', Name: '=1+1', Priority: '', Category: 'Parts' },
    { Code: 'C', Name: 'New', Priority: '3', Category: 'Tools' },
    { Code: 'D', Name: 'Bad', Priority: 'Urgent', Category: '' },
  ];
  const mapping = byCode('dv_items', 'sync', { columns: COLUMNS });
  await w.load(mapping, rows, '--dry-run', '--changes', 'changes.xlsx');
  const sheets = await w.readWorkbook('changes.xlsx');

  assert.deepEqual(sheets.Updates, [
    ['Row', 'Key', 'Action', 'Column', 'Old value', 'New value', 'Record id'],
    [2, 'A', 'Change', 'dv_name', 'Old', '=1+1', changes],
    [2, 'A', 'Clear', 'dv_priority', 'Low', null, changes],
    [2, 'A', 'Change', 'dv_categoryid', 'Tools', 'Parts', changes],
  ]);
  assert.deepEqual(sheets.Creates[1], [3, 'C', 'New', 'High', 'Tools']);
  assert.deepEqual(sheets.Removals[1].slice(0, 3), ['Deactivate', goes, 'B']);
  assert.deepEqual(sheets['New lookup records'][1], ['dv_category', 'Parts']);
  assert.deepEqual(sheets.Problems[1].slice(0, 2), [4, 'Priority']);
});
