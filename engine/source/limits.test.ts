import assert from 'node:assert/strict';
import { test } from 'node:test';
import { LIMITS } from './limits.ts';
import { assertRefused, read } from './source.testing.ts';
import { rowsXml, SHEET_PART, workbook, workbookParts, zip } from './workbook/workbook.testing.ts';

const PARTS = workbookParts({ sheets: [{ rows: [['A'], [1]] }] });
const stating = (part: string, size: number) =>
  read(zip({ 'xl/other.xml': '', ...PARTS }, { zip64: true, statedSizes: { [part]: size } }));
const TOO_LONG = 'x'.repeat(LIMITS.cellCharacters + 1);

test("Excel's last column, last row and longest text are within the limits", async () => {
  const longest = 'x'.repeat(32_767);
  const rows = `${rowsXml([['A']])}<row r="1048576"><c r="XFD1048576" t="str"><v>${longest}</v></c></row>`;
  const source = await read(workbook({ rows }), { headerRow: 1 });
  assert.deepEqual(source.numbers, [1_048_576]);
  assert.deepEqual(source.grid, [
    ['A', 'col_16384'],
    [null, longest],
  ]);
});

test('a file that is too large is refused unread', () => {
  const huge = Object.defineProperty(new Blob([]), 'size', { value: LIMITS.fileBytes + 1 });
  return assertRefused(read(huge), /is larger than 2 GB.*Split it/);
});

test('a workbook that would unpack too far is refused before it is unpacked', async () => {
  await assertRefused(stating(SHEET_PART, 17 * 2 ** 30), /unpacks to 17 GB, and the limit is 16/);
  await assertRefused(stating(SHEET_PART, 2 ** 30), /more than 400 times its size/);
  await assertRefused(stating('xl/sharedStrings.xml', 2 ** 31), /1 GB of distinct text/);
});

test('a part that is never read may pack as well as it likes', async () => {
  assert.deepEqual((await stating('xl/other.xml', 2 ** 30)).cells, [[1]]);
});

test('a part that understates its size is refused', () =>
  assertRefused(stating(SHEET_PART, 10), /is damaged/));

test('too many columns are refused', async () => {
  const rows = '<row><c r="ZZZZ1"><v>1</v></c></row>';
  await assertRefused(read(workbook({ rows })), /more than 20,000 columns on sheet "Sheet1"/);
  const wide = `a,b\n1,2\n${'x,'.repeat(LIMITS.columns)}`;
  await assertRefused(read(wide), /more than 20,000 columns on line 3/);
});

test('a cell that is too long is refused', async () => {
  const rows = [['A'], [TOO_LONG]];
  await assertRefused(read(workbook({ rows })), /2,000,000 characters in cell A2 of sheet/);
  const parts = workbookParts({ sheets: [{ rows: [['A']] }], strings: [`<t>${TOO_LONG}</t>`] });
  await assertRefused(read(zip(parts)), /more than 2,000,000 characters/);
  await assertRefused(read(`a\n${TOO_LONG}`, { delimiter: ',' }), /characters on line 2/);
});

test('a line that never ends is refused', () =>
  assertRefused(read('x'.repeat(LIMITS.rowCharacters + 1)), /on line 1, the limit for a row/));

test('XML nested without end is refused', () =>
  assertRefused(read(workbook({ rows: '<a>'.repeat(200) + '</a>'.repeat(200) })), /not valid XML/));

test("a document type's entities are never expanded", () => {
  const sheet = PARTS[SHEET_PART]!.replace('<t>A</t>', '<t>&a;</t>');
  const parts = { ...PARTS, [SHEET_PART]: `<!DOCTYPE worksheet [<!ENTITY a "aaaa">]>${sheet}` };
  return assertRefused(read(zip(parts)), /not valid XML/);
});
