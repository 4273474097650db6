import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cellText, replacementFor } from './cell-text.ts';

test('a number gives the digits that were typed', () => {
  assert.deepEqual(
    [0.1 + 0.2, 1.1 * 3, 1e21, 1.5e-7, -0, 4915112345678, 9007199254740991, 1 / 3].map(cellText),
    [
      '0.3',
      '3.3',
      '1000000000000000000000',
      '0.00000015',
      '0',
      '4915112345678',
      '9007199254740991',
      '0.333333333333333',
    ],
  );
});

test('a date gives what Excel shows, in ISO form', () => {
  const dates = [
    '2026-01-31T00:00',
    '2026-01-31T09:05',
    '2026-01-31T00:00:00.5',
    '1899-12-30T09:30',
  ];
  assert.deepEqual(
    dates.map((date) => cellText(new Date(`${date}Z`))),
    ['2026-01-31', '2026-01-31T09:05:00', '2026-01-31T00:00:00.500', '09:30:00'],
  );
});

test('the other cells give their text', () => {
  assert.deepEqual([null, ' a ', true, { error: '#N/A' }].map(cellText), [
    '',
    ' a ',
    'true',
    '#N/A',
  ]);
});

test('a value map matches exact text, then trimmed text, and only its own keys', () => {
  const map = { 'n/a': null, ' x': 1, x: 2, '': 'none', '#N/A': 0, '0.3': false };
  const cells = [' n/a ', ' x', 'x ', null, '  ', { error: '#N/A' }, 0.1 + 0.2, 'X', 'toString'];
  assert.deepEqual(
    cells.map((cell) => replacementFor(cell, map)),
    [null, 1, 2, 'none', 'none', 0, false, undefined, undefined],
  );
  assert.equal(replacementFor(5, undefined), undefined);
  const padded = { number: 7, format: '000', shown: '007' };
  for (const text of ['7', '007']) assert.equal(replacementFor(padded, { [text]: 'a' }), 'a');
  assert.equal(replacementFor('="007"', { '007': 'a' }), 'a');
});
