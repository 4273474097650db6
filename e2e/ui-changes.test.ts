import assert from 'node:assert/strict';
import { test } from 'node:test';
import { browserProfile, openScreen, startUi } from './browser.testing.ts';
import { exampleInExcel, openPane } from './excel.testing.ts';
import { SAVE, SAVED } from './in-process.testing.ts';
import { family, familyIn, PLAN } from './plan.testing.ts';
import { openToolBox } from './toolbox.testing.ts';
import {
  asRecords,
  assertCounts,
  byCode,
  MAPPING,
  numbered,
  workspace,
} from './workspace.testing.ts';

const HOSTS = {
  browser: async (t, w) => openScreen(await browserProfile(t), (await startUi(t, w)).origin, w),
  ToolBox: (t, w) => openToolBox(t, w),
  async Excel(t, w) {
    const context = await browserProfile(t, { viewport: { width: 320, height: 800 } });
    const s = await openPane(context, (await startUi(t, w)).origin, w, await exampleInExcel());
    // The pane shows the workbook's first rows already, so it is the file's that are waited for.
    async function review(...files) {
      await s.sees('First rows');
      await s.chooseFiles('Add files', ...files);
      await s.sees('Renamed');
      await s.step('Review');
    }
    return { ...s, review };
  },
};

const names = (w) => w.held('dv_items', 'dv_code', 'dv_name').map(([, name]) => name);
const driftCells = async (s) => {
  const list = s.page.getByRole('region', { name: /not written/ });
  await list.waitFor();
  return list.locator('tbody tr > *').allInnerTexts();
};

/** Four items, and a file that leaves the first as it is, renames two and clears the last. */
async function withItems(t) {
  const w = await workspace(t);
  const ids = w.sandbox.seed('dv_items', asRecords(numbered(4)));
  await w.mapping(byCode('dv_items', 'upsert', { skipUnchanged: true }));
  await w.csv(['Item 0', 'Ours', 'Renamed', ''].map((Name, at) => ({ Code: `C${at}`, Name })));
  return { w, rename: (at, dv_name) => w.api('PATCH', `dv_items(${ids[at]})`, { dv_name }) };
}

for (const [host, open] of Object.entries(HOSTS)) {
  test(`${host}: a run writes what Review showed, and drifted rows are reviewed again`, async (t) => {
    const { w, rename } = await withItems(t);
    const s = await open(t, w);
    await s.review(MAPPING, 'rows.csv');
    await s.sees('Name: 2 to change, 1 to clear');
    await s.sees(`Item in ${new URL(w.url).host}`);
    await rename(0, 'Edited');
    await rename(1, '<b>Theirs</b>');

    await s.press('Update 3');
    assert.deepEqual(await driftCells(s), ['Name', 'Item 1', '<b>Theirs</b>', 'Ours']);
    await s.assertAccessible();
    assert.deepEqual(names(w), ['Edited', '<b>Theirs</b>', 'Renamed', null]);

    await s.press('Review these again');
    await s.press('Update 1');
    await s.sees('1 updated');
    assert.deepEqual(names(w), ['Edited', 'Ours', 'Renamed', null]);
  });
}

test('the page saves a change set for the program, and applies one that the program saved', async (t) => {
  const { w, rename } = await withItems(t);
  const s = await HOSTS.browser(t, w);
  await s.review(MAPPING, 'rows.csv');
  const saved = await s.save('Save change set');
  assertCounts((await w.dvload('apply', saved, '--json')).json, { updated: 3, unchanged: 1 });

  await rename(1, 'Theirs');
  await w.run('rows.csv', ...SAVE);
  await s.step('Source');
  await s.chooseFiles('Add files', SAVED);
  await s.sees(`From ${SAVED}, planned from rows.csv`);
  await s.assertAccessible();
  await s.press('Update 1');
  await s.sees('1 updated');

  await s.press('Load another file');
  await s.chooseFiles('Add files', SAVED);
  await s.sees('Nothing more was written');
  assert.ok(await s.button('Nothing to write').isDisabled());
});

test("a plan's saved changes are applied in the page, and what drifted is reviewed again", async (t) => {
  const w = await workspace(t);
  const expected = await family(w, 20);
  await w.dvload('run-all', PLAN, ...SAVE);
  await w.api('POST', 'dv_categories', { dv_code: 'C3', dv_name: 'Theirs' });
  const s = await HOSTS.browser(t, w);
  await s.chooseFiles('Add files', SAVED);
  await s.press('Create 30');
  await s.sees('The plan stopped');
  await s.assertAccessible();
  await s.press('Review these again');
  await s.press('Update 1');
  await s.sees('1 updated');

  // The reviewed children of that parent count on a record that was never created.
  await s.press('Resume');
  await s.sees('2 changes not written');
  assert.equal(familyIn(w).length, 18);
  await s.press('Review these again');
  await s.press('Create 2');
  await s.sees('2 created');
  assert.deepEqual(familyIn(w), expected);
});

test('an undo writes what its preview showed, and lists a record that has changed since', async (t) => {
  const { w, rename } = await withItems(t);
  const s = await HOSTS.browser(t, w);
  await s.review(MAPPING, 'rows.csv');
  await s.press('Update 3');
  await s.press('Undo…');
  await s.button('Undo: restore 3').waitFor();
  await rename(1, 'Theirs');
  await s.press('Undo: restore 3');
  assert.deepEqual(await driftCells(s), ['Name', 'Ours', 'Theirs', 'Item 1']);

  await rename(1, 'Ours');
  await s.press('Review these again');
  await s.press('Undo: restore 1');
  await s.sees('1 restored');
  assert.deepEqual(names(w), ['Item 0', 'Item 1', 'Item 2', 'Item 3']);
});
