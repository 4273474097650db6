// A filter that is put together from lists, and the OData that it stands for.
import { isTextColumn, propertyName, type Column } from '../../engine/dataverse/metadata/table.ts';
import { searchLiteral, textLiteral } from '../../engine/dataverse/records/filter.ts';
import type { TimeZone } from '../../engine/values/dates/time-zone.ts';
import { DAY, isoInstant } from '../../engine/values/dates/written-date.ts';
import { parseGuid } from '../../engine/values/guid.ts';

export const TEST_NAMES = {
  eq: 'is',
  ne: 'is not',
  contains: 'contains',
  lacks: 'does not contain',
  startswith: 'begins with',
  gt: 'is more than',
  ge: 'is at least',
  lt: 'is less than',
  le: 'is at most',
  on: 'is on',
  from: 'is on or after',
  until: 'is on or before',
  recent: 'is in the last days',
  empty: 'is empty',
  filled: 'has a value',
} as const;
export type Test = keyof typeof TEST_NAMES;

export interface Condition {
  /** The logical name. */
  readonly column: string;
  readonly test: Test;
  /** As typed. For a choice its number, for a lookup the record's id, for a day `2026-03-01`. */
  readonly value?: string;
  /** What people call the lookup's record. */
  readonly name?: string;
  /** The table in which a lookup's record is searched for, by its logical name. */
  readonly table?: string;
}

/** What "a day" means. */
export interface Calendar {
  readonly zone: TimeZone;
  readonly now: number;
}

/** The most usual comes first. */
export function testsFor(column: Column): Test[] {
  const blanks = ['empty', 'filled'] as const;
  if (isTextColumn(column)) return ['contains', 'lacks', 'eq', 'ne', 'startswith', ...blanks];
  if ('precision' in column) return ['eq', 'ne', 'gt', 'ge', 'lt', 'le', ...blanks];
  if (column.type === 'datetime') return ['from', 'until', 'on', 'recent', ...blanks];
  return column.type === 'multichoice' ? [...blanks] : ['eq', 'ne', ...blanks];
}

/** What the test is given: a day, a count of days, or a value such as the column holds. */
export function inputFor(test: Test): 'day' | 'days' | 'value' | undefined {
  if (test === 'empty' || test === 'filled') return undefined;
  if (test === 'recent') return 'days';
  return test === 'on' || test === 'from' || test === 'until' ? 'day' : 'value';
}

/** `undefined` while its value is missing, or is none that the column could hold. */
export function conditionFilter(
  { test, value = '' }: Condition,
  column: Column,
  calendar: Calendar,
): string | undefined {
  const name = propertyName(column);
  if (test === 'empty') return `${name} eq null`;
  if (test === 'filled') return `${name} ne null`;
  if (value === '') return undefined;
  if (column.type === 'datetime') return dayFilter(column, test, value, calendar);
  // To a person, an empty cell "is not" the value. In SQL it is neither equal nor different.
  const orEmpty = (filter: string): string => `(${filter} or ${name} eq null)`;
  if (test === 'lacks') return orEmpty(`not contains(${name},${searchLiteral(value)})`);
  if (test === 'contains' || test === 'startswith')
    return `${test}(${name},${searchLiteral(value)})`;
  const literal = literalOf(column, value);
  if (literal === undefined) return undefined;
  return test === 'ne' ? orEmpty(`${name} ne ${literal}`) : `${name} ${test} ${literal}`;
}

function literalOf(column: Column, value: string): string | undefined {
  if (isTextColumn(column)) return textLiteral(value);
  if (column.type === 'lookup' || column.type === 'uniqueidentifier') return parseGuid(value);
  if (column.type === 'boolean') return String(value === '1');
  const isWhole = !('precision' in column) || ['integer', 'bigint'].includes(column.type);
  const digits = value.replace(/^(-?)\./, '$10.');
  return (isWhole ? /^-?\d+$/ : /^-?\d+(\.\d+)?$/).test(digits) ? digits : undefined;
}

function dayFilter(
  { name, behavior }: Column & { type: 'datetime' },
  test: Test,
  value: string,
  { zone, now }: Calendar,
): string | undefined {
  const today = Math.floor(zone.wallClock(now) / DAY) * DAY;
  const last = test === 'recent' ? today : Date.parse(value);
  const first = test === 'recent' ? today - (Number(value) - 1) * DAY : last;
  const isDay = (time: number): boolean =>
    time % DAY === 0 && time >= Date.UTC(1753, 0) && time < Date.UTC(9999, 11, 31);
  if (!isDay(first) || first > last) return undefined;
  const start = (midnight: number): string => {
    const instant = isoInstant(behavior === 'UserLocal' ? zone.startOfDay(midnight) : midnight);
    return behavior === 'DateOnly' ? instant.slice(0, 10) : instant;
  };
  const [from, until] = [`${name} ge ${start(first)}`, `${name} lt ${start(last + DAY)}`];
  return test === 'from' ? from : test === 'until' ? until : `(${from} and ${until})`;
}
