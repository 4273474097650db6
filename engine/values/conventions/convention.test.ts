import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import type { Cell } from '../../source/cell.ts';
import {
  dateOnly,
  decimal,
  FAILS,
  integer,
  readings,
  refusal,
  SEED,
  values,
} from '../columns.testing.ts';
import { KINDS, type Kind } from '../kind.ts';
import { surveyConvention } from './convention.ts';

/** What a failed-rows file would keep about these cells. */
function proof(kind: Kind, cells: readonly Cell[]): unknown {
  const survey = surveyConvention(kind, {});
  cells.forEach((cell, at) => survey.see(cell, at + 2));
  const conclusion = survey.conclude();
  assert.ok(conclusion.kind === 'settled');
  return JSON.parse(JSON.stringify(conclusion.convention));
}

test('one cell anywhere in the column proves its decimal mark', () => {
  assert.deepEqual(values(decimal, ['1.000', '1,234', '2,5']), ['1000', '1.234', '2.5']);
  assert.deepEqual(values(decimal, ['1.000', '1,234', '2.5']), ['1', '1234', '2.5']);
  assert.deepEqual(values(decimal, ['1,234', '1,000,000']), ['1234', '1000000']);
  assert.deepEqual(values(decimal, ['1.000', '0.125'], { delimiter: ';' }), ['1', '0.125']);
});

test('a lone comma before three digits is refused, with the row and the setting', () => {
  assert.match(
    refusal(decimal, ['12', 2.5, '1,234', '5,678']),
    /^"1,234" in row 4 is ambiguous: it could be 1234 or 1\.234.*"locale".*en-US.*de-DE/,
  );
});

test('a lone dot is a decimal point, unless something suggests otherwise', () => {
  assert.deepEqual(readings(decimal, ['1.000', '2.125'], { delimiter: ',' }), [
    { kind: 'value', value: '1' },
    { kind: 'value', value: '2.125' },
  ]);
  assert.match(refusal(decimal, ['1.000'], { delimiter: ';' }), /1 or 1000/);
  assert.match(refusal(decimal, ['1.000', '1,500']), /"1,500" in row 3/);
  assert.match(refusal(decimal, ['1.250 €']), /1\.25 or 1250/);
  assert.match(refusal(integer, ['750', '12.500']), /12\.5 or 12500/);
});

test('one cell anywhere in the column proves the order of day and month', () => {
  assert.deepEqual(values(dateOnly, ['03/04/2026', '13/04/2026']), ['2026-04-03', '2026-04-13']);
  assert.deepEqual(values(dateOnly, ['3-4-2026', '4-13-2026 9:00']), ['2026-03-04', '2026-04-13']);
  assert.deepEqual(values(dateOnly, ['03.04.26', '13.04.2026']), ['2026-04-03', '2026-04-13']);
});

test('an unproved order is refused, with the row and both settings', () => {
  assert.match(
    refusal(dateOnly, ['2026-04-13', new Date(0), '13 April 2026', '03/04/2026']),
    /^"03\/04\/2026" in row 5 .*2026-04-03 or 2026-03-04.*"format".*"locale"/,
  );
});

test('a two-digit year must also be proved to come last', () => {
  assert.match(refusal(dateOnly, ['26/04/13', '26/04/14']), /2013-04-26 or 2026-04-13.*yy\/MM\/dd/);
  assert.deepEqual(values(dateOnly, ['26/04/13', '30/04/85']), ['2013-04-26', '1985-04-30']);
  assert.deepEqual(values(dateOnly, ['26/04/13', '85/04/30']), ['2026-04-13', '1985-04-30']);
});

test('a value that reads the same either way needs no proof', () => {
  assert.deepEqual(values(decimal, ['12', '1 000'], { delimiter: ';' }), ['12', '1000']);
  assert.deepEqual(values(dateOnly, ['05/05/2026']), ['2026-05-05']);
});

test('a column written both ways is refused only if a cell could mean two things', () => {
  assert.deepEqual(values(decimal, ['1.5', '2,5']), ['1.5', '2.5']);
  assert.match(refusal(decimal, ['1.5', '2,5', '1.000']), /row 4.*"1.5" in row 2, "2,5" in row 3/);
  assert.deepEqual(values(dateOnly, ['13/04/2026', '04/14/2026']), ['2026-04-13', '2026-04-14']);
  assert.match(refusal(dateOnly, ['03/04/2026', '13/04/2026', '04/14/2026']), /more than one way/);
});

test('junk proves nothing, and fails only its own row', () => {
  const junk = ['n/a', 'Room 5', '31/02/2026', '13/04/2026 99:00', '1,2,3', { error: '#N/A' }];
  const failed = junk.map(() => FAILS);
  assert.match(refusal(dateOnly, ['03/04/2026', ...junk]), /row 2/);
  assert.match(refusal(decimal, ['1,234', ...junk]), /row 2/);
  assert.deepEqual(values(dateOnly, ['04/13/2026', ...junk]), ['2026-04-13', ...failed]);
  assert.deepEqual(values(decimal, ['1,5', ...junk]), ['1.5', ...failed]);
});

test('format comes before locale, locale before an earlier proof, and that before the cells', () => {
  const proved = proof('dateonly', ['13/04/2026']);
  const cells = ['03/04/2026', '04/13/2026'];
  const [dayFirst, monthFirst] = [
    ['2026-04-03', FAILS],
    ['2026-03-04', '2026-04-13'],
  ];
  assert.deepEqual(values(dateOnly, cells, { proved }), dayFirst);
  assert.deepEqual(values(dateOnly, cells, { proved, locale: 'en-US' }), monthFirst);
  assert.deepEqual(values(dateOnly, cells, { locale: 'en-US', format: 'dd/MM/yyyy' }), dayFirst);
  assert.deepEqual(values(decimal, ['1.000'], { proved: proof('decimal', ['2,5']) }), ['1000']);
});

test('an earlier proof that is damaged, empty or about something else is ignored', () => {
  const useless = [null, 'dmy', [], { ways: 7 }, { ways: ['x'] }];
  for (const proved of [...useless, proof('decimal', ['2,5']), proof('dateonly', [])]) {
    assert.match(refusal(dateOnly, ['03/04/2026'], { proved }), /ambiguous/);
  }
});

test("an unknown locale is refused rather than replaced by the machine's", () => {
  assert.match(refusal(decimal, ['1'], { locale: 'xx-XX' }), /"xx-XX" is not known/);
  assert.match(refusal(dateOnly, [], { locale: 'not a tag' }), /not known/);
});

test('only numbers and dates can be ambiguous', () => {
  const ambiguous = KINDS.filter((kind) => {
    const survey = surveyConvention(kind, {});
    survey.see('1,234', 2);
    survey.see('03/04/2026', 3);
    return survey.conclude().kind === 'ambiguous';
  });
  assert.deepEqual(ambiguous, ['integer', 'decimal', 'money', 'double', 'datetime', 'dateonly']);
});

test('dates written in one order are read back equal or refused, and never misread', () => {
  const days = fc.integer({ min: -7000, max: 29000 }).map((day) => new Date(day * 86_400_000));
  const orders = ['dmY', 'mdY', 'DMY', 'MDY', 'YMD', 'DMy', 'MDy', 'yMD', 'mdy'];
  let refused = 0;
  fc.assert(
    fc.property(
      fc.array(days, { minLength: 1, maxLength: 6 }),
      fc.constantFrom(...orders),
      fc.constantFrom(...'/.-'),
      (dates, order, separator) => {
        const expected = dates.map((date) => date.toISOString().slice(0, 10));
        const cells = expected.map((iso) => {
          const [Y, M, D] = iso.split('-');
          const fields: Record<string, unknown> = { Y, M, D, y: Y.slice(2), m: +M, d: +D };
          return [...order].map((field) => fields[field]).join(separator);
        });
        const survey = surveyConvention('dateonly', {});
        cells.forEach((cell, at) => survey.see(cell, at));
        if (survey.conclude().kind === 'ambiguous') refused++;
        else assert.deepEqual(values(dateOnly, cells, { twoDigitYears: 1950 }), expected);
      },
    ),
    { seed: SEED, numRuns: 1000 },
  );
  assert.ok(refused > 0 && refused < 400, `${refused} of 1000 were refused`);
});
