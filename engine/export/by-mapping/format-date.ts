import { isKnownLocale } from '../../values/conventions/locale.ts';
import { splitFormat } from '../../values/dates/date-format.ts';
import { MINUTE } from '../../values/dates/written-date.ts';

/**
 * Writes dates in a mapping's `format`. They are wall-clock times, and `offset` is the milliseconds
 * by which their clock is ahead of UTC.
 */
export function dateFormatter(
  format: string,
  locale = 'en-US',
): (date: Date, offset: number) => string {
  const pieces = splitFormat(format);
  const isTwelveHours = pieces.some(({ field }) => field === 'meridiem');
  const language = isKnownLocale(locale) ? locale : 'en-US';

  function writerOf({ text, field }: (typeof pieces)[number]) {
    const padded = (number: number): string => String(number).padStart(text.length, '0');
    const names =
      (field === 'weekday' || (field === 'month' && text.length > 2)) &&
      new Intl.DateTimeFormat(language, {
        ...{ calendar: 'gregory', timeZone: 'UTC' },
        [field]: text.length === 3 ? 'short' : 'long',
      });
    return (date: Date, offset: number): string => {
      if (names) return names.format(date);
      const hour = date.getUTCHours();
      switch (field) {
        case 'year':
          return String(date.getUTCFullYear()).slice(-text.length);
        case 'month':
          return padded(date.getUTCMonth() + 1);
        case 'day':
          return padded(date.getUTCDate());
        case 'hour':
          return padded(isTwelveHours ? hour % 12 || 12 : hour);
        case 'minute':
          return padded(date.getUTCMinutes());
        case 'second':
          return padded(date.getUTCSeconds());
        case 'fraction':
          return padded(0);
        case 'meridiem':
          return hour < 12 ? 'AM' : 'PM';
        case 'offset':
          return offsetText(offset);
        default:
          return text;
      }
    };
  }
  const writers = pieces.map(writerOf);
  return (date, offset) => writers.map((write) => write(date, offset)).join('');
}

export function hasTwoDigitYear(format: string): boolean {
  return splitFormat(format).some(({ field, text }) => field === 'year' && text.length === 2);
}

function offsetText(offset: number): string {
  if (offset === 0) return 'Z';
  const clock = new Date(Math.round(Math.abs(offset) / MINUTE) * MINUTE).toISOString();
  return (offset < 0 ? '-' : '+') + clock.slice(11, 16);
}
