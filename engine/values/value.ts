import type { Column } from '../dataverse/metadata/table.ts';

/**
 * A column's value in the one form that dvload compares, journals and sends. `null` is empty.
 *
 * | Column                         | Form                                                  |
 * | ------------------------------ | ----------------------------------------------------- |
 * | string, memo                   | the text                                              |
 * | integer, choice, state, status | a number                                              |
 * | bigint, decimal, double, money | decimal text with no exponent or trailing zero        |
 * | boolean                        | a boolean                                             |
 * | multichoice                    | option values in rising order, joined by commas       |
 * | datetime, DateOnly behaviour   | `2026-01-31`                                          |
 * | datetime, other behaviours     | `2026-01-31T09:00:00Z`, with milliseconds if it has any |
 * | uniqueidentifier, lookup       | a lower-case GUID                                     |
 */
export type Value = string | number | boolean | null;

/** What came of reading one cell. Bad data is a result, not an exception. */
export type Reading =
  /** `caution` completes a sentence that starts with the quoted cell, and does not repeat it. */
  | { readonly kind: 'value'; readonly value: NonNullable<Value>; readonly caution?: string }
  | { readonly kind: 'blank' }
  /**
   * `cause` completes a sentence that starts with the quoted cell, then says what to do. It is the
   * same for every cell with this fault, so that rows can be grouped by it. `understood` marks a
   * cell whose meaning is clear but which the column cannot hold: too long, or out of range.
   */
  | { readonly kind: 'problem'; readonly cause: string; readonly understood?: boolean };

/** Whether digits were cut off or may have been lost. A date's only caution is of its century. */
export function isInexact(reading: Reading, column: Column): boolean {
  return reading.kind === 'value' && reading.caution !== undefined && column.type !== 'datetime';
}
