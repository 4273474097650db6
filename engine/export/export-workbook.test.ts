import assert from 'node:assert/strict';
import { buffer } from 'node:stream/consumers';
import { test } from 'node:test';
import exceljs from 'exceljs';
import JSZip from 'jszip';
import { findColumn } from '../dataverse/metadata/table.ts';
import { engineRig } from '../engine.testing.ts';
import { openExportSheet } from './export-sheet.ts';
import { exportWorkbook } from './export-workbook.ts';

/** The sandbox's items, some of whose columns are altered as given. */
async function workbookOf(columns, { records = [], isTemplate = false, ...altered } = {}) {
  const { catalog } = engineRig();
  const table = { ...(await catalog.table('dv_items')), ...altered };
  const sheet = await openExportSheet({
    ...{ catalog, table, isTemplate, timeZone: 'Europe/Oslo' },
    columns: Object.entries(columns).map(([name, it]) => ({ ...findColumn(table, name), ...it })),
    environment: { environmentUrl: 'https://test.invalid' },
  });
  const rows = records.map((fields) => sheet.rowOf({ id: crypto.randomUUID(), fields }));
  const bytes = await buffer(exportWorkbook(sheet, [rows], Date.UTC(2026, 0, 2, 9)));
  // exceljs would make an object for each of a validation's million cells.
  const book = await new exceljs.Workbook().xlsx.load(bytes, { ignoreNodes: ['dataValidations'] });
  const xml = await (await JSZip.loadAsync(bytes)).file('xl/worksheets/sheet1.xml').async('string');
  return {
    book,
    first: book.worksheets[0],
    lines: (name) =>
      book
        .getWorksheet(name)
        .getSheetValues()
        .flatMap((row) => row.slice(1).join(' | ')),
    ruleOf: (letter) =>
      xml
        .split('<dataValidation ')
        .find((it) => new RegExp(`sqref="${letter}2:${letter}2\\d{3}"`).test(it)),
  };
}

test('an export is a table of real dates and amounts, whose formats reach the rows below', async () => {
  const record = {
    dv_code: '007',
    dv_price: '1234567.5',
    dv_when: '2024-06-01T10:30:00Z',
    dv_day: '2024-03-01',
    createdon: '2024-01-01T00:00:00Z',
  };
  const { book, first, lines, ruleOf } = await workbookOf(
    { dv_code: {}, dv_price: { precision: 2 }, dv_when: {}, dv_day: {}, createdon: {} },
    { records: [record] },
  );

  assert.deepEqual(
    book.worksheets.flatMap(({ name, state }) => (state === 'veryHidden' ? [] : name)),
    ['Item', 'About'],
  );
  assert.equal(first.getTable('dv_item').table.tableRef, 'A1:G2');
  assert.equal(first.views[0].ySplit, 1);
  assert.deepEqual(first.getRow(1).values.slice(1, 6), [
    'Code',
    'Price',
    'When',
    'Day',
    'Created On',
  ]);
  assert.deepEqual(first.getRow(2).values.slice(1, 5), [
    '007',
    1234567.5,
    new Date('2024-06-01T12:30Z'),
    new Date('2024-03-01'),
  ]);
  for (const row of [2, 50]) {
    assert.deepEqual(
      [1, 2, 3, 4].map((column) => first.getCell(row, column).numFmt),
      ['@', '#,##0.00', 'yyyy-mm-dd hh:mm', 'yyyy-mm-dd'],
    );
  }
  assert.ok(first.getColumn(2).width > '1,234,567.50'.length);
  assert.deepEqual(
    first.columns.flatMap(({ hidden, letter }) => (hidden ? letter : [])),
    ['F', 'G'],
  );
  assert.deepEqual(
    ['D2', 'E2'].map((cell) => first.getCell(cell).fill.pattern),
    ['none', 'solid'],
  );
  assert.match(ruleOf('C'), /prompt="Time zone: Europe\/Oslo\."/);
  assert.doesNotMatch(ruleOf('D'), /Time zone/);
  assert.match(ruleOf('E'), /Read-only/);
  assert.deepEqual(lines('About').slice(2, 5), [
    'Environment | https://test.invalid',
    'Exported | 2026-01-02 10:00 (Europe/Oslo)',
    'Records | 1',
  ]);
});

test("a choice has a list, which does not stop a multi-select's several values", async () => {
  const options = ['A, "B"', '<C>'].map((label, value) => ({ value, labels: [label] }));
  const { book, ruleOf } = await workbookOf({ dv_tags: {}, dv_priority: { options } });

  assert.match(ruleOf('A'), /type="list"/);
  assert.doesNotMatch(ruleOf('A'), /showErrorMessage/);
  assert.match(ruleOf('B'), /errorStyle="stop".*<formula1>'dvload lists'!\$B\$2:\$B\$3</);
  assert.deepEqual(book.getWorksheet('dvload lists').getColumn(2).values.slice(2), [
    'A, "B"',
    '<C>',
  ]);
});

test('a template marks what is required, holds its limits, and explains each column', async () => {
  const { first, lines, ruleOf } = await workbookOf(
    {
      dv_name: { required: 'application', maxLength: 40 },
      dv_number: { min: '-5', max: '1000' },
      dv_day: {},
      dv_priority: {},
      ownerid: {},
    },
    { isTemplate: true },
  );

  assert.equal(first.getCell('A1').value, 'Name');
  assert.deepEqual(
    ['A1', 'B1', 'E1'].map((cell) => first.getCell(cell).numFmt),
    ['@" *"', '@', '@'],
  );
  assert.match(ruleOf('A'), /type="textLength".*"stop".*<formula2>40</);
  assert.match(ruleOf('B'), /type="whole".*"stop".*<formula1>-5<.*<formula2>1000</);
  assert.match(ruleOf('C'), /type="date"/);
  const heights = first.workbook
    .getWorksheet('About')
    .getRows(2, 4)
    .map(({ height }) => height);
  assert.deepEqual(heights, [undefined, undefined, undefined, 30]);
  assert.deepEqual(lines('Columns').slice(1, 5), [
    'Name | Yes | Text of up to 40 characters. | dv_name',
    'Number |  | A whole number from -5 to 1,000. | dv_number',
    'Day |  | A date, such as 2030-12-31. | dv_day',
    'Priority |  | One value from the list. Values: Low, Normal, High. | dv_priority',
  ]);
});

test('a secured column is explained, and no table takes the name of a hidden sheet', async () => {
  const { book, lines, ruleOf } = await workbookOf(
    { dv_code: { secured: true } },
    { displayName: 'dvload export' },
  );
  assert.match(ruleOf('A'), /prompt="\(secured\) means/);
  assert.ok(lines('About').some((line) => line.startsWith('(secured) | ')));
  assert.equal(book.getWorksheet('dvload export').state, 'veryHidden');
});
