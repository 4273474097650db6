import assert from 'node:assert/strict';
import { test } from 'node:test';
import exceljs from 'exceljs';
import { browserProfile, openScreen, startUi } from './browser.testing.ts';
import { openToolBox } from './toolbox.testing.ts';
import { workspace } from './workspace.testing.ts';

const viewport = { width: 320, height: 700 };

/** Each opens the Export tab, and gives the way to the Import that loads the file back. */
const hosts = {
  async 'the app'(t, w) {
    const [{ origin }, context] = await Promise.all([
      startUi(t, w),
      browserProfile(t, { viewport }),
    ]);
    const s = await openScreen(context, origin, w);
    await s.press('Export');
    await s.page.getByRole('radio', { name: /^Test/ }).check();
    // Another profile, in which only the file can tell the environment.
    return { s, toImport: async () => openScreen(await browserProfile(t), origin, w) };
  },
  async ToolBox(t, w) {
    const s = await openToolBox(t, w, { viewport });
    await s.press('Export');
    return { s, toImport: () => s.press('Go to Import').then(() => s) };
  },
};

for (const [host, open] of Object.entries(hosts)) {
  test(`in ${host}, a view is exported, edited and loaded back with no questions`, async (t) => {
    const w = await workspace(t);
    const [adatum, bolt] = w.sandbox.seed(
      'accounts',
      ['Adatum', 'Bolt'].map((name) => ({ name, telephone1: '100', address1_city: 'Oslo' })),
    );
    const { s, toImport } = await open(t, w);
    await s.pick('Table to export', 'Account');
    const file = await s.save('Export 2 records');
    const tabs = s.page.getByRole('navigation', { name: 'Pages' });
    assert.equal(await tabs.evaluate((nav) => nav.scrollWidth - nav.clientWidth), 0);

    // exceljs would make an object for each of the million cells that a validation covers.
    const book = await new exceljs.Workbook().xlsx.readFile(w.path(file), {
      ignoreNodes: ['dataValidations'],
    });
    const edits = { B2: '101', B3: '102', A4: 'Cedar' };
    for (const [cell, text] of Object.entries(edits)) book.worksheets[0].getCell(cell).value = text;
    await book.xlsx.writeFile(w.path(file));
    await w.api('PATCH', `accounts(${adatum})`, { address1_city: 'Bergen' });
    await w.api('PATCH', `accounts(${bolt})`, { telephone1: '200' });

    const back = await toImport();
    await back.chooseFiles('Add files', file);
    await back.button('Create 1, update 1').waitFor();
    const cells = back.page.getByRole('table', { name: 'Row 3' }).getByRole('cell');
    assert.deepEqual(await cells.allInnerTexts(), ['100', '102', '200']);
    await back.page.getByRole('checkbox', { name: 'Overwrite row 3' }).click();
    await back.press('Create 1, update 2');
    await back.sees('1 created');
    assert.deepEqual(w.held('accounts', 'name', 'telephone1', 'address1_city'), [
      ['Adatum', '101', 'Bergen'],
      ['Bolt', '102', 'Oslo'],
      ['Cedar', null, null],
    ]);
  });
}
