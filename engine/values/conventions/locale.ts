import type { DateOrder, DecimalMark } from './text-formats.ts';

/** How a locale writes numbers and dates. */
export interface LocaleHabits {
  /** Two where amounts of money have their own mark, as in French-speaking Switzerland. */
  readonly decimalMarks: readonly DecimalMark[];
  /** False where thousands are set apart by a space or an apostrophe, never by a dot or a comma. */
  readonly groupsWithMark: boolean;
  readonly dateOrder: DateOrder;
  /** Years may be counted from 543 BC. */
  readonly buddhistYears: boolean;
}

/** Intl answers for an unknown tag with the machine's own locale, so ask this first. */
export function isKnownLocale(locale: string): boolean {
  try {
    return Intl.DateTimeFormat.supportedLocalesOf(locale).length > 0;
  } catch {
    return false;
  }
}

export function localeHabits(locale: string | undefined): LocaleHabits | undefined {
  if (locale === undefined || !isKnownLocale(locale)) return undefined;
  const numberParts = [{}, { style: 'currency', currency: 'EUR' } as const].flatMap((style) =>
    new Intl.NumberFormat(locale, { ...style, numberingSystem: 'latn' }).formatToParts(1234567.5),
  );
  const marks = (type: string): string[] =>
    numberParts.filter((part) => part.type === type).map((part) => part.value);
  const firstField = new Intl.DateTimeFormat(locale, {
    dateStyle: 'short',
    calendar: 'gregory',
    timeZone: 'UTC',
  })
    .formatToParts(0)
    .find(({ type }) => type === 'day' || type === 'month' || type === 'year')?.type;
  return {
    decimalMarks: [...new Set(marks('decimal'))].map((mark) => (mark === ',' ? 'comma' : 'point')),
    groupsWithMark: marks('group').some((mark) => mark === '.' || mark === ','),
    dateOrder: firstField === 'day' ? 'dmy' : firstField === 'month' ? 'mdy' : 'ymd',
    buddhistYears: new Intl.DateTimeFormat(locale).resolvedOptions().calendar === 'buddhist',
  };
}
