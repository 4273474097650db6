export const DECIMAL_MARKS = ['point', 'comma'] as const;
export const DATE_ORDERS = ['dmy', 'mdy', 'ymd'] as const;

export type DecimalMark = (typeof DECIMAL_MARKS)[number];
export type DateOrder = (typeof DATE_ORDERS)[number];

/** One way to read a column's text. */
export type Way = DecimalMark | DateOrder;

/** What a text means when read each way that makes sense of it. Equal meanings are `===`. */
export type Meanings<W extends Way, T> = { readonly [way in W]?: T | undefined };

/** How a column's numbers or dates are written. Plain JSON, since a failed-rows file keeps it. */
export interface Convention {
  /** The ways that are not ruled out. A cell that they read differently is a problem. */
  readonly ways?: readonly Way[];
  /** The decimal point is a default, in a column where a dot might well group thousands. */
  readonly doubtful?: boolean;
}

/** Those of `all` that the list names, or all of them if it names none. */
export function openWays<W extends Way>(all: readonly W[], listed: unknown): readonly W[] {
  const open = Array.isArray(listed) ? all.filter((way) => listed.includes(way)) : [];
  return open.length > 0 ? open : all;
}

/** The different things that a text means when read in these ways. */
export function distinctMeanings<W extends Way, T>(
  meanings: Meanings<W, T>,
  ways: readonly W[],
): T[] {
  const distinct: T[] = [];
  for (const way of ways) {
    const meaning: T | undefined = meanings[way];
    if (meaning !== undefined && !distinct.includes(meaning)) distinct.push(meaning);
  }
  return distinct;
}
