import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Decimal } from 'decimal.js';
import fc from 'fast-check';
import { stringify } from 'lossless-json';
import {
  bigint,
  column,
  dateOnly,
  decimal,
  guid,
  integer,
  money,
  options,
  SEED,
  text,
  userLocal,
  zoneless,
} from './columns.testing.ts';
import { displayValue, sameValue, storedValue, wireValue } from './stored.ts';

const [yesNo, choice, multichoice] = (['boolean', 'choice', 'multichoice'] as const).map((type) =>
  column({ type, options: options({ 0: ['Off', 'Aus'], 1: 'On' }) }),
);

test("a record's properties come back in the form that a cell is read to", () => {
  for (const [target, json, value] of [
    [text, '', null],
    [text, undefined, null],
    [integer, null, null],
    [text, ' 007 ', ' 007 '],
    [integer, 0, 0],
    [choice, 0, 0],
    [yesNo, false, false],
    [yesNo, true, true],
    [decimal, 1e-7, '0.0000001'],
    [decimal, '12.5000000000', '12.5'],
    [decimal, '0E-10', '0'],
    [bigint, '9223372036854775807', '9223372036854775807'],
    [multichoice, '10,2', '2,10'],
    [dateOnly, '2026-01-31', '2026-01-31'],
    [dateOnly, '2026-01-31T00:00:00Z', '2026-01-31'],
    [userLocal, '2026-01-31T10:00:00.000+01:00', '2026-01-31T09:00:00Z'],
    [zoneless, '2026-01-31T09:00:00', '2026-01-31T09:00:00Z'],
    [guid, '3F2504E0-4F89-41D3-9A0C-0305E82C3301', '3f2504e0-4f89-41d3-9a0c-0305e82c3301'],
  ] as const) {
    assert.equal(storedValue(target, json), value);
  }
});

test('numbers go out unquoted, with every digit and no exponent', () => {
  const body = [
    wireValue(bigint, '9223372036854775807'),
    wireValue(decimal, '0.0000001'),
    wireValue(text, '12'),
    wireValue(multichoice, '1'),
    wireValue(decimal, null),
    wireValue(integer, 7),
  ];
  assert.equal(stringify(body), '[9223372036854775807,0.0000001,"12","1",null,7]');
  assert.equal(wireValue(decimal, '12.5'), 12.5);
});

test('any amount survives the way out and back', () => {
  fc.assert(
    fc.property(fc.bigInt(-(10n ** 21n), 10n ** 21n), (units) => {
      const value = new Decimal(`${units}e-10`).toFixed();
      assert.equal(storedValue(decimal, stringify(wireValue(decimal, value))), value);
    }),
    { seed: SEED, numRuns: 500 },
  );
});

test('values are the same when writing ours would change nothing', () => {
  assert.ok(sameValue(text, null, null));
  assert.ok(!sameValue(text, 'abc', 'ABC'));
  assert.ok(!sameValue(integer, 0, null));
  assert.ok(!sameValue(bigint, '9223372036854775807', '9223372036854775806'));
  assert.ok(sameValue(userLocal, '2026-01-31T09:00:00.900Z', '2026-01-31T09:00:00Z'));
  assert.ok(!sameValue(userLocal, '2026-01-31T09:00:01Z', '2026-01-31T09:00:00Z'));
  assert.ok(!sameValue(dateOnly, '2026-01-30', '2026-01-31'));
});

test("money is compared at its currency's decimals", () => {
  const price = money(4, { yen: 0, euro: 2 });
  assert.ok(sameValue(price, '99.5', '100', 'yen'));
  assert.ok(!sameValue(price, '99.5', '100', 'euro'));
  assert.ok(!sameValue(price, '99.5', '100'));
});

test('people see labels, numbers and dates', () => {
  for (const [target, value, shown] of [
    [choice, 0, 'Off'],
    [choice, 7, 7],
    [yesNo, true, 'On'],
    [multichoice, '0,1,7', 'Off; On; 7'],
    [decimal, '12.5', 12.5],
    [bigint, '9223372036854775807', '9223372036854775807'],
    [text, '007', '007'],
    [dateOnly, '2026-01-31', new Date('2026-01-31')],
    [dateOnly, '1753-01-01', '1753-01-01'],
    [zoneless, '2026-01-31T09:00:00Z', new Date('2026-01-31T09:00:00Z')],
    [userLocal, '2026-01-31T09:00:00Z', '2026-01-31 09:00:00 UTC'],
    [choice, null, null],
  ] as const) {
    assert.deepEqual(displayValue(target, value), shown);
  }
});
