import assert from 'node:assert/strict';
import { test } from 'node:test';
import { columnNames, findHeader } from './headers.ts';
import { read } from './source.testing.ts';
import { workbookParts, zip } from './workbook/workbook.testing.ts';

test('a header is found whatever its case, spacing and Unicode form', () => {
  for (const [header, wanted] of [
    ['FIRST NAME', 'First name'],
    [' First\u00A0\nname ', 'FirstName'],
    ['Cafe\u0301', 'Café'],
    ['STRASSE', 'Straße'],
    ['\u200BＩＤ', 'id'],
    ['2026-04-03T00:00:00.000Z', '2026-04-03'],
  ] as const) {
    assert.deepEqual(findHeader(['Other', header], wanted), { kind: 'found', index: 1 }, header);
  }
});

test('accents and punctuation still tell headers apart', () => {
  assert.deepEqual(findHeader(['Cafe', 'Café?'], 'Café'), { kind: 'missing' });
});

test('the exact header wins, and two that fit alike are reported', () => {
  assert.deepEqual(findHeader(['ID', 'Id'], 'Id'), { kind: 'found', index: 1 });
  assert.deepEqual(findHeader(['ID', 'Id'], 'id'), { kind: 'repeated', indexes: [0, 1] });
  assert.deepEqual(findHeader(['Id', 'x', 'Id'], 'Id'), { kind: 'repeated', indexes: [0, 2] });
});

test('each of several equal headers has a name that finds it', () => {
  assert.deepEqual(columnNames(['Phone', 'Id', 'Phone']), ['Phone (1)', 'Id', 'Phone (2)']);
  const headers = ['Phone', 'Phone', 'Phone (2)'];
  columnNames(headers).forEach((name, index) => {
    assert.deepEqual(findHeader(headers, name), { kind: 'found', index });
  });
});

test('repeated and blank headers that are not mapped block nothing', async () => {
  const { grid, failed } = await read(' Name ,Note,,Note\nAnn,a,b,c', {
    expectedHeaders: ['Name'],
  });
  assert.deepEqual(failed, []);
  assert.deepEqual(grid, [
    ['Name', 'Note', 'col_3', 'Note'],
    ['Ann', 'a', 'b', 'c'],
  ]);
});

test('blank, numeric, date, boolean and error headers become text', async () => {
  const rows =
    '<row><c t="str"><v> Name </v></c><c/><c><v>2026</v></c><c s="1"><v>46115</v></c><c t="b"><v>1</v></c><c t="e"><v>#REF!</v></c></row><row><c><v>1</v></c></row>';
  const { headers } = await read(zip(workbookParts({ sheets: [{ rows }], formats: [14] })));
  assert.deepEqual(headers, [
    ' Name ',
    'col_2',
    '2026',
    '2026-04-03T00:00:00.000Z',
    'true',
    '#REF!',
  ]);
});
