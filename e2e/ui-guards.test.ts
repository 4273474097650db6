import assert from 'node:assert/strict';
import { test } from 'node:test';
import { browserProfile, openScreen, startUi } from './browser.testing.ts';
import { CENTRAL_EUROPE } from './dynamics-export.testing.ts';
import { column, lookup, MAPPING, NAME, numbered, workspace } from './workspace.testing.ts';

const inRegion = (constant) => ({
  name: constant,
  targetEntitySet: 'dv_items',
  columns: [
    NAME,
    column('Number', 'dv_number', 'integer'),
    { constant, target: 'dv_region', kind: 'string' },
  ],
});

test('a page remembers its inserts, and failed rows and History bring their mapping back', async (t) => {
  const w = await workspace(t);
  const held = () => w.held('dv_items', 'dv_name', 'dv_region').join(' ');
  await w.mapping(inRegion('North'));
  await w.mapping(inRegion('South'), 'south.dvmap.json');
  await w.csv(numbered(3).map((row) => ({ ...row, Number: '' })));
  await w.csv([{ Name: 'Other', Number: '' }], 'other.csv');
  const [{ origin }, context] = await Promise.all([startUi(t, w), browserProfile(t)]);
  const s = await openScreen(context, origin, w);
  w.sandbox.hooks.plugin = ({ values }) => (values.dv_name === 'Item 2' ? 'Not yet.' : undefined);
  await s.review(MAPPING, 'rows.csv');
  await s.press('Create 3');
  await s.sees('2 created');
  const failedRows = await s.save('Failed rows');
  w.sandbox.hooks.plugin = undefined;
  await s.step('Source');
  await s.review('south.dvmap.json', 'other.csv');
  await s.press('Create 1');
  await s.sees('1 created');

  await s.page.reload();
  await s.chooseFiles('Add files', failedRows);
  await s.sees('the mapping that they came from: "North"');
  await s.step('Review');
  await s.press('Create 1');
  await s.sees('1 created');
  assert.equal(held(), 'Item 0,North Item 1,North Item 2,North Other,South');

  // The next file gets the user's latest mapping again.
  await s.step('Source');
  await s.chooseFiles('Add files', 'other.csv');
  await s.step('Review');
  await s.sees('The row has been loaded before');

  await w.csv(
    numbered(5)
      .map((row) => ({ ...row, Number: '' }))
      .reverse(),
    'longer.csv',
  );
  await s.step('Source');
  await s.chooseFiles('Add files', 'longer.csv');
  await s.press('History');
  await s.button('Open mapping').last().click();
  await s.step('Review');
  await s.sees('3 of the 5 rows have been loaded before');
  await s.assertAccessible();
  await s.press('Load only the 2 new rows');
  await s.press('Create 2');
  await s.sees('2 created');
  assert.equal(held(), `${[0, 1, 2, 3, 4].map((at) => `Item ${at},North `).join('')}Other,South`);
});

test('Review settles each way of reading a cell once for its column', async (t) => {
  const w = await workspace(t, { userSettings: CENTRAL_EUROPE });
  w.sandbox.seed('dv_categories', [
    { dv_code: 'north', dv_name: 'Twin' },
    { dv_code: 'south', dv_name: 'Twin' },
  ]);
  const cells = {
    Name: ['dv_name', 'string', 'NULL', 'Two'],
    Notes: ['dv_notes', 'memo', '#N/A', '#WERT!'],
    Number: ['dv_number', 'integer', '3.7', '15%'],
    Exact: ['dv_exact', 'decimal', '1.000', '750'],
    Price: ['dv_price', 'money', '€5', '£6'],
    Born: ['dv_day', 'dateonly', '25 Dec 49', '15 Jan 49'],
    When: ['dv_when', 'datetime', '2026-03-01 09:00', ''],
  };
  const columns = Object.entries(cells).map(([name, [target, kind]]) => column(name, target, kind));
  const twin = lookup('Twin', 'dv_categoryid', 'dv_categories', 'text', {
    keyAttribute: 'dv_name',
  });
  await w.mapping({ targetEntitySet: 'dv_items', columns: [...columns, twin] });
  const rowAt = (at) => Object.entries(cells).map(([name, given]) => [name, given[at]]);
  await w.csv([2, 3].map((at) => ({ ...Object.fromEntries(rowAt(at)), Twin: 'Twin' })));
  const [{ origin }, context] = await Promise.all([startUi(t, w), browserProfile(t)]);
  const s = await openScreen(context, origin, w);
  await s.review(MAPPING, 'rows.csv');
  for (const answer of ['Comma: 1.234,5', 'Read NULL as blank', 'Read times in Europe/Berlin']) {
    await s.press(answer);
  }
  const year = new Date().getFullYear();
  await s.press('Load the rows without these cells');
  await s.sees('Code "south"');
  await s.assertAccessible();
  for (const answer of [
    'Take the first match',
    'Ignore the currency signs',
    `Years are ${year - 99} to ${year}`,
    'Round to the nearest',
    'Store 15% as 15',
    'Create 2',
  ]) {
    await s.press(answer);
  }
  await s.sees('2 created');
  assert.deepEqual(
    w
      .held('dv_items', ...columns.map(({ target }) => target).reverse())
      .map(String)
      .sort(),
    [',1949-01-15,6,750,15,,Two', '2026-03-01T08:00:00Z,1949-12-25,5,1000,4,,'],
  );
});
