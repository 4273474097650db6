import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  assertAllFail,
  assertEach,
  column,
  FAILS,
  integer,
  options,
  remark,
} from '../columns.testing.ts';

const choice = (labels: Parameters<typeof options>[0]) =>
  column({ type: 'choice', options: options(labels) });
const yesNo = (no: string | string[], yes: string | string[]) =>
  column({ type: 'boolean', options: options({ 0: no, 1: yes }) });

const industry = choice({
  1: ['Retail', 'Großhandel'],
  2: ['Café', 'İçecek'],
  100000001: "Children's Services",
});

test('reads a label in any language, case, spacing and Unicode form', () => {
  assertEach(industry, [
    ['Retail', 1],
    [' RETAIL ', 1],
    ['GROSSHANDEL', 1],
    ['cafe\u0301', 2],
    ['içecek', 2],
    ['children’s\u00a0 services', 100000001],
  ]);
});

test("reads an option's number, and no other", () => {
  assertEach(industry, [
    [2, 2],
    [' 2 ', 2],
    ['2.0', 2],
    ['100,000,001', 100000001],
  ]);
  assertAllFail(industry, [3, 1.5, '1.000', '0x1', 'Cafe', 'toString', '__proto__', true]);
  assert.match(remark(industry, 'Farming'), /not a choice.*"Retail", "Café".*optionMap/);
});

test('an optionMap replaces the labels', () => {
  const optionMap = { Shop: 1, shop: 2, 'Day care': 100000001, 1: 2, Gone: 9 };
  assertEach(
    industry,
    [
      ['Shop', 1],
      ['shop', 2],
      ['SHOP', FAILS],
      ['DAY  CARE', 100000001],
      [1, 2],
      [2, 2],
      ['Retail', FAILS],
    ],
    { optionMap },
  );
  assert.match(remark(industry, 'Gone', { optionMap }), /Fix "optionMap"/);
  assertEach(industry, [['Retail', 1]], { optionMap: {} });
});

test('does not guess between two options, until an optionMap settles it', () => {
  const twins = choice({ 1: ['Gift', 'Geschenk'], 2: ['Poison', 'Gift'] });
  assert.match(remark(twins, 'Gift'), /more than one choice/);
  assertEach(twins, [['Gift', 2]], { optionMap: { Gift: 2 } });

  const stars = choice({ 0: '1', 1: '2', 3: '3' });
  assert.match(remark(stars, 1), /label of one choice and the number of another/);
  assertEach(stars, [
    [2, 1],
    [3, 3],
    [0, 0],
  ]);
  assertEach(stars, [[1, 0]], { optionMap: { 1: 0 } });
  assertEach(stars, [[1, 1]], { kind: 'integer' });
});

test('a state is also known by its invariant name', () => {
  const state = column({
    type: 'state',
    options: [{ value: 1, labels: ['Inaktiv'], invariantName: 'Inactive' }],
  });
  assertEach(state, [
    ['inaktiv', 1],
    ['Inactive', 1],
    [1, 1],
  ]);
});

test("choices and whole numbers work on each other's columns", () => {
  assertEach(
    industry,
    [
      [2, 2],
      [2.7, FAILS],
      ['Retail', 1],
      [3, FAILS],
    ],
    { kind: 'integer' },
  );
  assertEach(industry, [[2.7, 2]], { kind: 'integer', rounding: 'truncate' });
  assertEach(
    integer,
    [
      ['High', 3],
      ['7', 7],
      ['Low', FAILS],
      ['3000000000', FAILS],
    ],
    { kind: 'choice', optionMap: { High: 3 } },
  );
});

test("yes/no takes the usual words, the column's labels and an optionMap", () => {
  const allow = yesNo(['Allow', 'Zulassen'], 'Do Not Allow');
  for (const cell of [true, 1, '1', 'TRUE', ' Yes ', 'y', 'do not allow'])
    assertEach(allow, [[cell, true]]);
  for (const cell of [false, 0, '0', 'False', 'NO', 'n', 'Allow', 'zulassen'])
    assertEach(allow, [[cell, false]]);
  assertAllFail(allow, [2, -1, 'x', 'maybe']);
  assert.match(remark(allow, 'x'), /"yes", "no", "Allow", "Do Not Allow"/);
  assertEach(
    allow,
    [
      ['X', true],
      ['Yes', false],
      ['Allow', false],
      ['?', FAILS],
    ],
    { optionMap: { x: 1, Yes: 0, '?': 2 } },
  );
});

test('a yes/no label that contradicts the word is not guessed', () => {
  assert.match(remark(yesNo('Yes', 'No'), 'Yes'), /could mean yes or no/);
  assertEach(yesNo('Yes', 'No'), [[true, true]]);
});
