import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertRefused, at, open, read, rowsOf } from '../source.testing.ts';
import { type Parts, rowsXml, workbook, workbookParts, zip } from './workbook.testing.ts';

const PEOPLE = [
  ['Name', 'Age'],
  ['Ann', 31],
  ['Bo', 45],
];
const OTHER = [['Code'], ['x']];

const CLEAN = workbookParts({
  strings: ['<t>Müller</t>'],
  formats: [14],
  sheets: [
    {
      rows: `${rowsXml([['Name', 'Born']])}<row r="2"><c r="A2" t="s"><v>0</v></c><c r="B2" s="1"><v>46115</v></c></row><row r="3"><c r="A3"><v>9</v></c></row>`,
      tables: [{ name: 'People', ref: 'A1:B2' }],
    },
  ],
});
const respelled = (change: (xml: string) => string | Uint8Array, rename = (path: string) => path) =>
  Object.fromEntries(Object.entries(CLEAN).map(([path, xml]) => [rename(path), change(xml)]));
const moved = (text: string) =>
  text.replace('styles.xml', 'looks.xml').replace('sheet1', 'my data');

const SPELLINGS: Record<string, Parts> = {
  'prefixed elements': respelled((xml) =>
    xml
      .replace(/<(\/?)/g, '<$1x:')
      .replace('xmlns=', 'xmlns:x=')
      .replace('r:id', 'rel:id'),
  ),
  'single quotes and spaces in tags': respelled((xml) => xml.replace(/="([^"]*)"/g, " = '$1' ")),
  indentation: respelled((xml) => xml.replaceAll('><', '>\r\n  <')),
  'strict namespaces': respelled((xml) =>
    xml.replaceAll('schemas.openxmlformats.org/officeDocument/2006', 'purl.oclc.org/ooxml'),
  ),
  'absolute paths': respelled((xml) =>
    xml.replace('"../tables', '"/xl/tables').replace('"worksheets/', '"/xl/worksheets/'),
  ),
  'parts under other names': respelled((xml) => moved(xml).replace('my data', 'my%20data'), moved),
  'backslashes and capitals in names': respelled(String, (path) =>
    path.replaceAll('/', '\\').toUpperCase(),
  ),
  'a byte-order mark': respelled((xml) => `\uFEFF<?xml version="1.0"?>${xml}`),
  'UTF-16': respelled((xml) => Buffer.from(`\uFEFF${xml}`, 'utf16le')),
};

for (const [name, parts] of Object.entries(SPELLINGS)) {
  test(`a workbook written with ${name} reads like Excel's`, async () => {
    const { layout, grid } = await read(zip(parts));
    assert.deepEqual(layout, { table: 'People', sheet: 'Sheet1', headerRow: 1 });
    assert.deepEqual(grid, [
      ['Name', 'Born'],
      ['Müller', at('2026-04-03T00:00')],
    ]);
  });
}

const SEVERAL = workbook(
  { name: 'Notes', rows: OTHER },
  { name: 'Chart', kind: 'chartsheet', rows: '' },
  {
    name: 'Data',
    rows: [['Title'], [null, 'Name', 'Age', null, 'Code'], [null, 'Ann', 31, 'note', 'x']],
    tables: [
      { name: 'People', ref: 'B2:C3' },
      { name: 'Codes', ref: 'E2:E3' },
    ],
  },
);

test('tables and worksheets are listed, and chart sheets are not', async () => {
  const { tables, sheets } = await open(SEVERAL);
  assert.deepEqual(sheets, ['Notes', 'Data']);
  assert.deepEqual(tables, [
    { name: 'People', sheet: 'Data' },
    { name: 'Codes', sheet: 'Data' },
  ]);
});

test('the first table is taken unless a table or a sheet is named, in any case', async () => {
  assert.deepEqual((await read(SEVERAL)).grid, PEOPLE.slice(0, 2));
  assert.deepEqual((await read(SEVERAL, { table: 'codes' })).grid, OTHER);
  assert.equal((await read(SEVERAL, { sheet: 'DATA' })).layout.table, 'People');
  assert.deepEqual((await read(SEVERAL, { sheet: 'Notes' })).layout, {
    sheet: 'Notes',
    headerRow: 1,
  });
});

test('a table or sheet that is absent is refused with those that exist', async () => {
  await assertRefused(read(SEVERAL, { table: 'Orders' }), /no table "Orders".*"People" on "Data"/);
  await assertRefused(read(SEVERAL, { table: 'People', sheet: 'Notes' }), /on sheet "Notes"/);
  await assertRefused(read(SEVERAL, { sheet: 'Chart' }), /sourceSheet: "Notes", "Data"/);
  await assertRefused(read(workbook({ rows: PEOPLE }), { table: 'T' }), /leave sourceTable out/);
});

test("a table's totals row and what stands below it are left out", async () => {
  const tables = [{ name: 'T', ref: 'A1:B4', attributes: 'totalsRowCount="1"' }];
  const rows = [...PEOPLE, ['Total', 76], ['Printed today']];
  assert.deepEqual((await read(workbook({ rows, tables }))).grid, PEOPLE);
});

test('a table without a header row is headed by its column names', async () => {
  const columns = ['Full_x000a_name', 'Age'];
  const tables = [{ name: 'T', ref: 'A1:B2', attributes: 'headerRowCount="0"', columns }];
  const { grid, layout } = await read(workbook({ rows: PEOPLE.slice(1), tables }));
  assert.deepEqual(grid, [['Full\nname', 'Age'], ...PEOPLE.slice(1)]);
  assert.equal(layout.headerRow, undefined);
});

test('a table may be empty, and a plain sheet may not', async () => {
  const rows = PEOPLE.slice(0, 1);
  const tables = [{ name: 'T', ref: 'A1:B2' }];
  assert.deepEqual((await read(workbook({ rows, tables }))).grid, rows);
  await assertRefused(read(workbook({ rows })), /too few rows on sheet "Sheet1"/);
  await assertRefused(read(workbook({ rows: [] })), /has no rows on any visible sheet/);
});

test('chart, hidden and empty sheets are passed over, but a hidden one can be named', async () => {
  const file = workbook(
    { kind: 'chartsheet', rows: '' },
    { name: 'Lists', state: 'hidden', rows: OTHER },
    { rows: '<row><c s="0"/></row>' },
    { rows: PEOPLE },
  );
  assert.deepEqual((await read(file)).grid, PEOPLE);
  assert.deepEqual((await read(file, { sheet: 'Lists' })).grid, OTHER);
});

test('a cover sheet is passed over for a sheet that has every mapped header', async () => {
  const file = workbook({ rows: OTHER }, { rows: [['Name'], ['Old']] }, { rows: PEOPLE });
  assert.deepEqual((await read(file, { expectedHeaders: ['Name', 'Age'] })).grid, PEOPLE);
  assert.deepEqual((await read(file, { expectedHeaders: ['Name', 'City'] })).grid, OTHER);
});

test('an empty export is not replaced by the sheet behind it', () => {
  const file = workbook({ rows: PEOPLE.slice(0, 1) }, { rows: PEOPLE });
  return assertRefused(read(file, { expectedHeaders: ['Name', 'Age'] }), /too few rows/);
});

test('blank rows and columns shift nothing and cut nothing off', async () => {
  const rows = [[null, 'Name', null, 'Age'], [], [null, 'Ann'], [' '], [], [null, 'Bo', null, 45]];
  const source = await read(workbook({ rows }));
  assert.deepEqual(source.headers, ['col_1', 'Name', 'col_3', 'Age']);
  assert.deepEqual(source.rows, [
    { index: 0, number: 3, cells: [null, 'Ann', null, null] },
    { index: 1, number: 6, cells: [null, 'Bo', null, 45] },
  ]);
});

test('a value far down and to the right of the headers gets a column', async () => {
  const rows = [['Id'], ...Array.from({ length: 3000 }, (_, id) => [id]), [3000, null, 'late']];
  const { headers, cells } = await read(workbook({ rows }));
  assert.deepEqual(headers, ['Id', 'col_2', 'col_3']);
  assert.deepEqual(
    cells.map(([id]) => id),
    rows.slice(1).map(([id]) => id),
  );
  assert.deepEqual(cells.at(-1), [3000, null, 'late']);
});

test('rows typed directly below a table are reported, and the whole sheet can be read', async () => {
  const rows = rowsOf('Name,Age/Ann,31/Bo,45/Total,76/Cy,20/Di,22//Ask Ann first');
  const tables = [{ name: 'T', ref: 'A1:B4', attributes: 'totalsRowCount="1"' }];
  const file = workbook({ rows: OTHER }, { rows, tables });
  const reported = async (content: Buffer, request = {}) =>
    (await read(content, request)).leftOut.map(({ number, reason }) => `${number} ${reason}`);
  assert.deepEqual(await reported(file), ['5 belowTable', '6 belowTable']);
  assert.deepEqual(await reported(file, { lastRow: -2 }), [
    '3 lastRow',
    '5 belowTable',
    '6 belowTable',
  ]);
  for (const request of [{}, { table: 'T' }, { sheet: 'Sheet2' }]) {
    const { layout, numbers } = await read(file, { ...request, wholeSheet: true, lastRow: 6 });
    assert.deepEqual([layout, numbers], [{ sheet: 'Sheet2', headerRow: 1 }, [2, 3, 5, 6]]);
  }

  const two = [
    { name: 'T', ref: 'A1:B3' },
    { name: 'U', ref: 'A4:B6' },
  ];
  assert.deepEqual(await reported(workbook({ rows, tables: two })), []);
  const beside = rowsOf('Name,Age/Ann,31/,,note/Cy,20');
  assert.deepEqual(
    await reported(workbook({ rows: beside, tables: [{ name: 'T', ref: 'A1:B2' }] })),
    [],
  );
});

test('rows can be read again, also after a pass that was abandoned', async () => {
  const source = await (await open(workbook({ rows: PEOPLE }))).open({});
  for (let pass = 0; pass < 2; pass++) {
    const blocks = source.rows()[Symbol.asyncIterator]();
    assert.deepEqual((await blocks.next()).value[0].cells, PEOPLE[1]);
    await blocks.return?.();
  }
});
