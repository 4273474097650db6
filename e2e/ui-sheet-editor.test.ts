import assert from 'node:assert/strict';
import { test } from 'node:test';
import { FakeExcel } from './fake-excel.testing.ts';
import { ExcelError } from './fake-range.testing.ts';
import { emptyWorkbook, paneOpener, userOf } from './sheet-editor.testing.ts';
import { assertCounts, MAPPING, workspace } from './workspace.testing.ts';

const [NAME, PHONE, CITY] = ['Account Name', 'Main Phone', 'Address 1: City'];
const [ID, STATUS, MESSAGE] = ['dvload id', 'dvload status', 'dvload message'];

function seedAccounts(w, names) {
  const ids = w.sandbox.seed(
    'accounts',
    names.map((name, at) => ({ name, telephone1: `00${at}`, address1_city: 'Oslo' })),
  );
  const idOf = (name) => ids[names.indexOf(name)];
  return {
    idOf,
    change: (name, values) => w.api('PATCH', `accounts(${idOf(name)})`, values),
    held: () => w.held('accounts', 'name', 'telephone1', 'address1_city'),
  };
}

/** Does something once, just ahead of the next request that has an action of this name. */
function aheadOf(excel, name, act) {
  excel.beforeSync = (actions) => {
    if (!actions.some(({ Name }) => Name === name)) return;
    excel.beforeSync = undefined;
    act();
  };
}

test('records are got into a sheet, edited while they are published, and refreshed', async (t) => {
  const w = await workspace(t);
  const { idOf, change, held } = seedAccounts(w, [
    '=Adatum',
    'Contoso',
    'Fabrikam',
    'Litware',
    'Tailspin',
  ]);
  const excel = emptyWorkbook();
  const s = await (await paneOpener(t, w))(excel);
  await s.press('Export');
  await s.page.getByRole('radio', { name: /^Test/ }).check();
  const user = await s.get('Account');
  assert.deepEqual(user.under(NAME, PHONE, ID)[0], ['=Adatum', '000', idOf('=Adatum')]);
  assert.equal(user.sheet.frozenRows, 1);
  assert.equal(user.lookOf(1, ID).ColumnHidden, true);
  assert.equal(user.lookOf(900, PHONE).Rule.textLength.formula2, 50);
  assert.match(user.lookOf(1, 'Email (Primary Contact)').Prompt.message, /^Read-only/);

  user.type('Contoso', { [PHONE]: '111' });
  user.type('Fabrikam', { [CITY]: 'Mine' });
  user.add({ [NAME]: 'Litware North' }, { copyOf: 'Litware' });
  user.add({ [NAME]: 'Wingtip' }, { stretches: false });
  await change('Contoso', { address1_city: 'Bergen' });
  await change('Fabrikam', { address1_city: 'Theirs' });
  await s.publish();

  user.reverse();
  user.moveColumn(PHONE, 0);
  user.type('Contoso', { [PHONE]: '001' });
  user.type('Wingtip', { [NAME]: 'Woodgrove' });
  user.sheet.Name = 'Renamed';
  await s.run();
  assert.deepEqual(user.under(NAME, PHONE, CITY, STATUS), [
    ['Litware North', '003', 'Oslo', 'Created'],
    ['Tailspin', '004', 'Oslo', ''],
    ['Litware', '003', 'Oslo', ''],
    ['Fabrikam', '002', 'Mine', 'Failed'],
    ['Contoso', '001', 'Bergen', 'Updated'],
    ['=Adatum', '000', 'Oslo', ''],
    ['Woodgrove', '', '', 'Created'],
  ]);
  assert.match(user.cell('Fabrikam', MESSAGE).value, /conflict/);
  assert.deepEqual(user.under(ID).flat().sort(), w.held('accounts', 'accountid').flat());
  await s.assertAccessible();

  user.addColumn('Mine');
  Object.assign(user.cell('Litware', 'Mine'), { value: 2, formula: '=1+1' });
  Object.assign(user.cell('Litware', CITY), { formula: '="Os"&"lo"' });
  await change('Litware', { telephone1: '333', address1_city: 'Turku' });
  await change('Fabrikam', { telephone1: '222' });
  await change('Tailspin', { statecode: 1 });
  await w.api('DELETE', `accounts(${idOf('=Adatum')})`);
  w.sandbox.seed('accounts', [{ name: 'Northwind' }]);
  user.add({ [NAME]: 'Unpublished' }, { stretches: false });
  Object.assign(user.sheet, { hasFilter: true, hiddenRows: [4], cellsWritten: 0 });
  assert.match(await s.refresh(), /2 rows updated\..*edits in 4 rows.*cannot add or remove 3 rows/);
  assert.equal(user.sheet.cellsWritten, 4);

  // A sort and an edit get in just ahead of a write, and another sort ahead of a removal.
  Object.assign(user.sheet, { hasFilter: false, hiddenRows: [] });
  await change('Litware', { name: 'Litware Inc' });
  aheadOf(excel, 'Values', () => {
    user.reverse();
    user.type('Litware', { [PHONE]: 'Just typed' });
    aheadOf(excel, 'Delete', user.reverse);
  });
  assert.match(await s.refresh(), /1 row updated, 1 row added, 2 rows removed/);
  assert.deepEqual(user.under(NAME, PHONE, CITY, 'Mine'), [
    ['Litware North', '003', 'Oslo', ''],
    ['Litware Inc', 'Just typed', 'Oslo', 2],
    ['Fabrikam', '222', 'Mine', ''],
    ['Contoso', '001', 'Bergen', ''],
    ['Northwind', '', '', ''],
    ['Woodgrove', '', '', ''],
    ['Unpublished', '', '', ''],
  ]);
  assert.equal(user.cell('Litware Inc', CITY).formula, '="Os"&"lo"');

  user.moveColumn('Primary Contact');
  await s.publish();
  await s.sees('Theirs');
  await s.run();
  assert.deepEqual(held(), [
    ['Contoso', '001', 'Bergen'],
    ['Fabrikam', '222', 'Theirs'],
    ['Litware Inc', 'Just typed', 'Turku'],
    ['Litware North', '003', 'Oslo'],
    ['Northwind', null, null],
    ['Tailspin', '004', 'Oslo'],
    ['Unpublished', null, null],
    ['Woodgrove', null, null],
  ]);

  await s.press('Undo…');
  await s.press(/^Undo: /);
  await s.press('Back to History');
  await s.press('Import');
  await s.sees('are unpublished again');
  assert.deepEqual(user.under(NAME, STATUS, ID).at(-1), ['Unpublished', 'Undone', '']);
});

test('a workbook keeps several sheets when it is saved, and a lookup is searched for', async (t) => {
  const w = await workspace(t);
  const { idOf } = seedAccounts(w, ['Contoso', 'Ann Lee']);
  w.sandbox.seed('contacts', [
    { firstname: 'Ann', lastname: 'Lee', emailaddress1: 'ann' },
    { firstname: 'Bo', lastname: 'Ek', emailaddress1: 'bo' },
  ]);
  w.sandbox.seed('dv_items', [
    { dv_name: 'Bolt', dv_code: 'B', overriddencreatedon: '1902-01-02T03:04:05Z' },
    { dv_name: 'Nut', dv_code: 'N', overriddencreatedon: '1904-01-03T12:00:00Z' },
  ]);
  const open = await paneOpener(t, w);
  const first = emptyWorkbook(true);
  const s = await open(first);
  await s.press('Export');
  await s.page.getByRole('radio', { name: /^Test/ }).check();
  await s.get('Contact');
  aheadOf(first, 'FreezeRows', () => {
    throw new ExcelError('GeneralException');
  });
  await s.pick('Table to export', 'Item', /^Item /);
  await s.press('Get into a sheet');
  await s.sees('No sheet was added.');
  assert.deepEqual(
    first.Worksheets.items.map(({ Name }) => Name),
    ['Sheet1', 'Contact', 'dvload export'],
  );
  await s.press('Try again');
  await s.sees('"Item" has 2 records');
  const created = userOf(first.sheet('Item')).under('Created On');
  assert.deepEqual(created.flat(), ['1902-01-02T03:04:05', 2.5]);
  assert.match(await s.refresh(), /No row has changed\.$/);
  await s.page.close();

  const excel = await FakeExcel.open(await first.save());
  const user = userOf(excel.sheet('Contact'));
  const again = await open(excel);
  user.select('bo', 'Company Name');
  await again.pick('Company Name in row 3', 'cont', 'Contoso');
  await again.holds('Company Name in row 3', 'Contoso');
  user.select('ann', 'Company Name');
  await again.pick('Company Name in row 2', 'ann', 'Ann Lee');
  await again.holds('Company Name in row 2', `Ann Lee [${idOf('Ann Lee')}]`);
  await again.page.getByRole('combobox', { name: 'Search in' }).selectOption('Contact');
  await again.assertAccessible();
  assert.deepEqual(user.under('Company Name').flat(), [`Ann Lee [${idOf('Ann Lee')}]`, 'Contoso']);

  await w.write('saved.xlsx', await excel.save());
  await w.dvload('init', '-w', 'saved.xlsx', '--sheet', 'Contact', '-o', MAPPING);
  assertCounts((await w.run('saved.xlsx')).json, { updated: 2 });
  assert.match(await again.refresh(), /1 row updated/);
});
