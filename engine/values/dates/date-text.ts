import type { DateOrder, Meanings } from '../conventions/text-formats.ts';
import { plainText } from '../plain-text.ts';
import { foldWord, type DateWords } from './date-words.ts';
import {
  MERIDIEM_PATTERN,
  OFFSET_PATTERN,
  readClock,
  writtenDate,
  type Clock,
  type WrittenDate,
} from './written-date.ts';

/** The date in each order of day, month and year. None at all for one that does not exist. */
export type DateMeanings = Meanings<DateOrder, WrittenDate>;

const LONGEST = 120;
const NO_CLOCK: Clock = {};
const ISO = new RegExp(
  String.raw`^(\d{4})-(\d\d)-(\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?(${OFFSET_PATTERN})?)?$`,
  'i',
);
const COMPACT_ISO = new RegExp(
  String.raw`^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(?:(\d\d)(?:[.,](\d+))?)?(${OFFSET_PATTERN})?$`,
  'i',
);
const THREE_NUMBERS = /^(\d{4}|\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d?)\.?$/;
// After the time, JavaScript writes the zone's name in brackets, and Unix writes the year.
const TIME_AT_END = new RegExp(
  String.raw`(?:,? |(?<=\d)T|(?<=\d{4}):)(\d\d?)(?:[:.h](\d\d)(?:[:.](\d\d)(?:[.,:](\d+))?)?)?` +
    String.raw`(?: ?(${MERIDIEM_PATTERN}|Uhr))?(?: ?(${OFFSET_PATTERN})(?: \([^()]+\))?)?( \d{4})?$`,
  'i',
);
const DATE_CHARACTERS = /^[\p{L}\p{M}\d ,./'()-]+$/u;
const NUMBER_OR_WORD = /\d+|[\p{L}\p{M}]+/gu;

/** Reads ISO 8601, which needs no convention; `undefined` for anything else. */
export function parseIsoDate(text: string): DateMeanings | undefined {
  const match = ISO.exec(text) ?? COMPACT_ISO.exec(text);
  if (!match) return undefined;
  const [, year = '', month, day, hour, minute, second, fraction, offset] = match;
  const clock =
    hour === undefined ? NO_CLOCK : readClock({ hour, minute, second, fraction, offset });
  return inAnyOrder(clock && writtenDate(year, Number(month), Number(day), clock));
}

/** Reads a date that follows no stated pattern; `undefined` if the text is not shaped like one. */
export function parseDateText(written: string, words: DateWords): DateMeanings | undefined {
  if (written.length > LONGEST) return undefined;
  const text = plainText(written);
  return parseIsoDate(text) ?? parseDayAndTime(text, words) ?? parseDay(text, NO_CLOCK, words);
}

export function inAnyOrder(date: WrittenDate | undefined): DateMeanings {
  return { dmy: date, mdy: date, ymd: date };
}

function parseDayAndTime(text: string, words: DateWords): DateMeanings | undefined {
  const match = TIME_AT_END.exec(text);
  if (!match) return undefined;
  const [, hour, minute, second, fraction, suffix, offset, year = ''] = match;
  const meridiem = suffix?.toLowerCase() === 'uhr' ? undefined : suffix;
  if (minute === undefined && meridiem === undefined) return undefined;
  const clock = readClock({ hour, minute, second, fraction, meridiem, offset });
  const meanings = parseDay(text.slice(0, match.index) + year, clock ?? NO_CLOCK, words);
  return meanings && (clock ? meanings : {});
}

function parseDay(text: string, clock: Clock, words: DateWords): DateMeanings | undefined {
  const bare = THREE_NUMBERS.exec(text);
  if (bare) return orderNumbers(bare[1] ?? '', bare[3] ?? '', bare[4] ?? '', clock);
  if (!DATE_CHARACTERS.test(text)) return undefined;

  const numbers: string[] = [];
  const names: string[] = [];
  for (const token of text.match(NUMBER_OR_WORD) ?? []) {
    if (/^\d/.test(token)) {
      if (token.length === 3 || token.length > 4) return undefined;
      numbers.push(token);
      continue;
    }
    const word = foldWord(token);
    if (words.months.has(word) || words.weekdays.has(word)) names.push(word);
    else if (!words.fillers.has(word)) return undefined;
  }

  // A weekday comes before the month, which matters where "mar" is both Tuesday and March.
  const monthAt = numbers.length === 2 ? names.findLastIndex((name) => words.months.has(name)) : -1;
  const month = words.months.get(names[monthAt] ?? '');
  const others = names.filter((name, at) => at !== monthAt && !words.fillers.has(name));
  const weekday = words.weekdays.get(others[0] ?? '');
  if (others.length > (weekday === undefined ? 0 : 1)) return undefined;

  const [first = '', second = '', third = ''] = numbers;
  if (month !== undefined) {
    const [year, day] = first.length === 4 ? [first, second] : [second, first];
    if (year.length === 1) return undefined;
    return inAnyOrder(writtenDate(year, month, Number(day), clock, weekday));
  }
  const datelike = first.length === 4 || third.length === 4 || weekday !== undefined;
  if (numbers.length !== 3 || !datelike) return undefined;
  return orderNumbers(first, second, third, clock, weekday);
}

function orderNumbers(
  first: string,
  second: string,
  third: string,
  clock: Clock,
  weekday?: number,
): DateMeanings | undefined {
  const [a, b, c] = [Number(first), Number(second), Number(third)];
  if (first.length === 4) return inAnyOrder(writtenDate(first, b, c, clock, weekday));
  if (first.length === 1 && third.length === 1) return undefined;
  const dmy = writtenDate(third, b, a, clock, weekday);
  const mdy = a === b ? dmy : writtenDate(third, a, b, clock, weekday);
  if (third.length === 4) return a === b ? inAnyOrder(dmy) : { dmy, mdy };
  return { dmy, mdy, ymd: first === third ? dmy : writtenDate(first, b, c, clock, weekday) };
}
