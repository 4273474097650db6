import assert from 'node:assert/strict';
import { test } from 'node:test';
import exceljs from 'exceljs';
import { browserProfile, openScreen, startUi } from './browser.testing.ts';
import { CENTRAL_EUROPE, editedAccounts, settableClock } from './dynamics-export.testing.ts';
import { openPane } from './excel.testing.ts';
import { FakeExcel } from './fake-excel.testing.ts';
import { userOf } from './sheet-editor.testing.ts';
import { openToolBox } from './toolbox.testing.ts';
import { workspace } from './workspace.testing.ts';

async function chooseEnvironment(s) {
  await s.press('Next');
  await s.page.getByRole('radio', { name: /^Test/ }).check();
  return s;
}

/** Each opens the export, and chooses the environment where the host does not. */
const hosts = {
  async 'the browser'(t, w) {
    const [{ origin }, context] = await Promise.all([startUi(t, w), browserProfile(t)]);
    const s = await openScreen(context, origin, w);
    await s.chooseFiles('Add files', 'export.xlsx');
    await s.sees('This is a Dynamics 365 export');
    return chooseEnvironment(s);
  },
  async ToolBox(t, w) {
    const s = await openToolBox(t, w);
    await s.chooseFiles('Add files', 'export.xlsx');
    await s.sees('This is a Dynamics 365 export');
    return s;
  },
  async Excel(t, w, file) {
    const excel = new FakeExcel(await new exceljs.Workbook().xlsx.readFile(w.path('export.xlsx')));
    const shape = { top: 1, left: 0, height: file.rows.length, width: file.headers.length };
    excel.sheet('Active records').addTable({ name: 'Table1', ...shape });
    const viewport = { width: 350, height: 800 };
    const [{ origin }, context] = await Promise.all([
      startUi(t, w),
      browserProfile(t, { viewport }),
    ]);
    const s = await openPane(context, origin, w, excel);
    await s.sees('This is a Dynamics 365 export');
    return { ...(await chooseEnvironment(s)), user: userOf(excel.sheet('Active records')) };
  },
};

for (const [host, open] of Object.entries(hosts)) {
  test(`in ${host}, an export needs no mapping, overwrites a chosen conflict, and is undone`, async (t) => {
    const clock = settableClock('2026-07-01T08:00:00Z');
    const w = await workspace(t, { clock, userSettings: CENTRAL_EUROPE });
    const { ids, file, edit } = editedAccounts(w.sandbox, 'Europe/Berlin');
    edit();
    await file.save(w.path('export.xlsx'));
    clock.set('2026-07-02T09:30:17Z');
    await w.api('PATCH', `accounts(${ids[3]})`, { telephone1: '555 0222' });
    const held = () => w.held('accounts', 'name', 'telephone1', 'address1_city');
    const before = held();

    const s = await open(t, w, file);
    await s.step('Review');
    await s.button('Create 1, update 2').waitFor();
    const cells = s.page.getByRole('table', { name: 'Row 5' }).getByRole('cell');
    assert.deepEqual(await cells.allInnerTexts(), ['555 0111', '555 0222']);
    await s.page.getByRole('checkbox', { name: 'Overwrite row 5' }).click();
    await s.press('Create 1, update 3');
    await s.sees('1 created');
    assert.deepEqual(held()[3], ['Northwind', '555 0111', 'Oslo']);
    if (s.user) {
      await s.press('Write results to the sheet');
      await s.sees('The results are beside the rows');
      s.user.type('Wingtip', { 'Account Name': 'Woodgrove', City: 'Vaasa' });
      await s.step('Review');
      await s.button('Update 1').waitFor();
      await s.step('Run');
    }

    await s.press('Undo…');
    await s.button('Undo: delete 1, restore 3').waitFor();
    assert.equal(await s.page.getByText('cannot send an ETag').count(), Number(host === 'ToolBox'));
    await s.press('Undo: delete 1, restore 3');
    await s.sees('1 deleted, 3 restored');
    assert.deepEqual(held(), before);
  });
}
