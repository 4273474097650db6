import { isKnownLocale } from '../conventions/locale.ts';
import { foldText } from '../plain-text.ts';

/** The words that a date may hold, in English and one other language. Keys are `foldWord`ed. */
export interface DateWords {
  /** January is 1. */
  readonly months: ReadonlyMap<string, number>;
  /** Sunday is 0. */
  readonly weekdays: ReadonlyMap<string, number>;
  /** Words that only join the others: "of", "de", "年". */
  readonly fillers: ReadonlySet<string>;
}

const WORD = /[\p{L}\p{M}]+/gu;

const SHORTEST_PREFIX = 3;
// What people and spreadsheets write, and Intl does not.
const COMMON_FILLERS = 'of the at st nd rd th er e o t den del a las 年 月 日 년 월 일'.split(' ');
const SPREADSHEET_MONTHS: readonly [string, number][] = [['mrz', 3]];

const wordsByLocale = new Map<string, DateWords>();

/** Exports often drop accents: "fevrier", "Marz". */
export function foldWord(word: string): string {
  if (/^[a-z]+$/i.test(word)) return word.toLowerCase();
  return foldText(word)
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '');
}

export function dateWords(locale = 'en-US'): DateWords {
  let words = wordsByLocale.get(locale);
  if (!words) {
    words = collectWords(isKnownLocale(locale) ? locale : 'en-US');
    wordsByLocale.set(locale, words);
  }
  return words;
}

function collectWords(locale: string): DateWords {
  const [english, own] = [languageWords('en-US'), languageWords(locale)];
  // Later entries win: "Mar" is English for March before it is the start of Finnish "marraskuu".
  const merge = (field: 'months' | 'weekdays'): [string, number][] => [
    ...prefixes(english[field]),
    ...prefixes(own[field]),
    ...english[field],
    ...own[field],
  ];
  return {
    months: new Map([...(/^de\b/i.test(locale) ? SPREADSHEET_MONTHS : []), ...merge('months')]),
    weekdays: new Map(merge('weekdays')),
    fillers: new Set([...COMMON_FILLERS.map(foldWord), ...english.fillers, ...own.fillers]),
  };
}

function languageWords(locale: string): DateWords {
  // Many languages spell a month differently beside a day than on its own.
  const styles: Intl.DateTimeFormatOptions[] = [
    { dateStyle: 'full', timeStyle: 'short' },
    { dateStyle: 'long', timeStyle: 'short' },
    { dateStyle: 'medium', timeStyle: 'short' },
    { month: 'short', weekday: 'short', day: 'numeric' },
    { month: 'long' },
    { month: 'short' },
    { weekday: 'short' },
  ];
  const months: [string, number][] = [];
  const weekdays: [string, number][] = [];
  const fillers = new Set<string>();
  for (const style of styles) {
    const format = new Intl.DateTimeFormat(locale, {
      ...style,
      calendar: 'gregory',
      timeZone: 'UTC',
    });
    for (let month = 1; month <= 12; month++) {
      // The first days of a year's months fall on all seven days of the week.
      const date = new Date(Date.UTC(2026, month - 1, 1));
      for (const { type, value } of format.formatToParts(date)) {
        for (const word of (value.match(WORD) ?? []).map(foldWord)) {
          if (type === 'month') months.push([word, month]);
          else if (type === 'weekday') weekdays.push([word, date.getUTCDay()]);
          else if (type === 'literal') fillers.add(word);
        }
      }
    }
  }
  const names = { months: unshared(months), weekdays: unshared(weekdays) };
  // A word that several names share names nothing: "feira" in "segunda-feira".
  for (const [word] of months) if (!names.months.has(word)) fillers.add(word);
  for (const [word] of weekdays) if (!names.weekdays.has(word)) fillers.add(word);
  return { ...names, fillers };
}

/** The shortened names that can mean only one thing: "Sept", but not French "jui". */
function prefixes(names: ReadonlyMap<string, number>): Map<string, number> {
  const entries: [string, number][] = [];
  for (const [name, value] of names) {
    for (let end = SHORTEST_PREFIX; end <= name.length; end++) {
      entries.push([name.slice(0, end), value]);
    }
  }
  return unshared(entries);
}

function unshared(entries: readonly [string, number][]): Map<string, number> {
  const all = new Map(entries);
  const shared = entries.filter(([word, value]) => all.get(word) !== value);
  for (const [word] of shared) all.delete(word);
  return all;
}
