import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertRefused, at, read } from '../source.testing.ts';
import type { Cell } from '../cell.ts';
import { rowsXml, workbook, type WorkbookFixture, workbookParts, zip } from './workbook.testing.ts';

/** Puts each cell's XML in a row of its own, after a row number, and checks what it reads as. */
async function assertCells(cases: [string, Cell][], context: Partial<WorkbookFixture> = {}) {
  const rows = cases.map(([xml], index) => `<row><c><v>${index}</v></c>${xml}</row>`);
  const sheets = [{ rows: rowsXml([['Case', 'Value']]) + rows.join('') }];
  const { cells } = await read(zip(workbookParts({ ...context, sheets })), { headerRow: 1 });
  assert.deepEqual(
    cells.map(([, value], index) => [cases[index]?.[0], value]),
    cases,
  );
}

const shared = (index: number) => `<c t="s"><v>${index}</v></c>`;
const styled = (style: number, serial: number) => `<c s="${style}"><v>${serial}</v></c>`;

test('numbers, booleans and empty cells', () =>
  assertCells([
    ['<c><v>0</v></c>', 0],
    ['<c t="n"><v>-1.5E-3</v></c>', -0.0015],
    ['<c><v> 7 </v></c>', 7],
    ['<c><v>0x10</v></c>', '0x10'],
    ['<c><v>NaN</v></c>', { error: '#NUM!' }],
    ['<c t="b"><v>1</v></c>', true],
    ['<c t="b"><v>false</v></c>', false],
    ['<c s="0"/>', null],
    ['<c><v/></c>', null],
    ['<c t="s"><v></v></c>', null],
  ]));

test('a whole number too long for a double keeps its digits', () =>
  assertCells([
    ['<c><v>9007199254740993</v></c>', '9007199254740993'],
    ['<c><v>9007199254740991</v></c>', 9007199254740991],
  ]));

test('shared, inline and rich text, without phonetic runs', () =>
  assertCells(
    [
      [shared(0), ' padded '],
      [shared(1), 'Contoso Ltd'],
      [shared(2), '東京'],
      [shared(3), null],
      [shared(4), 'after the empty one'],
      ['<c t="inlineStr"><is><t>007</t></is></c>', '007'],
      ['<c t="inlineStr"><is>\n <r><t>a</t></r>\n <r><t>b</t></r>\n</is></c>', 'ab'],
      ['<c t="inlineStr"><is><t>大阪</t><rPh sb="0"><t>オオサカ</t></rPh></is></c>', '大阪'],
      ['<c t="inlineStr"><v>in a value</v></c>', 'in a value'],
      ['<c t="inlineStr"><is><t><![CDATA[<b>&]]></t></is></c>', '<b>&'],
    ],
    {
      strings: [
        '<t xml:space="preserve"> padded </t>',
        '<r><rPr><b/></rPr><t>Contoso</t></r><r><t xml:space="preserve"> Ltd</t></r>',
        '<t>東京</t><rPh sb="0" eb="2"><t>トウキョウ</t></rPh><phoneticPr fontId="1"/>',
        '<t/>',
        '<t>after the empty one</t>',
      ],
    },
  ));

test('entities and escapes are decoded once', () =>
  assertCells(
    [
      [shared(0), 'a\r\nb'],
      [shared(1), '_x000D_'],
      [shared(2), '&lt; <€😀'],
      [shared(3), 'a\nb'],
      ['<c t="str"><v>tab_x0009_&amp;amp;</v></c>', 'tab\t&amp;'],
    ],
    {
      strings: ['a_x000D_\nb', '_x005F_x000D_', '&amp;lt; &lt;&#8364;&#x1F600;', 'a\r\nb'].map(
        (text) => `<t>${text}</t>`,
      ),
    },
  ));

test('a formula gives its cached value, falsy or not', () =>
  assertCells([
    ['<c><f>1-1</f><v>0</v></c>', 0],
    ['<c t="b"><f>1&gt;2</f><v>0</v></c>', false],
    ['<c t="str"><f>"0"&amp;"7"</f><v>07</v></c>', '07'],
    ['<c t="str"><f>""</f><v></v></c>', null],
    ['<c><f t="shared" si="0"/><v>3</v></c>', 3],
    ['<c><f>A1</f></c>', null],
  ]));

test('an error cell stays an error', () =>
  assertCells([
    ['<c t="e"><f>1/0</f><v>#DIV/0!</v></c>', { error: '#DIV/0!' }],
    ['<c t="e"><v>#N/A</v></c>', { error: '#N/A' }],
    ['<c t="e"><f>A1</f></c>', { error: '#VALUE!' }],
    ['<c t="str"><v>#N/A</v></c>', '#N/A'],
  ]));

test('dates and times in the 1900 system, to the millisecond', () =>
  assertCells(
    [
      [styled(1, 46115), at('2026-04-03T00:00')],
      [styled(2, 46115.37499999999), at('2026-04-03T09:00')],
      [styled(1, 1), at('1900-01-01T00:00')],
      [styled(1, 59), at('1900-02-28T00:00')],
      [styled(1, 61), at('1900-03-01T00:00')],
      [styled(3, 0.75), at('1899-12-30T18:00')],
      [styled(1, 4915112345678), 4915112345678],
      [styled(0, 46115), 46115],
    ],
    { formats: [14, 22, 20] },
  ));

for (const date1904 of ['1', 'true']) {
  test(`dates in the 1904 system, marked "${date1904}"`, () =>
    assertCells(
      [
        [styled(1, 44653), at('2026-04-03T00:00')],
        [styled(1, 0), at('1904-01-01T00:00')],
        [styled(2, 0.75), at('1899-12-30T18:00')],
      ],
      { formats: [14, 20], date1904 },
    ));
}

test('ISO date cells', () =>
  assertCells(
    Object.entries({
      '2026-04-03': at('2026-04-03T00:00'),
      '2026-04-03T09:05:07.2496Z': at('2026-04-03T09:05:07.250'),
      '09:05:00': at('1899-12-30T09:05'),
      PT09H05M00S: at('1899-12-30T09:05'),
      '2026-04-03T09:05:00+02:00': '2026-04-03T09:05:00+02:00',
      '2026-02-30': '2026-02-30',
      '2026-13-01': '2026-13-01',
    }).map(([text, cell]) => [`<c t="d"><v>${text}</v></c>`, cell]),
  ));

test('a format with days, months or years makes a date', () => {
  const formats = [
    ...['dd\\.mm\\.yyyy', '[$-F800]dddd, mmmm dd, yyyy', 'mmm', 'yyyy"年"m"月"d"日";@', 'D/M/YY'],
    ...['[Red]d-mmm h:mm AM/PM', 'yyyy-mm-dd hh:mm:ss.000', 'yyyy-mm-dd 00:00', 17, 31, 57],
  ];
  return assertCells(
    formats.map((_, index) => [styled(index + 1, 46115), at('2026-04-03T00:00')]),
    { formats },
  );
});

test('letters in a currency, colour or unit make no date', () => {
  const formats = [
    ...['#,##0.00 "days"', '[Red]0.00', '[$DKK] #,##0', '0.00\\ \\m', '0.0 m', '0.00E+00'],
    ...['General "d"', '_-* #,##0_-;[Red]-#,##0', '[$-409]General', '@', 4, 9, 44, 49],
  ];
  return assertCells(
    formats.map((_, index) => [styled(index + 1, 46115), 46115]),
    { formats },
  );
});

test('a row or cell without an address follows the one before it', async () => {
  const rows =
    rowsXml([['A', 'B', 'C']]) +
    '<row><c><v>1</v></c><c/><c><v>3</v></c></row>' +
    '<row r="7"><c r="B7"><v>2</v></c><c><v>3</v></c></row>' +
    '<row><c r="A9"><v>1</v></c></row><row><c><v>4</v></c></row>';
  const { cells, numbers } = await read(workbook({ rows }));
  assert.deepEqual(numbers, [2, 7, 9, 10]);
  assert.deepEqual(cells, [
    [1, null, 3],
    [null, 2, 3],
    [1, null, null],
    [4, null, null],
  ]);
});

for (const [xml, message] of [
  ['<row r="3"><c><v>1</v></c></row><row r="2"><c><v>2</v></c></row>', /after row 3 is out of/],
  ['<row><c r="A2"><v>1</v></c><c r="A2"><v>2</v></c></row>', /cell A2 has two values/],
  [`<row>${shared(5)}</row>`, /"Sheet1", the text of cell A2 is missing/],
  ['<row><c><v>1</v></row>', /is not valid XML/],
] as const) {
  test(`a sheet that contradicts itself is refused: ${message.source}`, () =>
    assertRefused(read(workbook({ rows: rowsXml([['A']]) + xml })), message));
}

test('lost styles refuse the workbook only where a number needs one', async () => {
  const withStyle = (style: number) => {
    const rows = `${rowsXml([['A']])}<row>${styled(style, 46115)}</row>`;
    const parts = workbookParts({ sheets: [{ rows }] });
    delete parts['xl/styles.xml'];
    return read(zip(parts));
  };
  assert.deepEqual((await withStyle(0)).cells, [[46115]]);
  await assertRefused(withStyle(1), /format of cell A2, which may be a date, is missing/);
});
