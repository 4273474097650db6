import { knownZones, offsetAt } from '../values/dates/time-zone.ts';
import { DAY, MINUTE } from '../values/dates/written-date.ts';
import type { DataverseClient } from './client.ts';

const SEASONS = ['daylight', 'standard'] as const;
const SETTINGS = [
  'bias',
  ...SEASONS.flatMap((season) => ['bias', 'month', 'day', 'dayofweek'].map((of) => season + of)),
];

/** Gives the number in the `usersettings` column of that name, less its `timezone` prefix. */
type Settings = (name: string) => number;

/**
 * The IANA zone that keeps the same time this year as the user's personal options say. Dataverse
 * knows zones only by Windows codes and rules. `undefined` when it will not tell.
 */
export async function userTimeZone(client: DataverseClient): Promise<string | undefined> {
  const select = SETTINGS.map((name) => `timezone${name}`).join(',');
  const row = await client.readIfAllowed(
    `usersettingscollection(${await client.userId()})?$select=${select}`,
  );
  if (typeof row?.timezonebias !== 'number') return undefined;
  const settings: Settings = (name) => Number(row[`timezone${name}`] ?? 0);
  const probes = probesOf(settings, new Date(client.clock.now()).getUTCFullYear());
  return knownZones().find((zone) =>
    probes.every(([instant, offset]) => offsetAt(zone, instant) === offset),
  );
}

/** Instants that tell the zone from others, each with the offset that it must have then. */
function probesOf(settings: Settings, year: number): (readonly [number, number])[] {
  // A bias is the minutes to add to local time to get UTC.
  const [summer = 0, winter = 0] = SEASONS.map(
    (season) => -(settings('bias') + settings(`${season}bias`)) * MINUTE,
  );
  if (settings('daylightmonth') === 0) {
    return [0, 6].map((month) => [Date.UTC(year, month, 15), winter]);
  }
  return SEASONS.flatMap((season) => {
    const [before, after] = season === 'daylight' ? [winter, summer] : [summer, winter];
    const noon = dayOfChange(settings, season, year) + DAY / 2 - before;
    return [[noon - DAY, before] as const, [noon + DAY, after] as const];
  });
}

/** A rule names the first to fifth such weekday of a month, and the fifth means the last. */
function dayOfChange(settings: Settings, season: string, year: number): number {
  const month = settings(`${season}month`) - 1;
  const first = new Date(Date.UTC(year, month, 1));
  const wait = (settings(`${season}dayofweek`) - first.getUTCDay() + 7) % 7;
  const day = first.getTime() + (wait + 7 * (settings(`${season}day`) - 1)) * DAY;
  return new Date(day).getUTCMonth() === month ? day : day - 7 * DAY;
}
