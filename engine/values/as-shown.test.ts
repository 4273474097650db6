import assert from 'node:assert/strict';
import { test } from 'node:test';
import { open } from '../source/source.testing.ts';
import { workbookParts, zip } from '../source/workbook/workbook.testing.ts';
import {
  assertAllFail,
  assertEach,
  column,
  dateOnly,
  decimal,
  FAILS,
  integer,
  options,
  refusal,
  remark,
  text,
  values,
} from './columns.testing.ts';
import { cleanKey } from './invisible.ts';
import { unitOf } from './numbers/units.ts';

/** The cells that a sheet's reader gives for these `c` elements, one to a row. */
async function cellsIn(cells, formats = [], workbookXml = '') {
  const header = '<row><c t="inlineStr"><is><t>A</t></is></c><c><v>1</v></c></row>';
  const rows = header + cells.map((cell) => `<row>${cell}<c><v>1</v></c></row>`).join('');
  const parts = workbookParts({ sheets: [{ rows }], formats });
  parts['xl/workbook.xml'] = parts['xl/workbook.xml'].replace('</sheets>', `$&${workbookXml}`);
  const source = await (await open(zip(parts))).open({ headerRow: 1 });
  const read = [];
  for await (const block of source.rows()) read.push(...block.map((row) => row.cells[0]));
  return read;
}

const numbersIn = (pairs) =>
  cellsIn(
    pairs.map(([number], at) => `<c s="${at + 1}"><v>${number}</v></c>`),
    pairs.map(([, format]) => format),
  );
const same = (...cells) => cells.map((cell) => [cell, cell]);

test('a number is text as shown, unless its format is plain or would drop digits', async () => {
  const cases = [
    [123, '000000', '000123'],
    [0, '000', '000'],
    [20351234, '00000\\-0000', '02035-1234'],
    [2065550100, '[<=9999999]###\\-####;\\(###\\)\\ ###\\-####', '(206) 555-0100'],
    [612345678, '0#" "##" "##" "##" "##', '06 12 34 56 78'],
    [123456, '000"."000', '123.456'],
    [42, '"INV-"0', 'INV-42'],
    [3.25, 'General" kg"', '3.25 kg'],
    [1234.5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\)', '$1,234.50'],
    [0.15, 9, '15%'],
    [0.075, 10, '7.50%'],
    [1.5, '[h]:mm', '36:00'],
    [0.25, '[hh]:mm', '06:00'],
    [100.5, 46, '2412:00:00'],
    [0.1, '[mm]:ss', '144:00'],
    [-1.5, '[h]:mm', '-36:00'],
    [1.5 + 30 / 86400, '[h]:mm', '36:00:30'],
    [0.155, 9, '0.155'],
    [1.5, '000', '1.5'],
    [1000, '0,"K"', '1000'],
    [-5, '000;000', '-5'],
    [1, '"Yes";;"No"', '1'],
    [5, ';;;', '5'],
    [123456789012, '"A"General', '123456789012'],
    [1234567, '#,##0', '1234567'],
    [1234.5, '#,##0.00_);[Red]\\(#,##0.00\\)', '1234.5'],
    [7, '0.00', '7'],
    [1200, '0.00E+00', '1200'],
    [1.5, '# ?/?', '1.5'],
    [3, '0 kg', '3'],
    [12, '@', '12'],
  ];
  const cells = await numbersIn(cases);
  assert.deepEqual(
    values(text, cells).map((value, at) => [...cases[at].slice(0, 2), value]),
    cases,
  );
  assert.deepEqual(values(text, JSON.parse(JSON.stringify(cells))), values(text, cells));
  assert.deepEqual(values(text, cells.slice(0, 1), { readAsStored: true }), ['123']);
  assert.deepEqual(values(integer, cells.slice(0, 2)), [123, 0]);
});

test('a choice is found by what its cell shows, and else by its number', async () => {
  const rate = column({ type: 'choice', options: options({ 1: '25%', 2: '100%', 3: 'Other' }) });
  const cells = await numbersIn([
    [1, 9],
    [3, '"No. "0'],
  ]);
  assert.deepEqual(values(rate, cells), [2, 3]);
});

test('a duration is no date', async () => {
  assertAllFail(dateOnly, await numbersIn([[100.5, '[h]:mm']]));
});

test('a formula with no result fails, and one whose result is empty or 0 does not', async () => {
  const missing = await cellsIn([
    '<c><f>1+1</f></c>',
    '<c><f>1+1</f><v></v></c>',
    '<c><f>1+1</f><v /></c>',
    '<c t="str"><f>"a"</f></c>',
    '<c><f t="shared" si="0"/></c>',
  ]);
  for (const cell of missing) assert.match(remark(integer, cell), /no saved result/);
  const saved = ['<c t="str"><f>""</f><v></v></c>', '<c t="str"><f>""</f><v/></c>'];
  const zero = ['<c><f>1-1</f><v>0</v></c>', '<c><v>0</v></c>', '<c><f>1+1</f><v>2</v></c>'];
  assert.deepEqual(values(integer, await cellsIn([...saved, ...zero])), [null, null, 0, 0, 2]);
  const leftToExcel = await cellsIn(zero, [], '<calcPr fullCalcOnLoad="1"/>');
  assert.deepEqual(values(integer, leftToExcel), [FAILS, 0, 2]);
});

test('an array formula with no result fails each cell that it covers', async () => {
  const array = (result) => [
    `<c r="A2"><f t="array" ref="A2:A3">B2:B3</f>${result}</c>`,
    '<c/>',
    '<c/>',
  ];
  assert.deepEqual(values(integer, await cellsIn(array(''))), [FAILS, FAILS, null]);
  assert.deepEqual(values(integer, await cellsIn(array('<v>1</v>'))), [1, null, null]);
});

test("an amount's format names its currency", async () => {
  const formats = {
    '[$R-1C09] #,##0.00': 'R',
    '"R"\\ #,##0': 'R',
    '#,##0\\ "р."': 'руб',
    '0.00 "Euro"': '€',
    '[$KSh-441]0': 'KSh',
    '[$-409]000': undefined,
    '"R"000': undefined,
    '0.00 "kg"': undefined,
  };
  const cells = await numbersIn(Object.keys(formats).map((format) => [5, format]));
  assert.deepEqual(
    cells.map((cell) => unitOf(cell).currency),
    Object.values(formats),
  );
});

test("an error's text fails in any language, and a code does not", () => {
  const errors =
    '#N/A #NV #N/D #N/B #SAKNAS! #Н/Д #WERT! #¡VALOR! #¿NOMBRE? #VALEUR! #RIF! #DIV/0! #DEEL/0! #ССЫЛКА! #NAME? #SPILL! #HIÁNYZIK #YOK Err:502 ########';
  for (const cell of [
    ...errors.split(' '),
    ' #REF! ',
    '#Error',
    '#Num!',
    '#Deleted',
    '#N/A N/A',
    '#N/A Invalid Security',
  ]) {
    for (const target of [text, decimal]) assert.match(remark(target, cell), /Excel error/, cell);
  }
  assertEach(text, same('#12', '#1!', '#SALE!', '#FF00AA', 'N/A', '#N/A yet', '#Ärger', '##', '#'));
  assertEach(text, same('#N/A', '1.5E+10'), { damagedCells: 'load' });
  assertEach(text, same('#N/A'), { literals: ['#N/A'] });
});

test('a number cut to scientific form fails as text, and is still a number', () => {
  assertAllFail(text, ['4.47701E+11', '4,47701E+11', '1E+12', '1.20E+04', '4.477012e+11']);
  assertEach(text, same('12E3', '1E5', '2E-05', 'E+11', '12E+34', '1.5E+10 m'));
  assertEach(decimal, [['1.5E+03', '1500']]);
});

test('a number cell that has lost digits fails as text, whatever its format', async () => {
  const [card] = await numbersIn([[4111111111111110, '0000\\ 0000\\ 0000\\ 0000']]);
  assertAllFail(text, [1234567890123450, card]);
  assertEach(text, [[123456789012340, '123456789012340'], ...same('1234567890123450')]);
});

test('text that a formula only wraps is that text', () => {
  assertEach(text, [
    ['="02035"', '02035'],
    ['="5"" disk"', '5" disk'],
    ['=""', null],
    ...same('=1+1', '="a"&"b"', '="open', 'a="b"'),
  ]);
  assert.deepEqual(values(decimal, ['="1.000"', '="2,5"']), ['1000', '2.5']);
});

test('a fraction or a percentage in a whole-number column fails until a setting says how', async () => {
  const percentages = await numbersIn([
    [0.15, 9],
    [1, 9],
    [0.07, '0.0%'],
  ]);
  const [fifteen] = percentages;
  assert.match(remark(integer, 3.7), /not a whole number.*"rounding"/);
  for (const cell of [...percentages, '15%']) {
    assert.match(remark(integer, cell, { rounding: 'nearest' }), /percentage.*"percent"/);
  }
  const cells = [3.7, '-2.5', '4.0', 0.1 + 0.2 + 0.7];
  assert.deepEqual(values(integer, cells, { rounding: 'truncate' }), [3, -2, 4, 1]);
  assert.deepEqual(values(integer, cells, { rounding: 'nearest' }), [4, -3, 4, 1]);
  assert.deepEqual(values(integer, cells), [FAILS, FAILS, 4, 1]);
  assert.deepEqual(values(integer, [3.7], { rounding: 'nearest', isMatched: true }), [FAILS]);

  const mixed = [...percentages, '80 %', 0.5];
  assert.deepEqual(values(integer, mixed, { percent: 'points' }), [15, 100, 7, 80, FAILS]);
  assert.deepEqual(values(decimal, mixed, { percent: 'fraction' }), [
    '0.15',
    '1',
    '0.07',
    '0.8',
    '0.5',
  ]);
  assert.deepEqual(values(decimal, [fifteen, '15%']), ['0.15', FAILS]);
  assert.deepEqual(values(decimal, ['12,5%', '1.000'], { percent: 'points' }), ['12.5', '1000']);
});

test('1.000 is refused where it may well be a thousand', () => {
  for (const [target, cells, settings] of [
    [integer, ['1.000']],
    [integer, ['1.000'], { kind: 'decimal' }],
    [decimal, ['1.000', '750']],
    [decimal, ['12.500', 750]],
  ]) {
    assert.match(refusal(target, cells, settings), /ambiguous.*"locale"/);
  }
  assert.deepEqual(values(decimal, ['1.000', '2.500']), ['1', '2.5']);
  assert.deepEqual(values(decimal, ['1.000', '750', '0.25']), ['1', '750', '0.25']);
  assert.deepEqual(values(integer, ['1.000', '750'], { locale: 'de-DE' }), [1000, 750]);
});

test('a two-digit year fails where it would lie too far ahead', () => {
  const read = (cells, more = {}) =>
    values(dateOnly, cells, { locale: 'en-US', now: Date.UTC(2026, 5, 15), ...more });
  assert.deepEqual(read(['6/15/36', '6/16/36', '1/1/05']), ['2036-06-15', FAILS, '2005-01-01']);
  for (const old of ['1/15/88', '1/15/1988', '15 Jan 88', new Date('1988-01-15')]) {
    assert.deepEqual(read(['6/15/26', '6/16/26', old]), ['2026-06-15', FAILS, '1988-01-15']);
  }
  assert.deepEqual(read(['6/16/27', '1/1/1900', '1/1/2060']), [
    '2027-06-16',
    '1900-01-01',
    '2060-01-01',
  ]);
  assert.deepEqual(read(['300101', '880115'], { format: 'yyMMdd' }), [FAILS, '1988-01-15']);
  assert.deepEqual(read(['12/25/45', '1/1/29', '1/1/30'], { twoDigitYears: 1930 }), [
    '1945-12-25',
    '2029-01-01',
    '1930-01-01',
  ]);
  assert.deepEqual(read(['2/29/00', '1/1/55'], { twoDigitYears: 1900 }), [FAILS, '1955-01-01']);
  assert.deepEqual(read(['1/1/55'], { twoDigitYears: 2000 }), ['2055-01-01']);
  assert.equal(remark(dateOnly, '1/15/88', { locale: 'en-US' }), '');
});

test('a key loses its invisible marks, but no joiner that its language needs', () => {
  for (const [written, clean] of [
    ['\ufeffa\u200b\u2060b\u00ad\u200e', 'ab'],
    ['\u202aa\u200db\u200cc\u202c', 'abc'],
    ['\u00a0a\u2009b\u3000c\u202f', 'a b c'],
    ['می\u200c', 'می'],
    ...same('می\u200cروم', 'क्\u200dष', 'ශ්\u200dරී', 'അവന്\u200d', '👩\u200d💻', ' a  b '),
  ]) {
    assert.equal(cleanKey(written), clean);
  }
});
