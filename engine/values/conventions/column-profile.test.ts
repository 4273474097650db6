import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { Cell } from '../../source/cell.ts';
import { profileColumn } from './column-profile.ts';
import type { ConventionSettings } from './convention.ts';

function profile(cells: readonly Cell[], settings: ConventionSettings = {}) {
  const profiler = profileColumn(settings);
  cells.forEach((cell, at) => profiler.see(cell, at + 2));
  const { holds, description, ambiguous } = profiler.conclude();
  return [holds, description, ambiguous];
}

test('says what a column holds and how it is written', () => {
  const cases: [Cell[], string, string][] = [
    [[null, ' ', { error: '#N/A' }], 'nothing', 'empty; also 1 error'],
    [['1', 'NULL', '#NV', '="2"'], 'number', 'numbers; also 1 error, NULL'],
    [['4.47701E+11', 'a'], 'text', 'text; also 1 number in scientific form'],
    [[{ number: 7, format: '000', shown: '007' }], 'text', 'text'],
    [[{ number: 7, format: '"$"0', shown: '$7' }], 'number', 'numbers'],
    [['Contoso', 'Room 5', '12'], 'text', 'text'],
    [[1.5, '12', null], 'number', 'numbers'],
    [['1.000', '2,5'], 'number', 'numbers with a decimal comma'],
    [['1.000', '2.5', 'n/a'], 'number', 'numbers with a decimal point, and 1 other value'],
    [['1.5', '2,5'], 'number', 'numbers, written in more than one way'],
    [[new Date(0), '2026-01-31', '3 April 2026'], 'date', 'dates'],
    [['03.04.2026', '13.04.2026'], 'date', 'dates, day first'],
    [['4/13/2026 9:00 PM'], 'date', 'dates, month first'],
    [['Yes', 'n', true], 'boolean', 'yes or no'],
    [['{3F2504E0-4F89-41D3-9A0C-0305E82C3301}'], 'guid', 'GUIDs'],
  ];
  for (const [cells, holds, description] of cases) {
    assert.deepEqual(profile(cells), [holds, description, false]);
  }
});

test('codes that a number would shorten are text', () => {
  assert.equal(profile(['10115', '80331', '01067'])[0], 'text');
  assert.equal(profile(['+4930123456'])[0], 'text');
});

test('says when a load would refuse the column', () => {
  assert.deepEqual(profile(['1.000'], { delimiter: ';' }), [
    'number',
    'numbers, ambiguous decimal mark',
    true,
  ]);
  assert.deepEqual(profile(['03/04/2026']), [
    'date',
    'dates, ambiguous order of day and month',
    true,
  ]);
});
