import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertRefused, read, rowsOf } from './source.testing.ts';
import type { SourceRequest } from './source.ts';
import { workbook } from './workbook/workbook.testing.ts';

/** Lines are parted by "/". The same rows must give the same header as text and as a sheet. */
async function assertHeaderRow(lines: string, expected: number, request: SourceRequest = {}) {
  const rows = rowsOf(lines);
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
  'two groups of two': ['Who,,Where,/Given,Family,Place,Land/Ann,Lee,Oslo,NO', 2],
  'one group': [',,Address,/Firm,Boss,Place,Land/Alder,Ann,Oslo,NO', 2],
  'a group beside a single label': ['Person,,Facts/Given,Family,Age/Ann,Lee,31', 2],
  'a title above groups': ['Staff//Who,,Where,/Given,Family,Place,Land/Ann,Lee,Oslo,NO', 4],
  'groups of groups': ['A,,,,B,,,/Who,,Where,,Who,,Where,/a,b,c,d,e,f,g,h/1,2,3,4,5,6,7,8', 3],
  'a title of two cells': [`Customers,Nordic/${TABLE}`, 2],
  'a title and a date far apart': [`Customers,,1 March 2026/${TABLE}`, 2],
  'a title of two cells over two columns': ['Customer list,March 2026/Name,City/Ann,Oslo', 2],
  'the same with a gap': ['Customers,Nordic//Firm,Ref/Alder,A1/Birch,A2', 3],
  'two labelled values': ['Report:,Sales/Printed:,today/Firm,Ref/Alder,A1', 3],
  'a title of two cells over years': ['Sales report,FY26//Region,2025,2026/North,1,2/South,3,4', 3],
  'facts as wide as the table': [
    'Account,1234,EUR/From,2026-01-01,UTC//Code,Name,City/A1,Ann,Oslo',
    4,
  ],
  'years, and words after a gap': ['Who,2025,2026/Ann,1,2//Bo,none,none/Cy,3,4', 1],
  'a title and more notices than rows': ['Sales/Firm,Ref/Alder,A1//One/Two/Three', 2],
  'a date for a header': ['Name,2026-03-01/Ann,present/Bo,absent', 1],
  'a word among numbers': ['Name,Phone/Ann,none/Bo,5550100/Cy,5550101', 1],
  'the same after a gap': ['Name,Phone//Ann,none/Bo,5550100', 1],
  'a word among dates': ['Wer,Wann/Ann,2001-01-01/Bo,unknown/Cy,2002-02-02', 1],
  'two blank headers over values': ['Name,City,,/Ann,Oslo,new,good/Bo,Rome,old,bad', 1],
  'a sparse first record': ['Name,City,/,Oslo,new/Bo,Rome,old', 1],
} as const)) {
  test(`the header is found with ${name}`, () => assertHeaderRow(lines, expected));
}

test('with a mapping, the header is the first row that holds its columns', async () => {
  const lines = `Name,Customers,2026/Owner,Sales,Nordic/${TABLE}`;
  await assertHeaderRow(lines, 3, { expectedHeaders: ['name', 'CITY'] });
  await assertHeaderRow(lines, 3, { expectedHeaders: ['Name', 'City', 'Misspelt'] });
  await assertHeaderRow(`Customers/${TABLE}`, 2, { expectedHeaders: ['Misspelt'] });
});

test('a header that is merged down names its column, also once it is saved as text', async () => {
  const lines = 'Name,Address,,Age/,City,Zip,/Ann,Oslo,N1,31';
  const sheet = workbook({ rows: rowsOf(lines), merges: ['A1:A2', 'B1:C1', 'D1:D2'] });
  for (const file of [sheet, lines.replaceAll('/', '\n')]) {
    for (const request of [
      {},
      { expectedHeaders: ['Name'] },
      { expectedHeaders: ['Name', 'Zip'] },
      { headerRow: 2 },
    ]) {
      const { headers, numbers } = await read(file, request);
      assert.deepEqual([headers, numbers], [['Name', 'City', 'Zip', 'Age'], [3]]);
    }
    assert.equal((await read(file, { expectedHeaders: ['col_1', 'City'] })).headers[0], 'col_1');
  }
});

test('a header that is merged across values is no group label', async () => {
  const rows = rowsOf('Name,,Email/Ann,Lee,a@example.com/Bo,Ek,b@example.com');
  assert.deepEqual((await read(workbook({ rows, merges: ['A1:B1'] }))).numbers, [2, 3]);
});

test('a header is known by its number among equals, and inside a formula', async () => {
  await assertHeaderRow('Call,first/a,b/Phone,Phone/1,2', 3, { expectedHeaders: ['Phone (2)'] });
  const text = 'Staff\n="Name",="Zip"\nAnn,="02035"\n';
  for (const expectedHeaders of [[], ['Name'], ['="Name"']]) {
    assert.deepEqual((await read(text, { expectedHeaders })).headers, ['Name', 'Zip']);
  }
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
