import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import {
  assertAllFail,
  assertEach,
  dateOnly,
  FAILS,
  readings,
  remark,
  SEED,
  text,
  userLocal,
  values,
  zoneless,
} from '../columns.testing.ts';

const cell = (wallClock: string) => new Date(`${wallClock}Z`);

test('reads ISO dates, with offsets, to the whole second', () => {
  assertEach(userLocal, [
    ['2026-01-31', '2026-01-31T00:00:00Z'],
    [' 2026-01-31 09:05 ', '2026-01-31T09:05:00Z'],
    ['2026-01-31T09:05:07.5Z', '2026-01-31T09:05:07Z'],
    ['2026-01-31 09:05:07.1239999', '2026-01-31T09:05:07Z'],
    ['2026-01-31T09:00:00+05:30', '2026-01-31T03:30:00Z'],
    ['2026-01-31 23:00:00 -0700', '2026-02-01T06:00:00Z'],
    ['2026-01-31 09:00:00+01', '2026-01-31T08:00:00Z'],
    ['2026-01-31 09:00:00 UTC', '2026-01-31T09:00:00Z'],
    ['20260131T090507Z', '2026-01-31T09:05:07Z'],
    ['2026-01-31T24:00:00', '2026-02-01T00:00:00Z'],
  ]);
});

test('reads dates that start with the year or name the month', () => {
  const forms = [
    '2026/4/3',
    '2026.04.03',
    '2026. 4. 3.',
    '2026-4-3',
    '2026年4月3日',
    '2026년 4월 3일',
    '2026-Apr-03',
    '3 April 2026',
    'April 3, 2026',
    'apr. 3 2026',
    '03-APR-2026',
    '03APR2026',
    '3rd of April, 2026',
    'Friday, April 3rd, 2026',
    'Fri 03/04/2026',
  ];
  assertEach(dateOnly, [
    ...forms.map((form) => [form, '2026-04-03'] as const),
    ['Sept 1 2026', '2026-09-01'],
  ]);
});

test("reads the locale's month names, and English ones beside them", () => {
  for (const [locale, ...forms] of [
    ['de-DE', '3. März 2026', '03. Mrz 2026', 'Dienstag, 3. MÄRZ 2026', '3 March 2026'],
    ['fr-FR', '3 mars 2026', 'mar. 3 mars 2026'],
    ['es-ES', '3 de marzo de 2026', 'mar, 3 mar 2026'],
    ['pt-BR', 'terça-feira, 3 de março de 2026', '3 marco 2026'],
    ['ru-RU', '3 марта 2026 г.', '3 март 2026'],
    ['fi-FI', '3. maaliskuuta 2026', '3 Mar 2026'],
  ]) {
    assertEach(
      dateOnly,
      forms.map((form) => [form, '2026-03-03']),
      { locale },
    );
  }
  assertAllFail(dateOnly, ['3. März 2026']);
  assertAllFail(dateOnly, ['3 jui 2026'], { locale: 'fr-FR' });
});

test('reads times in twelve and twenty-four hours', () => {
  assertEach(userLocal, [
    ['1/31/2026 12:00 AM', '2026-01-31T00:00:00Z'],
    ['1/31/2026 12:30 PM', '2026-01-31T12:30:00Z'],
    ['1/31/2026, 9:05:07\u202fPM', '2026-01-31T21:05:07Z'],
    ['January 31, 2026 at 9 p.m.', '2026-01-31T21:00:00Z'],
    ['2026-01-31 9:05pm', '2026-01-31T21:05:00Z'],
    ['31.1.2026 9.05', '2026-01-31T09:05:00Z'],
    ['31.01.2026 09:05 Uhr', '2026-01-31T09:05:00Z'],
    ['31/01/2026 9h05', '2026-01-31T09:05:00Z'],
    ['31/01/2026 09:05:07,25 +02:00', '2026-01-31T07:05:07Z'],
    ['31-JAN-2026 09.05.07.000000 PM', '2026-01-31T21:05:07Z'],
    ['Jan 31 2026  9:05:07:120PM', '2026-01-31T21:05:07Z'],
    ['Sat, 31 Jan 2026 09:05:07 GMT', '2026-01-31T09:05:07Z'],
    ['Sat Jan 31 2026 09:05:07 GMT+0100 (Central European Time)', '2026-01-31T08:05:07Z'],
    ['Sat Jan 31 09:05:07 UTC 2026', '2026-01-31T09:05:07Z'],
  ]);
});

test('fails what is not a whole date that exists', () => {
  assertAllFail(userLocal, [
    'Room 5',
    'n/a',
    'May',
    'April 2026',
    'Jan-26',
    '3 April',
    '3/4',
    '1.2.3',
    '2026-01',
    'May June 3 2026',
    '31/02/2026',
    '2026-02-29',
    '1900-02-29',
    '2026-13-01',
    '0000-00-00',
    '13/13/2026',
    '31/01/202',
    'Monday, 3 April 2026',
    '2026-01-31 25:00',
    '2026-01-31 09:60',
    '31/01/2026 13:00 AM',
    '2026-01-31T09:00+25:00',
    '2026-01-31 09:00 IST',
    '2026-01-31 or later',
    '31/01/2026 9',
    true,
    new Date(NaN),
  ]);
  assertEach(dateOnly, [
    ['2024-02-29', '2024-02-29'],
    ['2000-02-29', '2000-02-29'],
  ]);
});

test('neither a plain number nor a time of day becomes a date', () => {
  for (const number of [46053, 46053.5, 20260131, '46053', '20260131', '2026']) {
    assert.match(remark(dateOnly, number), /number, not a date.*"format"/);
  }
  for (const time of ['09:30', '9:30 PM', cell('1899-12-30T09:30'), cell('1899-12-31T00:00')]) {
    assert.match(remark(userLocal, time), /time with no date/);
  }
});

test('a date that contradicts the locale fails its row', () => {
  const cells = ['03/04/2026', '13/04/2026', '04/13/2026', '05/05/2026', '2026-04-03'];
  const under = (locale: string) => values(dateOnly, cells, { locale });
  assert.deepEqual(under('en-GB'), ['2026-04-03', '2026-04-13', FAILS, '2026-05-05', '2026-04-03']);
  assert.deepEqual(under('en-US'), ['2026-03-04', FAILS, '2026-04-13', '2026-05-05', '2026-04-03']);
  assert.deepEqual(under('sv-SE'), [FAILS, FAILS, FAILS, '2026-05-05', '2026-04-03']);
  assert.match(remark(dateOnly, '3/4/2569', { locale: 'th-TH' }), /Buddhist/);
});

test('a two-digit year lies between 1950 and ten years from now', () => {
  assertEach(dateOnly, [
    ['03-Apr-36', '2036-04-03'],
    ['03-Apr-49', FAILS],
    ['03-Apr-50', '1950-04-03'],
    ['4/13/26', '2026-04-13'],
  ]);
  assertEach(dateOnly, [['26/04/03', '2026-04-03']], { locale: 'ja-JP' });
  assertEach(dateOnly, [['26/04/03', '2003-04-26']], { locale: 'en-GB' });
  assert.match(remark(dateOnly, '03-Apr-49'), /two-digit year.*"twoDigitYears"/);
});

test('a user-local column holds the instant at which the time zone showed that time', () => {
  assertEach(
    userLocal,
    [
      ['2026-01-31 09:00', '2026-01-31T08:00:00Z'],
      ['2026-07-31 09:00', '2026-07-31T07:00:00Z'],
      [cell('2026-07-31T09:00'), '2026-07-31T07:00:00Z'],
      ['2026-07-31', '2026-07-30T22:00:00Z'],
      ['2026-07-31T09:00Z', '2026-07-31T09:00:00Z'],
      ['2026-03-29 01:59:59', '2026-03-29T00:59:59Z'],
      ['2026-03-29 03:00', '2026-03-29T01:00:00Z'],
      ['2026-10-25 03:00', '2026-10-25T02:00:00Z'],
      ['2026-10-25 02:30+02:00', '2026-10-25T00:30:00Z'],
    ],
    { timeZone: 'Europe/Berlin' },
  );
});

test('a time that daylight saving skips or repeats fails, but a plain date never does', () => {
  const berlin = { timeZone: 'Europe/Berlin' };
  assert.match(remark(userLocal, '2026-03-29 02:30', berlin), /Europe\/Berlin.*skipped.*offset/);
  assert.match(remark(userLocal, cell('2026-10-25T02:30'), berlin), /twice in Europe\/Berlin/);
  // Havana changes its clocks at midnight, both ways.
  assertEach(
    userLocal,
    [
      ['2026-03-08', '2026-03-08T05:00:00Z'],
      [cell('2026-03-08T00:00'), '2026-03-08T05:00:00Z'],
      ['2026-11-01', '2026-11-01T04:00:00Z'],
    ],
    { timeZone: 'America/Havana' },
  );
});

test('the other behaviours keep what was written', () => {
  const timeZone = 'Europe/Berlin';
  const cells = ['2026-01-31T23:30:00-08:00', cell('2026-01-31T23:30'), '2026-01-31 23:30'];
  const all = (value: string) => cells.map(() => value);
  const asDate = { timeZone, kind: 'dateonly' } as const;
  assert.deepEqual(values(zoneless, cells, { timeZone }), all('2026-01-31T23:30:00Z'));
  assert.deepEqual(values(dateOnly, cells, { timeZone, kind: 'datetime' }), all('2026-01-31'));
  assert.deepEqual(values(zoneless, cells, asDate), all('2026-01-31T00:00:00Z'));
  assert.deepEqual(values(userLocal, cells, asDate), all('2026-01-30T23:00:00Z'));
  assert.deepEqual(values(text, cells, asDate), all('2026-01-31'));
  assertEach(zoneless, [['2026-03-29 02:30', '2026-03-29T02:30:00Z']], { timeZone });
});

test('Dataverse holds the years 1753 to 9999', () => {
  assertEach(dateOnly, [
    ['1753-01-01', '1753-01-01'],
    ['9999-12-31', '9999-12-31'],
  ]);
  const cells = ['1752-12-31', '0001-01-01', '1753-01-01T00:00+01:00', '9999-12-31T23:00-05:00'];
  for (const reading of readings(userLocal, cells)) {
    assert.ok(reading.kind === 'problem' && reading.understood);
  }
});

const moments = fc
  .integer({ min: Date.UTC(1960, 0) / 1000, max: Date.UTC(2049, 0) / 1000 })
  .map((seconds) => new Date(seconds * 1000));
const iso = (moment: Date) => moment.toISOString().replace('.000', '');

test('a moment that Intl writes for a locale reads back equal under that locale', () => {
  const locales =
    'en-US en-GB en-CA en-AU de-DE fr-FR es-ES it-IT nl-NL pt-BR pl-PL cs-CZ da-DK sv-SE fi-FI hu-HU ru-RU tr-TR ja-JP';
  for (const locale of locales.split(' ')) {
    for (const dateStyle of ['short', 'medium', 'long', 'full'] as const) {
      // Japanese joins the weekday to the word before it, and such a date fails its row.
      if (locale === 'ja-JP' && dateStyle === 'full') continue;
      const format = new Intl.DateTimeFormat(locale, {
        dateStyle,
        timeStyle: 'medium',
        timeZone: 'UTC',
      });
      const sample = fc.sample(moments, { seed: SEED, numRuns: 40 });
      const cells = sample.map((moment) => format.format(moment));
      const read = values(zoneless, cells, { locale, twoDigitYears: 1950 });
      assert.deepEqual(
        cells.map((written, at) => [locale, written, read[at]]),
        sample.map((moment, at) => [locale, cells[at], iso(moment)]),
      );
    }
  }
});

test("what a zone's clock showed reads back as that instant, unless it showed it twice", () => {
  const zones = [
    'America/Denver',
    'Asia/Kolkata',
    'Australia/Lord_Howe',
    'Pacific/Apia',
    'Africa/Casablanca',
  ];
  for (const timeZone of zones) {
    const clock = new Intl.DateTimeFormat('sv-SE', {
      dateStyle: 'short',
      timeStyle: 'medium',
      timeZone,
    });
    const sample = fc.sample(moments, { seed: SEED, numRuns: 200 });
    const cells = sample.map((moment) => clock.format(moment));
    readings(userLocal, cells, { timeZone }).forEach((reading, at) => {
      if (reading.kind === 'problem') assert.match(reading.cause, /twice/);
      else assert.deepEqual(reading, { kind: 'value', value: iso(sample[at]) });
    });
  }
});
