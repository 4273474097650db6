import assert from 'node:assert/strict';
import { test } from 'node:test';
import { buffer } from 'node:stream/consumers';
import exceljs from 'exceljs';
import fc from 'fast-check';
import JSZip from 'jszip';
import { at, open, read } from '../source.testing.ts';
import { storedCell, type Cell } from '../cell.ts';
import { writeZip } from '../package/zip-writer.ts';
import { writeWorkbook } from './workbook-writer.ts';

const written = (sheets) =>
  buffer(writeWorkbook(sheets.map(({ rows, ...sheet }) => ({ blocks: [rows], ...sheet }))));

async function partOf(bytes: Uint8Array, path: string): Promise<string> {
  return (await JSZip.loadAsync(bytes)).file(path)!.async('string');
}

const text = fc.oneof(
  fc.string({ unit: 'binary', minLength: 1, maxLength: 8 }),
  fc.string({
    unit: fc.constantFrom(
      ...' \t\r\n\0\x7F<&"=_',
      '_x000D_',
      '_x005F',
      '\uD800',
      '\uFFFF',
      'x0041',
    ),
    minLength: 1,
    maxLength: 5,
  }),
);
const between = (first: string, last: string) =>
  fc.date({ min: at(first), max: at(last), noInvalidDate: true });
const cell: fc.Arbitrary<Cell> = fc.oneof(
  text,
  fc.double({ noNaN: true, noDefaultInfinity: true }).map((number) => number + 0),
  between('0001-01-01T00:00', '9999-12-31T23:59'),
  between('1899-12-28T00:00', '1900-03-03T00:00'),
  fc.constantFrom(null, true, false, { error: '#N/A' }, { error: '#SPILL!' }),
);

test('written cells read back equal', () =>
  fc.assert(
    fc.asyncProperty(
      text,
      fc.array(cell, { minLength: 40, maxLength: 60 }),
      async (name, cells) => {
        const headers = ['Id', `A${name}`];
        const rows = cells.map((value, id) => [id, value]);
        const bytes = await written([{ name: 'Data', table: 'Data', headers, rows }]);
        assert.deepEqual((await read(bytes)).grid, [headers, ...rows]);
      },
    ),
    { seed: 1, numRuns: 30 },
  ));

test('no text becomes a formula or a link', async () => {
  const rows = ['=1+1', '+1', '-1', '@SUM(A1)', '=HYPERLINK("x")', '#N/A'].map((value) => [value]);
  const bytes = await written([{ name: 'Data', table: 'Data', headers: ['=A2'], rows }]);
  assert.doesNotMatch(await partOf(bytes, 'xl/worksheets/sheet1.xml'), /<f[ >/]|hyperlink/);
  assert.deepEqual((await read(bytes)).grid, [['=A2'], ...rows]);
});

test('a line break is plain in a cell, and escaped in the name of its table column', async () => {
  const bytes = await written([{ name: 'Data', table: 'Data', headers: ['a\nb'], rows: [] }]);
  assert.match(await partOf(bytes, 'xl/worksheets/sheet1.xml'), />a\nb</);
  assert.match(await partOf(bytes, 'xl/tables/table1.xml'), /name="a_x000A_b"/);
});

test('names that Excel would reject are replaced', async () => {
  const sheet = { headers: ['A'], rows: [[1]] };
  const bytes = await written([
    { ...sheet, name: 'Q1/Q2', table: 'My table' },
    { ...sheet, name: 'q1?q2', table: 'AB12' },
    { ...sheet, name: 'History', table: 'Orders' },
  ]);
  assert.deepEqual((await open(bytes)).tables, [
    { name: 'Rows', sheet: 'Q1 Q2' },
    { name: 'Rows_2', sheet: 'q1 q2_2' },
    { name: 'Orders', sheet: 'History_2' },
  ]);
});

test('headers that no table can have are kept, in a plain range', async () => {
  const sheet = { name: 'Data', table: 'Data', headers: ['Id', 'ID'], rows: [[1, 2]] };
  const { layout, grid } = await read(await written([sheet]));
  assert.deepEqual([layout.table, grid], [undefined, [sheet.headers, ...sheet.rows]]);
});

test("a cell takes its column's look, and a format that suits its own kind", async () => {
  const share = { number: 0.15, format: '0.0%', shown: '15.0%' };
  const rows = [
    [at('2024-03-01T09:30'), 1.5, '007'],
    [5, '12345678901234567890', 7],
    [at('1900-01-05T00:00'), share, at('2024-03-01T00:00')],
  ];
  const columns = [
    { style: { format: 'dd mmm yyyy' } },
    { style: { format: '#,##0.00', fill: 'EDEDED' } },
    { style: { format: '@' } },
  ];
  const first = { name: 'First', headers: ['A'], rows: [[at('2024-03-01T00:00:01')]] };
  const bytes = await written([
    first,
    { name: 'Data', table: 'Data', headers: ['A', 'B', 'C'], columns, rows },
  ]);

  const sheet = (await new exceljs.Workbook().xlsx.load(bytes)).getWorksheet('Data');
  const formatsOf = (row) => [1, 2, 3].map((column) => sheet.getCell(row, column).numFmt);
  assert.deepEqual([2, 3, 4, 9].map(formatsOf), [
    ['dd mmm yyyy', '#,##0.00', '@'],
    [undefined, '@', undefined],
    ['yyyy-mm-dd', '0.0%', 'yyyy-mm-dd'],
    ['dd mmm yyyy', '#,##0.00', '@'],
  ]);
  assert.equal(sheet.getCell('B3').fill.fgColor.argb, 'FFEDEDED');
  assert.equal(sheet.getTable('Data').table.tableRef, 'A1:C4');
  const { grid } = await read(bytes, { table: 'Data' });
  assert.deepEqual(
    grid.slice(1),
    rows.map((cells) => cells.map(storedCell)),
  );
});

test('rows are asked for only as bytes are taken, and let go when nobody wants more', async () => {
  let isClosed = false;
  function* endless() {
    try {
      for (;;) yield [[crypto.randomUUID()]];
    } finally {
      isClosed = true;
    }
  }
  let size = 0;
  for await (const bytes of writeWorkbook([{ name: 'Data', headers: ['A'], blocks: endless() }])) {
    if ((size += bytes.length) > 50_000) break;
  }
  assert.ok(isClosed);
});

test('a failure among the rows ends the bytes with that failure', async () => {
  const fault = new Error('The connection was lost.');
  async function* blocks() {
    yield Array(5000).fill(['Some text']);
    throw fault;
  }
  await assert.rejects(written([{ name: 'Data', headers: ['A'], blocks: blocks() }]), fault);
});

test("a sheet is filled to Excel's last row and column, and more is refused", async () => {
  const low = { name: 'Data', headers: ['A'], headerRow: 1_048_574 };
  const full = await written([{ ...low, rows: [[1], [2]] }]);
  assert.match(await partOf(full, 'xl/worksheets/sheet1.xml'), /<c r="A1048576"/);

  const refused = { name: 'Refusal', message: /Sheet "Data" would have more than .* CSV/ };
  await assert.rejects(written([{ ...low, rows: [[1], [2], [3]] }]), refused);
  await assert.rejects(
    written([{ name: 'Data', headers: Array(16_385).fill('A'), rows: [] }]),
    refused,
  );
});

test('a part that is too large for a ZIP archive is refused', async () => {
  const pack = (size) => buffer(writeZip([{ name: 'a', content: [new Uint8Array(size)] }], 1000));
  assert.equal((await partOf(await pack(1000), 'a')).length, 1000);
  await assert.rejects(pack(1001), { name: 'Refusal', message: /too much for a workbook/ });
});
