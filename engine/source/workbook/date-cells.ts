/** What a number format makes of a number. A `time` format shows no day, and may be a duration. */
export type Display = 'number' | 'date' | 'time';

const DAY = 86_400_000;
/** Day 0 of the 1900 system, and the day on which a time without a date is given. */
const EPOCH_1900 = Date.UTC(1899, 11, 30);
const EPOCH_1904 = Date.UTC(1904, 0, 1);
const EARLIEST = Date.parse('0001-01-01T00:00:00Z');
const LATEST = Date.parse('9999-12-31T23:59:59.999Z');
/** Excel counts a 29 February 1900 that never was, so earlier serials are a day short. */
const PHANTOM_LEAP_DAY = 60;

const BUILT_IN_TIMES = new Set([18, 19, 20, 21, 32, 33, 45, 46, 47, 75, 76, 78, 79, 80]);

/** The ids from 27 up, but for 45 to 47, belong to East Asian and Thai editions of Excel. */
export function builtInDisplay(id: number): Display {
  if (BUILT_IN_TIMES.has(id)) return 'time';
  const within = (first: number, last: number): boolean => id >= first && id <= last;
  return within(14, 22) || within(27, 36) || within(50, 58) || within(71, 81) ? 'date' : 'number';
}

export function customDisplay(code: string): Display {
  const [tokens = ''] = code
    // Literals, padding, colours, conditions and currencies; [h] and its like are elapsed time.
    .replace(/"[^"]*"|[\\_*].|\[(?!h+\]|m+\]|s+\])[^[\]]*\]/gi, '')
    .replace(/General|Standard|AM\/PM|A\/P/gi, '')
    .replace(/(s\]?)[.,]0+/gi, '$1')
    .split(';');
  if (/yy|dd/i.test(tokens)) return 'date';
  // Beside a digit placeholder, letters are a unit that the writer left unquoted.
  if (/[0#?]/.test(tokens)) return 'number';
  if (/[dy]/i.test(tokens)) return 'date';
  if (/[hs]|\[m/i.test(tokens)) return 'time';
  return /m/i.test(tokens) ? 'date' : 'number';
}

/** A number that no date has, such as a phone number in a date column, stays a number. */
export function fromSerial(serial: number, display: Display, date1904: boolean): Date | number {
  let epoch = date1904 ? EPOCH_1904 : EPOCH_1900;
  if (display === 'time') {
    if (serial >= 0 && serial < 1) epoch = EPOCH_1900;
  } else if (!date1904 && serial >= 1 && serial < PHANTOM_LEAP_DAY) {
    epoch += DAY;
  }
  const time = epoch + Math.round(serial * DAY);
  return time >= EARLIEST && time <= LATEST ? new Date(time) : serial;
}

/** The number and format that `fromSerial` reads as this date, in the 1900 system. */
export function toSerial(date: Date): { serial: number; format: string } {
  const days = (date.getTime() - EPOCH_1900) / DAY;
  const clock = date.getUTCMilliseconds() === 0 ? ':mm:ss' : ':mm:ss.000';
  // No serial shows as 31 December 1899, but a time of a day and more reads as it.
  if (days >= 0 && days < 2) return { serial: days, format: `hh${clock}` };
  const format = Number.isInteger(days) ? 'yyyy-mm-dd' : `yyyy-mm-dd hh${clock}`;
  if (days < 0) return { serial: days, format: `${format};"before 1900"` };
  return { serial: days < PHANTOM_LEAP_DAY + 1 ? days - 1 : days, format };
}

const ISO_CELL = /^(\d{4}-\d\d-\d\d)?(?:[T ]?(\d\d):(\d\d)(?::(\d\d(?:\.\d+)?))?)?(?:Z|\+00:00)?$/;
const ISO_DURATION = /^PT(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d+)?)S)?$/;

/** A cell of type "d". One with an offset is no wall-clock time, so it is left as text. */
export function fromIso(text: string): Date | string {
  const duration = ISO_DURATION.exec(text);
  const [, day, hours, minutes, seconds] = duration
    ? ['', undefined, ...duration.slice(1)]
    : (ISO_CELL.exec(text) ?? []);
  if ((day ?? hours ?? minutes ?? seconds) === undefined) return text;

  const midnight = new Date(day ?? EPOCH_1900);
  // The parser would roll 30 February over into March.
  if (day !== undefined && midnight.getUTCDate() !== Number(day.slice(8))) return text;
  const elapsed = (Number(hours ?? 0) * 60 + Number(minutes ?? 0)) * 60 + Number(seconds ?? 0);
  const time = midnight.getTime() + Math.round(elapsed * 1000);
  return time > LATEST || (!duration && elapsed > 86_400) ? text : new Date(time);
}
