import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { createCellReader } from './cell-reader.ts';
import {
  assertAllFail,
  assertEach,
  bigint,
  column,
  dateOnly,
  decimal,
  FAILS,
  guid,
  integer,
  options,
  readings,
  refusal,
  remark,
  SEED,
  text,
  userLocal,
} from './columns.testing.ts';
import { kindFits, KINDS, naturalKind } from './kind.ts';

const ID = '3f2504e0-4f89-41d3-9a0c-0305e82c3301';
const lookup = column({ type: 'lookup', targets: [] });
const file = column({ type: 'unsupported', typeName: 'FileType' });
const [yesNo, choice, multichoice] = (['boolean', 'choice', 'multichoice'] as const).map((type) =>
  column({ type, options: options({ 0: 'Off', 1: 'On' }) }),
);
const columns = [
  text,
  integer,
  bigint,
  decimal,
  dateOnly,
  userLocal,
  yesNo,
  choice,
  multichoice,
  guid,
  lookup,
];

test('in every column, white space is blank and an error cell is a problem', () => {
  for (const target of columns) {
    assertEach(target, [
      [null, null],
      ['', null],
      [' \t\u00a0\n', null],
    ]);
    assert.match(remark(target, { error: '#DIV/0!' }), /Excel error/);
  }
});

test('text is kept as it is', () => {
  assertEach(text, [
    [' a\r\nb ', ' a\r\nb '],
    ['00123', '00123'],
    ['1,234', '1,234'],
    [0.1 + 0.2, '0.3'],
    [0, '0'],
    [false, 'false'],
    [123456789012345, '123456789012345'],
    [new Date('2026-01-31'), '2026-01-31'],
  ]);
});

test('text must fit the column', () => {
  assertEach(text, [
    ['x'.repeat(40), 'x'.repeat(40)],
    ['😀'.repeat(21), FAILS],
  ]);
  const [reading] = readings(text, ['x'.repeat(41)]);
  assert.ok(reading.kind === 'problem' && reading.understood);
  assert.match(reading.cause, /40 characters/);
});

test('a number cell longer than Excel keeps does not pass for exact text', () => {
  assertEach(text, [
    [4111111111111110, FAILS],
    [2 ** 63, FAILS],
  ]);
  assert.match(remark(text, 4111111111111110), /may have become zeros/);
  assert.equal(remark(text, 4111111111111111), '');
});

test('reads a GUID however it is dressed', () => {
  for (const [target, kind] of [
    [guid, 'uniqueidentifier'],
    [guid, 'string'],
    [lookup, 'lookup'],
    [text, 'uniqueidentifier'],
  ] as const) {
    const forms = [ID, ` {${ID.toUpperCase()}} `, `{ ${ID} }`, ID.replaceAll('-', '')];
    assertEach(
      target,
      forms.map((form) => [form, ID]),
      { kind },
    );
    assertAllFail(target, [`{${ID}`, ID.slice(1), `${ID})/x`, ID.replace('3', 'g'), 7], { kind });
    assert.match(remark(target, 'Contoso', { kind }), /^is not a valid GUID/);
  }
});

test('a text kind on a date column reads dates, and does not guess their order', () => {
  assertEach(dateOnly, [['2026-01-31', '2026-01-31']], { kind: 'string' });
  assert.match(refusal(dateOnly, ['03/04/2026'], { kind: 'string' }), /ambiguous/);
});

test('each column has a natural kind', () => {
  assert.deepEqual([...columns, file].map(naturalKind), [
    'string',
    'integer',
    'integer',
    'decimal',
    'dateonly',
    'datetime',
    'boolean',
    'choice',
    'multichoice',
    'uniqueidentifier',
    'lookup',
    undefined,
  ]);
});

test('a kind fits wherever Dataverse would take what it gives', () => {
  assert.deepEqual(
    [...columns, file].map((target) => KINDS.filter((kind) => kindFits(kind, target)).join(' ')),
    [
      'string memo dateonly uniqueidentifier',
      'integer decimal money double choice status state',
      'integer decimal money double choice status state',
      'integer decimal money double',
      'string memo datetime dateonly',
      'string memo datetime dateonly',
      'boolean',
      'integer choice status state',
      'string memo choice multichoice',
      'string memo uniqueidentifier',
      'lookup',
      '',
    ],
  );
});

test("any cell ends in a problem or in a value of the column's form", () => {
  const forms: Record<string, RegExp> = {
    string: /^[^]{1,40}$/,
    integer: /^-?\d+$/,
    bigint: /^(0|-?[1-9]\d*)$/,
    decimal: /^-?(0|[1-9]\d*)(\.\d{0,9}[1-9])?$/,
    datetime: /^\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d{3})?Z)?$/,
    boolean: /^(true|false)$/,
    choice: /^[01]$/,
    multichoice: /^(0|1|0,1)$/,
  };
  const pieces = [...'0159.,-/: ()$eTZ+;', '12', '31', '000', '2026', 'Apr', 'PM', 'On', '\u00a0'];
  const cells = fc.oneof(
    {
      weight: 5,
      arbitrary: fc.array(fc.constantFrom(...pieces), { maxLength: 9 }).map((all) => all.join('')),
    },
    fc.string({ unit: 'binary' }),
    fc.double(),
    fc.date(),
    fc.boolean(),
  );
  const sample = fc.sample(cells, { seed: SEED, numRuns: 2000 });
  for (const target of columns) {
    for (const kind of KINDS.filter((candidate) => kindFits(candidate, target))) {
      const read = createCellReader({
        kind,
        column: target,
        timeZone: 'Europe/Berlin',
        convention: {},
      });
      for (const cell of sample) {
        const reading = read(cell);
        if (reading.kind === 'problem') assert.match(reading.cause, /^[a-z].+\. [A-Z].+\.$/);
        if (reading.kind === 'value')
          assert.match(String(reading.value), forms[target.type] ?? /^[\da-f-]{36}$/);
      }
    }
  }
});
