import assert from 'node:assert/strict';
import { test } from 'node:test';
import { browserProfile, openScreen, startUi } from './browser.testing.ts';
import { byCode, MAPPING, numbered, workspace } from './workspace.testing.ts';

test('a run is undone from its result, and History keeps its files until its journal is deleted', async (t) => {
  const w = await workspace(t);
  w.sandbox.seed('dv_items', [{ dv_code: 'C0', dv_name: '<b>Old</b>' }]);
  await w.mapping(byCode('dv_items', 'upsert'));
  await w.csv([...numbered(4), { Name: 'No key' }]);
  const [{ origin }, context] = await Promise.all([startUi(t, w), browserProfile(t)]);
  const s = await openScreen(context, origin, w);
  const rename = (at, dv_name) => {
    const { dv_itemid } = w.sandbox.records('dv_items').find((it) => it.dv_code === `C${at}`);
    return w.api('PATCH', `dv_items(${dv_itemid})`, { dv_name });
  };
  await s.review(MAPPING, 'rows.csv');
  await s.press('Create 3, update 1');
  await s.sees('3 created');
  await rename(1, 'Theirs');

  await s.press('Undo…');
  await s.sees('Left: Theirs. It has been edited since the run');
  await s.sees('<b>Old</b>');
  await s.assertAccessible();
  // The preview left this record, so the undo does, though it could now go.
  await rename(1, 'Item 1');
  await s.press('Undo: delete 2, restore 1');
  await s.sees('2 deleted, 1 restored, 1 left');
  assert.deepEqual(w.held('dv_items', 'dv_name').flat(), ['<b>Old</b>', 'Item 1']);

  await s.press('Back to History');
  await s.sees('5 rows: 3 created, 1 updated, 1 failed. Undo: 2 deleted, 1 restored, 1 left.');
  await s.assertAccessible();
  assert.match(await w.read(await s.save('Log')), /"event":"summary".*"created":3/);
  const [failed] = Object.values(await w.readWorkbook(await s.save('Failed rows')));
  assert.equal(failed[1][1], 'No key');
  await s.press('Delete journal');
  await s.press('Delete');
  await s.sees('Nothing has been loaded from here yet.');
});
