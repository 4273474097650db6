export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** The time that follows a date. A plain date has none. */
export interface Clock {
  /** Milliseconds since midnight. */
  readonly time?: number | undefined;
  /** Milliseconds ahead of UTC, if the text says. */
  readonly offset?: number | undefined;
}

/** A day that exists, and its time, as the cell has them: no time zone has been applied. */
export interface WrittenDate extends Clock {
  readonly year: number;
  readonly month: number;
  readonly day: number;
  /** The year had two digits, so its century is assumed. */
  readonly shortYear?: boolean;
}

/** The pieces of a time, as a pattern captured them. */
export interface ClockText {
  readonly hour?: string | undefined;
  readonly minute?: string | undefined;
  readonly second?: string | undefined;
  readonly fraction?: string | undefined;
  readonly meridiem?: string | undefined;
  readonly offset?: string | undefined;
}

export const MERIDIEM_PATTERN = String.raw`[ap]\.? ?m\.?`;
export const OFFSET_PATTERN = String.raw`Z|UTC|GMT|(?:UTC|GMT)? ?[+-]\d\d(?::?\d\d)?|(?:UTC|GMT) ?[+-]\d(?::\d\d)?`;

/** Two digits name one of the hundred years that start here, unless the mapping gives others. */
const FIRST_SHORT_YEAR = 1950;

export const WIDEST_OFFSET = 14 * HOUR;
const MONTH_LENGTHS = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

/** `undefined` for a time that no clock shows. */
export function readClock(text: ClockText): Clock | undefined {
  let hour = Number(text.hour ?? 0);
  const minute = Number(text.minute ?? 0);
  const second = Number(text.second ?? 0);
  if (text.meridiem !== undefined) {
    const afternoon = /^p/i.test(text.meridiem);
    if (afternoon ? hour === 0 || hour > 23 : hour > 12) return undefined;
    hour = (hour % 12) + (afternoon ? 12 : 0);
  }
  const milliseconds = text.fraction ? Number(text.fraction.slice(0, 3).padEnd(3, '0')) : 0;
  const time = hour * HOUR + minute * MINUTE + second * SECOND + milliseconds;
  const offset = text.offset === undefined ? undefined : readOffset(text.offset);
  // 24:00 is allowed: it is how ISO 8601 and some payroll systems end a day.
  if (minute > 59 || second > 59 || time > DAY || Number.isNaN(offset)) return undefined;
  return { time: text.hour === undefined ? undefined : time, offset };
}

function readOffset(text: string): number {
  const [, sign, hours = 0, minutes = 0] = /([+-])(\d\d?):?(\d\d)?$/.exec(text) ?? [];
  const size = Number(hours) * HOUR + Number(minutes) * MINUTE;
  if (Number(minutes) > 59 || size > WIDEST_OFFSET) return NaN;
  return sign === '-' ? -size : size;
}

/** `undefined` if there is no such day, or if it does not fall on the weekday that was written. */
export function writtenDate(
  yearDigits: string,
  month: number,
  day: number,
  clock: Clock,
  weekday?: number,
): WrittenDate | undefined {
  const shortYear = yearDigits.length === 2;
  if (!shortYear && yearDigits.length !== 4) return undefined;
  let year = Number(yearDigits);
  if (shortYear) year += 1900 + year < FIRST_SHORT_YEAR ? 2000 : 1900;
  const leapDay = month === 2 && year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
  if (!(day >= 1 && day <= (MONTH_LENGTHS[month - 1] ?? 0) + (leapDay ? 1 : 0))) return undefined;
  const date = { year, month, day, time: clock.time, offset: clock.offset, shortYear };
  if (weekday !== undefined && new Date(midnight(date)).getUTCDay() !== weekday) return undefined;
  return date;
}

/** The start of the day, counted as if its wall clock were UTC. */
export function midnight({ year, month, day }: WrittenDate): number {
  // Date.UTC would move the years before 100 into the twentieth century.
  return year < 100
    ? new Date(0).setUTCFullYear(year, month - 1, day)
    : Date.UTC(year, month - 1, day);
}

/** `2026-01-31` */
export function isoDay({ year, month, day }: WrittenDate): string {
  const pad = (field: number, width: number): string => String(field).padStart(width, '0');
  return `${pad(year, 4)}-${pad(month, 2)}-${pad(day, 2)}`;
}

/** `2026-01-31T09:00:00Z`, with milliseconds if there are any. */
export function isoInstant(epochMilliseconds: number): string {
  return new Date(epochMilliseconds).toISOString().replace('.000Z', 'Z');
}
