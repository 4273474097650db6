import type { DateBehavior } from '../../dataverse/metadata/table.ts';
import { quote } from '../../wording.ts';
import { isTimeOfDay } from '../cell-text.ts';
import { localeHabits } from '../conventions/locale.ts';
import { DATE_ORDERS, distinctMeanings, openFormats } from '../conventions/text-formats.ts';
import { plainText } from '../plain-text.ts';
import {
  accept,
  beyondColumn,
  problem,
  type FilledCell,
  type FilledCellReader,
  type Problem,
  type ReadingRules,
} from '../reading-rules.ts';
import { compileFormat } from './date-format.ts';
import { parseDateText, parseIsoDate, type DateMeanings } from './date-text.ts';
import { dateWords } from './date-words.ts';
import { openTimeZone } from './time-zone.ts';
import {
  DAY,
  FIRST_SHORT_YEAR,
  isoDay,
  isoInstant,
  midnight,
  SECOND,
  type WrittenDate,
} from './written-date.ts';

const EARLIEST = Date.UTC(1753, 0, 1);
const END_OF_TIME = Date.UTC(10000, 0, 1);
/** The Buddhist year 2400 is 1857; no record means the Gregorian one. */
const FIRST_BUDDHIST_YEAR = 2400;

const NOT_A_DATE = problem(
  'is not a date. Write it like 2026-01-31, or set "format" or "locale" to say how it is written.',
);
const IMPOSSIBLE = problem('is a date or time that does not exist. Fix the cell.');
const PLAIN_NUMBER = problem(
  'is a number, not a date. Format the cell as a date in Excel or, if its digits spell one, set "format", such as "yyyyMMdd".',
);
const TIME_ONLY = problem('is a time with no date. Add the date.');
const UNDECIDED = problem(
  'could be more than one date. Set "format", such as "dd/MM/yyyy", or "locale", such as "en-GB".',
);
const BUDDHIST = problem('seems to count its year in the Buddhist era. Write the Gregorian year.');
const OUT_OF_RANGE = beyondColumn(
  'is outside the dates that Dataverse holds, 1753-01-01 to 9999-12-31. Fix the cell, or clear it with "valueMap".',
);
const SHORT_YEAR = `has a two-digit year, which was taken to lie between ${FIRST_SHORT_YEAR} and ${FIRST_SHORT_YEAR + 99}. Write all four digits if that is wrong.`;

/** Reads dates for a column with this behaviour, or for a text column when there is none. */
export function dateReader(rules: ReadingRules, behavior?: DateBehavior): FilledCellReader {
  const understand = dateInterpreter(rules);
  const zone = openTimeZone(behavior === 'UserLocal' ? rules.timeZone : 'UTC');
  const fix = 'Fix the time, or write its offset after it, such as +01:00.';
  const clockChange = {
    skipped: problem(
      `is a time that did not occur in ${rules.timeZone}: daylight saving skipped it. ${fix}`,
    ),
    repeated: problem(
      `is a time that occurred twice in ${rules.timeZone}: daylight saving repeated it. ${fix}`,
    ),
  };

  function instant(date: WrittenDate): number | 'skipped' | 'repeated' {
    const start = midnight(date);
    if (rules.kind === 'dateonly') return zone.startOfDay(start);
    if (behavior === 'UserLocal' && date.offset !== undefined) {
      return start + (date.time ?? 0) - date.offset;
    }
    return date.time === undefined ? zone.startOfDay(start) : zone.instant(start + date.time);
  }

  return (cell) => {
    const date = understand(cell);
    if ('cause' in date) return date;
    const caution = date.shortYear ? SHORT_YEAR : undefined;
    if (behavior === undefined) return accept(isoDay(date), caution);
    if (date.year < 1753 || date.year > 9999) return OUT_OF_RANGE;
    if (behavior === 'DateOnly') return accept(isoDay(date), caution);
    const moment = instant(date);
    if (typeof moment === 'string') return clockChange[moment];
    if (moment < EARLIEST || moment >= END_OF_TIME) return OUT_OF_RANGE;
    // Dataverse keeps whole seconds, so a key with a fraction would never find its record.
    return accept(isoInstant(Math.floor(moment / SECOND) * SECOND), caution);
  };
}

function dateInterpreter(rules: ReadingRules): (cell: FilledCell) => WrittenDate | Problem {
  const { format, locale } = rules;
  const words = dateWords(locale);
  const habits = localeHabits(locale);
  const ways = habits ? [habits.dateOrder] : openFormats(DATE_ORDERS, rules.convention.ways);
  const formatted = format === undefined ? undefined : compileFormat(format, words);
  const unreadable =
    format === undefined
      ? NOT_A_DATE
      : problem(`does not match the format ${quote(format)}. Fix the cell, or change "format".`);
  const contradiction = problem(
    habits
      ? `is not a date as the locale ${quote(locale ?? '')} writes them. Fix the cell, or change "locale".`
      : 'has its day and month in another order than the rest of the column. Write it like 2026-01-31.',
  );

  function parse(text: string): DateMeanings | undefined {
    return formatted ? (formatted(text) ?? parseIsoDate(text)) : parseDateText(text, words);
  }

  function fromText(text: string): WrittenDate | Problem {
    const meanings = parse(text);
    if (!meanings) {
      if (/^\d\d?:\d\d[\d:.]*( ?[ap]m)?$/i.test(text)) return TIME_ONLY;
      return !formatted && /^\d+([.,]\d+)?$/.test(text) ? PLAIN_NUMBER : unreadable;
    }
    const [date, other] = distinctMeanings(meanings, ways);
    if (other) return UNDECIDED;
    if (!date) return distinctMeanings(meanings, DATE_ORDERS).length ? contradiction : IMPOSSIBLE;
    const buddhist = habits?.buddhistYears && (date.year >= FIRST_BUDDHIST_YEAR || date.shortYear);
    return buddhist ? BUDDHIST : date;
  }

  return (cell) => {
    if (typeof cell === 'string') return fromText(plainText(cell));
    if (typeof cell === 'boolean') return NOT_A_DATE;
    if (cell instanceof Date) return fromDateCell(cell);
    if (!formatted || !Number.isSafeInteger(cell)) return PLAIN_NUMBER;
    // A number drops the zero that starts 01022026. No serial date has seven digits to be mistaken.
    const digits = String(cell);
    return fromText(digits.length === 7 && !formatted(digits) ? `0${digits}` : digits);
  };
}

function fromDateCell(cell: Date): WrittenDate | Problem {
  if (Number.isNaN(cell.getTime())) return IMPOSSIBLE;
  if (isTimeOfDay(cell)) return TIME_ONLY;
  const time = ((cell.getTime() % DAY) + DAY) % DAY;
  return {
    year: cell.getUTCFullYear(),
    month: cell.getUTCMonth() + 1,
    day: cell.getUTCDate(),
    // Excel cannot tell midnight from a plain date.
    time: time === 0 ? undefined : time,
  };
}
