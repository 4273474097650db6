import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertRefused, read } from './source.testing.ts';
import type { SourceRequest } from './source.ts';
import { workbook } from './workbook/workbook.testing.ts';

/** Lines are parted by "/". The same rows must give the same header as text and as a sheet. */
async function assertHeaderRow(lines: string, expected: number, request: SourceRequest = {}) {
  const rows = lines
    .split('/')
    .map((line) => line.split(',').map((text) => (/^\d+$/.test(text) ? +text : text || null)));
  for (const file of [lines.replaceAll('/', '\n'), workbook({ rows })]) {
    assert.equal((await read(file, request)).layout.headerRow, expected);
  }
}

const TABLE = 'Name,City,Age/Ann,Oslo,31/Bo,Rome,45';

for (const [name, [lines, expected]] of Object.entries({
  'nothing above it': [TABLE, 1],
  'empty rows above it': [`//${TABLE}`, 3],
  'a title': [`Customers/${TABLE}`, 2],
  'a title as wide as the table': [`Customers,,/,,/${TABLE}`, 3],
  'a title and labelled values': [`Customers/Printed,today/Pages,2//${TABLE}`, 5],
  'a title over a single record': ['Customers//Name,City/Ann,Oslo', 3],
  'a title over years': ['Sales//Region,2025,2026/North,1,2/South,3,4', 3],
  'groups above the real headers': ['Who,,Where,,/First,Last,City,Zip,Land/A,B,C,1,D/E,F,G,2,H', 2],
  'a blank corner': [',Age/Ann,old/Bo,young', 1],
  'a blank header over values': ['Name,City,/Ann,Oslo,new/Bo,Rome,old', 1],
  'a note beside one record': ['Name/Ann,check this/Bo/Cy/Di', 1],
  'a gap before its first record': ['Name,City//Ann,Oslo/Bo,Rome', 1],
} as const)) {
  test(`the header is found with ${name}`, () => assertHeaderRow(lines, expected));
}

test('with a mapping, the header is the first row that holds its columns', async () => {
  const lines = `Name,Customers,2026/Owner,Sales,Nordic/${TABLE}`;
  await assertHeaderRow(lines, 3, { expectedHeaders: ['name', 'CITY'] });
  await assertHeaderRow(lines, 3, { expectedHeaders: ['Name', 'City', 'Misspelt'] });
  await assertHeaderRow(`Customers/${TABLE}`, 2, { expectedHeaders: ['Misspelt'] });
});

test('headerRow overrules the search, however far down it is', async () => {
  await assertHeaderRow(`Name,City,Age/${TABLE}`, 2, { headerRow: 2, expectedHeaders: ['Name'] });
  await assertHeaderRow(`${'Note/'.repeat(300)}${TABLE}`, 301, { headerRow: 301 });
});

test('a headerRow that holds no header is refused', async () => {
  await assertRefused(read('a,b\n1,2', { headerRow: 9 }), /has nothing in row 9. Set headerRow/);
  await assertRefused(read('a,b\n1,2', { headerRow: 0 }), /has no row 0/);
  await assertRefused(read(workbook({ rows: [['a'], [1]] }), { headerRow: 9 }), /below row 9/);
});
