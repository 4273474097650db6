import { plainText } from '../plain-text.ts';
import { inAnyOrder, parseDateText, parseIsoDate, type DateMeanings } from './date-text.ts';
import { dateWords, foldWord, type DateWords } from './date-words.ts';
import { MERIDIEM_PATTERN, OFFSET_PATTERN, readClock, writtenDate } from './written-date.ts';

type Field =
  | 'year'
  | 'month'
  | 'day'
  | 'weekday'
  | 'hour'
  | 'minute'
  | 'second'
  | 'fraction'
  | 'meridiem'
  | 'offset';

/** A token, or literal text when it has no field. */
interface Piece {
  readonly text: string;
  readonly pattern: string;
  readonly field?: Field;
}

const TWO = String.raw`\d{2}`;
const ONE_OR_TWO = String.raw`\d{1,2}`;
const NAME = String.raw`[\p{L}\p{M}]+\.?`;

const TOKENS: readonly (readonly [RegExp, Field, string])[] = [
  [/^(yyyy|YYYY)$/, 'year', String.raw`\d{4}`],
  [/^(yy|YY)$/, 'year', TWO],
  [/^M{3,4}$/, 'month', NAME],
  [/^MM$/, 'month', TWO],
  [/^M$/, 'month', ONE_OR_TWO],
  [/^(d{3,4}|E{3,4})$/, 'weekday', NAME],
  [/^(dd|DD)$/, 'day', TWO],
  [/^[dD]$/, 'day', ONE_OR_TWO],
  [/^(HH|hh)$/, 'hour', TWO],
  [/^[Hh]$/, 'hour', ONE_OR_TWO],
  [/^mm$/, 'minute', TWO],
  [/^m$/, 'minute', ONE_OR_TWO],
  [/^ss$/, 'second', TWO],
  [/^s$/, 'second', ONE_OR_TWO],
  [/^(f+|F+|S+)$/, 'fraction', String.raw`\d{1,9}`],
  [/^(tt|aa?|A|AM\/PM|am\/pm)$/, 'meridiem', MERIDIEM_PATTERN],
  [/^(z{1,3}|Z{1,3}|X{1,3}|x{1,3}|K|UTC|GMT)$/, 'offset', OFFSET_PATTERN],
];

/** These are tokens wherever they stand. The other letters also turn up in words: "at", "Uhr". */
const ALWAYS_TOKEN = /^(yyyy|M+|d+|H+|mm|ss)$/;
const SEGMENT = /'[^']+'|AM\/PM|am\/pm|[A-Za-z]+|[^]/gu;
const SAME_LETTERS = /AM\/PM|am\/pm|UTC|GMT|([^])\1*/gu;

function literal(text: string): Piece {
  return { text, pattern: text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&') };
}

function token(text: string): Piece {
  const found = TOKENS.find(([spelling]) => spelling.test(text));
  return found ? { text, field: found[1], pattern: found[2] } : literal(text);
}

export function splitFormat(format: string): Piece[] {
  const pieces = (plainText(format).match(SEGMENT) ?? []).flatMap((segment): Piece[] => {
    // Quoted or not, these say that the time is UTC, and `timeZone` must not be applied to it.
    if (/^'(Z|UTC|GMT)'$/.test(segment)) return [token('Z')];
    if (/^'.+'$/.test(segment)) return [literal(segment.slice(1, -1))];
    const run = (segment.match(SAME_LETTERS) ?? []).map(token);
    const isWord = run.some(({ field, text }) => field === undefined && text !== 'T');
    return run.map((piece) =>
      isWord && !ALWAYS_TOKEN.test(piece.text) ? literal(piece.text) : piece,
    );
  });
  // In "HHhmm" the hour is already given, so the h is the French letter.
  const given = new Set(pieces.filter(({ text }) => ALWAYS_TOKEN.test(text)).map((p) => p.field));
  return pieces.map((piece) =>
    piece.field && given.has(piece.field) && !ALWAYS_TOKEN.test(piece.text)
      ? literal(piece.text)
      : piece,
  );
}

/** Why a date pattern cannot be used, in words that follow "cannot be used:"; `undefined` if it can. */
export function checkFormat(format: string): string | undefined {
  const pieces = splitFormat(format);
  const fields = pieces.flatMap(({ field }) => field ?? []);
  const has = (field: Field): boolean => fields.includes(field);
  const months = 'MM is the month and mm the minute';

  if (!has('year')) return 'it has no year. Add yyyy, as in "dd/MM/yyyy".';
  if (has('day') && !has('month')) return `it has a day but no month. ${months}.`;
  const twice = fields.find((field, at) => fields.indexOf(field) !== at);
  if (twice !== undefined) {
    const fix = twice === 'month' || twice === 'minute' ? months : "Put other text in 'quotes'";
    return `it gives the ${twice} twice. ${fix}.`;
  }
  if (has('minute') && !has('hour')) return `it has minutes but no hour. ${months}.`;
  if (has('meridiem') && !has('hour')) return 'it has AM or PM but no hour. Add h.';

  let looseWidths = 0;
  for (const { pattern } of pieces) {
    if (!pattern.startsWith(String.raw`\d`)) looseWidths = 0;
    else if (pattern === ONE_OR_TWO && ++looseWidths > 1) {
      return 'it does not say where one number ends and the next begins. Use two-letter tokens, as in "yyyyMMdd".';
    }
  }
  return undefined;
}

/**
 * A parser for text in this pattern, which gives `undefined` for text of another shape. A pattern
 * that `checkFormat` refuses matches nothing.
 */
export function compileFormat(
  format: string,
  words: DateWords,
): (text: string) => DateMeanings | undefined {
  if (checkFormat(format) !== undefined) return () => undefined;
  const source = splitFormat(format)
    .map(({ field, pattern }) => (field ? `(?<${field}>${pattern})` : pattern))
    .join('');
  const shape = new RegExp(`^${source}$`, 'iu');
  const named = (names: ReadonlyMap<string, number>, name: string): number =>
    names.get(foldWord(name.replace('.', ''))) ?? NaN;

  return (text) => {
    const found: Partial<Record<Field, string>> | undefined = shape.exec(text)?.groups;
    if (!found) return undefined;
    const { year = '', month: monthText = '1', day = '1' } = found;
    const month = /^\d/.test(monthText) ? Number(monthText) : named(words.months, monthText);
    const weekday = found.weekday === undefined ? undefined : named(words.weekdays, found.weekday);
    if (Number.isNaN(month) || Number.isNaN(weekday)) return undefined;
    const clock = readClock(found);
    return inAnyOrder(clock && writtenDate(year, month, Number(day), clock, weekday));
  };
}

/** The parser for a column with these settings. ISO dates are read whatever the pattern. */
export function dateParser(settings: {
  readonly format?: string;
  readonly locale?: string;
}): (text: string) => DateMeanings | undefined {
  const words = dateWords(settings.locale);
  if (settings.format === undefined) return (text) => parseDateText(text, words);
  const formatted = compileFormat(settings.format, words);
  return (text) => formatted(text) ?? parseIsoDate(text);
}
