import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  assertAllFail,
  assertEach,
  dateOnly,
  FAILS,
  remark,
  userLocal,
} from '../columns.testing.ts';
import { checkFormat } from './date-format.ts';

function assertFormats(cases: readonly [string, string, string][], timeZone = 'UTC') {
  for (const [format, cell, instant] of cases) {
    assert.equal(checkFormat(format), undefined, format);
    assertEach(userLocal, [[cell, instant]], { format, timeZone });
  }
}

test('reads each token', () => {
  assertFormats([
    ['dd/MM/yyyy', '03/04/2026', '2026-04-03T00:00:00Z'],
    ['DD/MM/YYYY', ' 03/04/2026 ', '2026-04-03T00:00:00Z'],
    ['d.M.yyyy H:m:s', '3.4.2026 9:5:7', '2026-04-03T09:05:07Z'],
    ['yyyyMMddHHmmss', '20260403210507', '2026-04-03T21:05:07Z'],
    ['yy/MM/dd', '26/04/03', '2026-04-03T00:00:00Z'],
    ['dd-MMM-yyyy', '03-APR-2026', '2026-04-03T00:00:00Z'],
    ['ddMMMyyyy', '03Apr2026', '2026-04-03T00:00:00Z'],
    ['dddd, MMMM d, yyyy', 'Friday, April 3, 2026', '2026-04-03T00:00:00Z'],
    ['M/d/yyyy h:mm tt', '4/3/2026 12:05 am', '2026-04-03T00:05:00Z'],
    ['M/d/yyyy hh:mma', '4/3/2026 09:05PM', '2026-04-03T21:05:00Z'],
    ['M/d/yyyy h:mm AM/PM', '4/3/2026 9:05 PM', '2026-04-03T21:05:00Z'],
    ['dd/MM/yyyy hh:mm', '03/04/2026 12:05', '2026-04-03T12:05:00Z'],
    ['dd/MM/yyyy HH:mm:ss.fff zzz', '03/04/2026 09:05:07.25 +02:00', '2026-04-03T07:05:07Z'],
    ["dd/MM/yyyy'T'HH:mm:ss.SSSXXX", '03/04/2026T09:05:07.250-01:00', '2026-04-03T10:05:07Z'],
    ['MM/yyyy', '04/2026', '2026-04-01T00:00:00Z'],
  ]);
  assertEach(dateOnly, [['3 févr. 2026', '2026-02-03']], { format: 'd MMM yyyy', locale: 'fr-FR' });
});

test('words in a pattern stay literal, though they hold the letters of tokens', () => {
  assertFormats([
    ['dd/MM/yyyy at HH:mm', '03/04/2026 at 09:05', '2026-04-03T09:05:00Z'],
    ['dd.MM.yyyy HH:mm Uhr', '03.04.2026 09:05 Uhr', '2026-04-03T09:05:00Z'],
    ['dd/MM/yyyy HHhmm', '03/04/2026 09h05', '2026-04-03T09:05:00Z'],
    ["d 'de' M 'de' yyyy", '3 de 4 de 2026', '2026-04-03T00:00:00Z'],
    ['yyyy年M月d日', '2026年4月3日', '2026-04-03T00:00:00Z'],
    ['(dd+MM+yyyy)', '(03+04+2026)', '2026-04-03T00:00:00Z'],
  ]);
});

test('a pattern that ends in Z or UTC is not moved by the time zone', () => {
  assertFormats(
    [
      ['yyyy-MM-ddTHH:mm:ssZ', '2026-04-03T09:05:07Z', '2026-04-03T09:05:07Z'],
      ["dd/MM/yyyy HH:mm'Z'", '03/04/2026 09:05Z', '2026-04-03T09:05:00Z'],
      ['dd/MM/yyyy HH:mm UTC', '03/04/2026 09:05 UTC', '2026-04-03T09:05:00Z'],
      ['dd/MM/yyyy HH:mm', '03/04/2026 09:05', '2026-04-03T07:05:00Z'],
    ],
    'Europe/Berlin',
  );
});

test('the whole cell must match, and name a day that exists', () => {
  const format = 'dd/MM/yyyy';
  assertAllFail(
    dateOnly,
    ['3/4/2026', '03/04/2026 09:00', '03.04.2026', '30/02/2026', '04/13/2026', 46053],
    { format },
  );
  assert.match(remark(dateOnly, '3 April', { format }), /does not match the format "dd\/MM\/yyyy"/);
});

test('ISO dates and date cells work beside a format', () => {
  assertEach(
    dateOnly,
    [
      ['2026-04-03', '2026-04-03'],
      [new Date('2026-04-03'), '2026-04-03'],
    ],
    { format: 'MM/dd/yyyy' },
  );
  // Here ISO would be a second reading of the same shape.
  assertEach(
    dateOnly,
    [
      ['2026-04-03', '2026-03-04'],
      ['2026-04-13', FAILS],
    ],
    { format: 'yyyy-dd-MM' },
  );
});

test('a format of digits reads a number cell, but never a serial date', () => {
  assertEach(
    dateOnly,
    [
      [20260131, '2026-01-31'],
      [46053, FAILS],
      [20260131.5, FAILS],
    ],
    { format: 'yyyyMMdd' },
  );
  assertEach(dateOnly, [[1022026, '2026-02-01']], { format: 'ddMMyyyy' });
  assertAllFail(dateOnly, [41012], { format: 'yyMMdd' });
});

test('says why a pattern cannot be used', () => {
  for (const [format, reason] of [
    ['', /no year/],
    ['HH:mm', /no year/],
    ['dd/mm/yyyy', /no month.*MM is the month/],
    ['yyyy-mm', /minutes but no hour/],
    ['dd/MM/yyyy HH:MM', /month twice/],
    ['d de M de yyyy', /day twice.*quotes/],
    ['dd/MM/yyyy tt', /no hour/],
    ['Mdyyyy', /where one number ends/],
  ] as const) {
    assert.match(checkFormat(format) ?? '', reason);
  }
});
