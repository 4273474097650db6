import { Temporal } from 'temporal-polyfill';
import { DAY } from './written-date.ts';

/** Turns wall-clock times, counted as if they were UTC, into milliseconds since the epoch. */
export interface TimeZone {
  instant(wallClock: number): number | 'skipped' | 'repeated';
  /** The day's first moment, which is not midnight where clocks go forward at midnight. */
  startOfDay(midnight: number): number;
  /** The other way round: what clocks show at an instant. */
  wallClock(instant: number): number;
}

const same = (time: number): number => time;
const UTC: TimeZone = { instant: same, startOfDay: same, wallClock: same };

/** Many zones keep the same time. Of each such group, these are the names that most people know. */
const BEST_KNOWN = {
  Europe: 'London Berlin Helsinki Moscow',
  America:
    'New_York Chicago Denver Phoenix Los_Angeles Anchorage Halifax Mexico_City Bogota Sao_Paulo',
  Asia: 'Dubai Karachi Kolkata Bangkok Shanghai Tokyo',
  Africa: 'Lagos Johannesburg',
  Australia: 'Sydney Brisbane Adelaide',
  Pacific: 'Auckland Honolulu',
};

/** Every zone, the best known first. */
export function knownZones(): string[] {
  const first = Object.entries(BEST_KNOWN).flatMap(([area, cities]) =>
    cities.split(' ').map((city) => `${area}/${city}`),
  );
  return [...new Set(['UTC', ...first, ...Intl.supportedValuesOf('timeZone')])];
}

/** The milliseconds by which a zone's clocks are ahead of UTC. */
export function offsetAt(name: string, instant: number): number {
  const moment = Temporal.Instant.fromEpochMilliseconds(instant).toZonedDateTimeISO(name);
  return moment.offsetNanoseconds / 1e6;
}

export function openTimeZone(name: string): TimeZone {
  if (name.toUpperCase() === 'UTC') return UTC;
  const offsets = new Map<number, number>();

  function offsetOnDay(day: number): number {
    let offset = offsets.get(day);
    if (offset === undefined) {
      offset = offsetAt(name, day * DAY);
      offsets.set(day, offset);
    }
    return offset;
  }

  /** Temporal is slow, so it is asked about a single time only when the clocks change near it. */
  function farFromChange(wallClock: number): number | undefined {
    const day = Math.floor(wallClock / DAY);
    const offset = offsetOnDay(day - 1);
    return offset === offsetOnDay(day + 2) ? wallClock - offset : undefined;
  }

  const plain = (wallClock: number): Temporal.PlainDateTime =>
    Temporal.Instant.fromEpochMilliseconds(wallClock).toZonedDateTimeISO('UTC').toPlainDateTime();

  function nearChange(wallClock: number): number | 'skipped' | 'repeated' {
    const time = plain(wallClock);
    const earlier = time.toZonedDateTime(name, { disambiguation: 'earlier' });
    if (!earlier.toPlainDateTime().equals(time)) return 'skipped';
    const later = time.toZonedDateTime(name, { disambiguation: 'later' });
    return earlier.equals(later) ? earlier.epochMilliseconds : 'repeated';
  }

  return {
    instant: (wallClock) => farFromChange(wallClock) ?? nearChange(wallClock),
    startOfDay: (midnight) =>
      farFromChange(midnight) ??
      plain(midnight).toPlainDate().toZonedDateTime(name).epochMilliseconds,
    wallClock(instant) {
      const day = Math.floor(instant / DAY);
      const offset = offsetOnDay(day);
      return instant + (offset === offsetOnDay(day + 1) ? offset : offsetAt(name, instant));
    },
  };
}
