import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { test } from 'node:test';
import { partsOf } from '../engine/powerquery/powerquery.testing.ts';
import { browserProfile, openScreen, startUi } from './browser.testing.ts';
import { workspace } from './workspace.testing.ts';

test('a dataflow is opened, saved and loaded, and its mapping is exported again', async (t) => {
  const w = await workspace(t);
  await w.csv([{ Code: 'I-1', Name: 'Hinge', Price: '4.5', Category: 'HW' }]);
  const [categoryId] = w.sandbox.seed('dv_categories', [{ dv_code: 'HW', dv_name: 'Hardware' }]);
  const narrowAndDark = { viewport: { width: 320, height: 700 }, colorScheme: 'dark' };
  const [{ origin }, context] = await Promise.all([
    startUi(t, w),
    browserProfile(t, narrowAndDark),
  ]);
  const ui = await openScreen(context, origin, w);
  const items = ui.page.getByRole('region', { name: 'Query Items' });

  const dataTransfer = await ui.page.evaluateHandle(`{
    const transfer = new DataTransfer();
    transfer.items.add(new File(['no archive'], 'broken.pqt'));
    transfer;
  }`);
  await ui.page.getByRole('main').dispatchEvent('drop', { dataTransfer });
  await ui.sees('"broken.pqt" is damaged or is no template');
  await ui.press('Go to Target');
  await ui.page.getByRole('radio', { name: /^Test/ }).check();
  await ui.press('Dataflows');
  await ui.button('Open Customers').waitFor();
  assert.equal(await ui.button('Open Customers (draft)').count(), 0);
  await ui.page.getByLabel('Show drafts').check();
  await ui.button('Open Customers (draft)').waitFor();
  await ui.assertAccessible();

  await ui.press('Open Inventory');
  await items.getByText('"Shelf" was left out').waitFor();
  await ui.page.getByText('M text', { exact: true }).click();
  await ui.assertAccessible();
  assert.equal(await ui.save('Save as a workbook'), 'Inventory.xlsx');
  await items.getByRole('button', { name: 'Use in Import' }).click();
  await ui.chooseFiles('Add files', 'rows.csv');
  await ui.sees('First rows');
  await ui.step('Review');
  await ui.press('Create 1');
  await ui.sees('1 created');
  assert.deepEqual(w.held('dv_items', 'dv_code', '_dv_categoryid_value'), [['I-1', categoryId]]);

  await ui.press('Dataflows');
  await ui.press('Back');
  await ui.chooseFiles('Open a template or workbook', 'Inventory.xlsx');
  await ui.sees('The queries of Inventory.xlsx');
  const parts = await partsOf(await readFile(w.path(await ui.save('Export the mapping'))));
  await ui.sees('The mode (upsert on dv_code) was left out');
  const dataflow = w.sandbox
    .records('msdyn_dataflows')
    .find((row) => row.msdyn_name === 'Inventory');
  assert.equal(`${parts['MashupDocument.pq']}`, dataflow?.msdyn_mashupdocument);
  const { EntityName, FieldsMetadata } = JSON.parse(parts['MashupMetadata.json']).QueriesMetadata
    .Items;
  assert.deepEqual(
    [EntityName, ...Object.keys(FieldsMetadata)],
    ['dv_item', 'dv_code', 'dv_name', 'dv_price', 'dv_CategoryId.dv_code'],
  );
});
