export const DECIMAL_MARKS = ['point', 'comma'] as const;
export const DATE_ORDERS = ['dmy', 'mdy', 'ymd'] as const;

export type DecimalMark = (typeof DECIMAL_MARKS)[number];
export type DateOrder = (typeof DATE_ORDERS)[number];

/** One way to read a column's text. */
export type TextFormat = DecimalMark | DateOrder;

/** For each format, a locale that writes it, and how to offer that. */
export const USUAL_LOCALES: Readonly<Record<TextFormat, { locale: string; label: string }>> = {
  point: { locale: 'en-US', label: 'Point: 1,234.5' },
  comma: { locale: 'de-DE', label: 'Comma: 1.234,5' },
  dmy: { locale: 'en-GB', label: 'Day first: 31/01/2026' },
  mdy: { locale: 'en-US', label: 'Month first: 01/31/2026' },
  ymd: { locale: 'en-CA', label: 'Year first: 26/01/31' },
};

/** What a text means when read each way that makes sense of it. Equal meanings are `===`. */
export type Meanings<Format extends TextFormat, T> = {
  readonly [format in Format]?: T | undefined;
};

/** How a column's numbers or dates are written. Plain JSON, since a failed-rows file keeps it. */
export interface Convention {
  /** The formats that are not ruled out. A cell that they read differently is a problem. */
  readonly ways?: readonly TextFormat[];
  /** The column holds dates of the last century, so a two-digit year is not likely to lie ahead. */
  readonly lastCentury?: boolean;
  /** Words such as `NULL` that the file has proved to mean blank. */
  readonly blanks?: readonly string[];
}

/** Those of `all` that the list names, or all of them if it names none. */
export function openFormats<Format extends TextFormat>(
  all: readonly Format[],
  listed: unknown,
): readonly Format[] {
  const open = Array.isArray(listed) ? all.filter((format) => listed.includes(format)) : [];
  return open.length > 0 ? open : all;
}

/** The different things that a text means when read in these formats. */
export function distinctMeanings<Format extends TextFormat, T>(
  meanings: Meanings<Format, T>,
  formats: readonly Format[],
): T[] {
  const distinct: T[] = [];
  for (const format of formats) {
    const meaning: T | undefined = meanings[format];
    if (meaning !== undefined && !distinct.includes(meaning)) distinct.push(meaning);
  }
  return distinct;
}
