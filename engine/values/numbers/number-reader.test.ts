import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Decimal } from 'decimal.js';
import fc from 'fast-check';
import {
  assertAllFail,
  assertEach,
  bigint,
  decimal,
  FAILS,
  integer,
  money,
  readings,
  remark,
  SEED,
  values,
} from '../columns.testing.ts';

test('reads decimal marks and grouping', () => {
  assertEach(decimal, [
    ['12', '12'],
    ['007', '7'],
    ['-0', '0'],
    ['+5', '5'],
    ['.5', '0.5'],
    [',5', '0.5'],
    ['5.', '5'],
    ['1.50', '1.5'],
    ['1,5', '1.5'],
    ['0,125', '0.125'],
    ['1234,567', '1234.567'],
    ['1,234.56', '1234.56'],
    ['1.234,56', '1234.56'],
    ['1,234,567', '1234567'],
    ['1.234.567', '1234567'],
    ['1 234,567', '1234.567'],
    ['1\u00a0234,5', '1234.5'],
    ['1\u202f234\u202f567.5', '1234567.5'],
    ["1'234.50", '1234.5'],
    ['1’234’567', '1234567'],
    ['12,34,567.89', '1234567.89'],
    ['  42\t', '42'],
    ['１２３', '123'],
    ['1e3', '1000'],
    ['1.5E-7', '0.00000015'],
    ['1,234E+02', '123.4'],
  ]);
});

test('reads currency signs and every way to write a negative', () => {
  assertEach(money(2), [
    ['$1,234.50', '1234.5'],
    ['1.234,50 €', '1234.5'],
    ['£ 5', '5'],
    ['R$ 9,90', '9.9'],
    ['US$5', '5'],
    ["CHF 1'200.50", '1200.5'],
    ['12.50 USD', '12.5'],
    ['12EUR', '12'],
    ['$5 USD', '5'],
    ['99 zł', '99'],
    ['kr. 12,50', '12.5'],
    ['Rs.500', '500'],
    ['$.50', '0.5'],
    ['₹1,23,456', '123456'],
    ['(1,234.50)', '-1234.5'],
    ['($5.00)', '-5'],
    ['$ (5.00)', '-5'],
    ['-$5', '-5'],
    ['$-5', '-5'],
    ['1.234,50-', '-1234.5'],
    ['5,00- €', '-5'],
    ['\u22125', '-5'],
    ['\u200e-5', '-5'],
  ]);
});

test('a dash in place of the cents is not a minus', () => {
  assertEach(money(2), [
    ['1.200,-', '1200'],
    ['Fr. 12.–', '12'],
    ['-12,--', '-12'],
  ]);
});

test('fails what only looks like a number', () => {
  assertAllFail(decimal, [
    '0x10',
    '0b1',
    'Infinity',
    'NaN',
    'n/a',
    'Room 5',
    '5 kg',
    '-',
    '$',
    '.',
    '1_000',
    '1,23,4',
    '12,34.5',
    '1.2.3',
    '1,234.567,8',
    '12 34',
    '1 234,567.8',
    '31.12.2026',
    '1/2',
    '1-2',
    '(-5)',
    '(5',
    '--5',
    '-5-',
    '5²',
    '½',
    '5M€',
    '5 T€',
    '$5k',
    '50¢',
    '100 CR',
    '#5',
    '1e',
    '1e9999',
    true,
    new Date(0),
    NaN,
    Infinity,
  ]);
  assert.match(remark(decimal, '15%'), /percentage/);
});

test('a value that contradicts the locale fails its row', () => {
  const cells = ['1.234', '1,234', '1.5', '1,5', 1.5];
  const under = (locale: string) => values(decimal, cells, { locale });
  assert.deepEqual(under('de-DE'), ['1234', '1.234', FAILS, '1.5', '1.5']);
  assert.deepEqual(under('en-US'), ['1.234', '1234', '1.5', FAILS, '1.5']);
  assert.deepEqual(under('fr-FR'), [FAILS, '1.234', FAILS, '1.5', '1.5']);
  assert.deepEqual(under('de-CH'), ['1.234', FAILS, '1.5', FAILS, '1.5']);
  assert.match(remark(decimal, '1.5', { locale: 'de-DE' }), /locale "de-DE"/);
});

test('rounds half away from zero, on the digits and not on their binary form', () => {
  assertEach(money(2), [
    [1.005, '1.01'],
    ['-1.0050', '-1.01'],
    [2.675, '2.68'],
    ['0.995', '1'],
    ['999.9951', '1000'],
    ['-0.004', '0'],
    ['0.005', '0.01'],
    [1.1 * 1.15, '1.27'],
    [1e-7, '0'],
  ]);
  assertEach(decimal, [
    [0.1 + 0.2, '0.3'],
    [1234567.1 + 0.2, '1234567.3'],
    [1e-7, '0.0000001'],
  ]);
  assertEach(money(2, { dinar: 3 }), [['1.2345', '1.235']]);
});

test('keeps every digit of a large number, and knows the range to the last digit', () => {
  assertEach(bigint, [
    ['9223372036854775807', '9223372036854775807'],
    ['9223372036854775808', FAILS],
    ['-9,223,372,036,854,775,808', '-9223372036854775808'],
    ['-9223372036854775809', FAILS],
    [9007199254740991, '9007199254740991'],
  ]);
  assertEach(money(4), [
    ['922337203685476.1234', '922337203685476.1234'],
    ['922337203685477.0001', FAILS],
    ['922337203685477.00004', '922337203685477'],
    [12345678901234.56, '12345678901234.56'],
  ]);
  const [tooLarge] = readings(integer, ['2147483648']);
  assert.ok(tooLarge?.kind === 'problem' && tooLarge.understood);
  assert.match(tooLarge.cause, /-2147483648 to 2147483647/);
});

test('says when a number has lost digits before it arrived', () => {
  assertEach(bigint, [
    [2 ** 53 + 2, FAILS],
    [1234567890123450000, '1234567890123450000'],
  ]);
  assert.match(remark(bigint, 1234567890123450000), /15 digits/);
  assert.match(remark(bigint, '1.23457E+12'), /exponent/);
  assert.match(remark(integer, 2 ** 60), /range/);
});

test('cuts a fraction off a whole number only when asked to', () => {
  const cases = [
    [3.7, 3],
    ['-3,7', -3],
    [-0.5, 0],
  ] as const;
  assertEach(integer, cases, { rounding: 'truncate' });
  assertEach(integer, [
    ...cases.map(([cell]) => [cell, FAILS] as const),
    ['4.0', 4],
    [0.57 * 100, 57],
  ]);
  assert.match(remark(integer, 3.7, { kind: 'decimal' }), /not a whole number/);
  assertEach(decimal, [[3.7, FAILS]], { kind: 'integer' });
});

const tenThousandths = fc.bigInt(-(10n ** 18n), 10n ** 18n);
const amount = (units: bigint) => new Decimal(`${units}e-4`).toFixed();

test('an amount that Intl writes for a locale reads back equal under that locale', () => {
  const locales = 'en-US en-IN de-DE de-CH de-AT fr-FR fr-CH nl-NL sv-SE pl-PL pt-BR es-ES ja-JP';
  const styles: Intl.NumberFormatOptions[] = [
    {},
    { useGrouping: false },
    { style: 'currency', currency: 'EUR' },
    { style: 'currency', currency: 'USD', currencySign: 'accounting' },
    { style: 'currency', currency: 'CHF', currencyDisplay: 'code' },
  ];
  fc.assert(
    fc.property(
      fc.constantFrom(...locales.split(' ')),
      fc.constantFrom(...styles),
      fc.array(tenThousandths, { maxLength: 8 }),
      (locale, style, units) => {
        const format = new Intl.NumberFormat(locale, { ...style, maximumFractionDigits: 4 });
        const amounts = units.map(amount);
        const cells = amounts.map((digits) => format.format(digits as `${number}`));
        assert.deepEqual(values(money(4), cells, { locale }), amounts);
        // With no locale, one cell with two decimals is proof enough.
        assert.deepEqual(values(money(4), [...cells, format.format(0.25)]), [...amounts, '0.25']);
      },
    ),
    { seed: SEED, numRuns: 100 },
  );
});

test('rounding agrees with a decimal library', () => {
  fc.assert(
    fc.property(tenThousandths, fc.integer({ min: 0, max: 4 }), (units, places) => {
      const expected = new Decimal(amount(units)).toDecimalPlaces(places, Decimal.ROUND_HALF_UP);
      assert.deepEqual(values(money(places), [amount(units)]), [expected.toFixed()]);
    }),
    { seed: SEED, numRuns: 500 },
  );
});
