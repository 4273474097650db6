import { groupBy } from '../../collections.ts';
import type { DataverseClient } from '../../dataverse/client.ts';
import { columnsNamed, type Table } from '../../dataverse/metadata/table.ts';
import { readByIds } from '../../dataverse/records/find-records.ts';
import type { Cell } from '../../source/cell.ts';
import { MODIFIED_ON } from '../../source/workbook/dynamics-export.ts';
import { cellText } from '../../values/cell-text.ts';
import { knownZones, offsetAt } from '../../values/dates/time-zone.ts';
import { MINUTE, SECOND } from '../../values/dates/written-date.ts';
import { parseGuid } from '../../values/guid.ts';

const MOST_ROWS_ASKED = 200;
const QUARTER_HOUR = 15 * MINUTE;
const WIDEST_OFFSET = 14 * 4 * QUARTER_HOUR;

/** A record's Modified On, and how far ahead of it the file's is. */
interface Sample {
  readonly instant: number;
  readonly offset: number;
}

export interface ZoneCheck {
  /** Whether some row's Modified On is its record's, when read in the zone. */
  readonly isConfirmed: boolean;
  /** A zone in which more of them are. */
  readonly better?: string;
}

/** An export does not name its time zone, but Modified On shows it in records that are unchanged. */
export async function checkZone(
  zone: string,
  rows: { readonly ids: readonly Cell[]; readonly modifiedOn: readonly Cell[] },
  { client, table }: { readonly client: DataverseClient; readonly table: Table },
): Promise<ZoneCheck> {
  const dated = rows.modifiedOn.flatMap((cell, at) => {
    const id = parseGuid(cellText(rows.ids[at] ?? null));
    return id && cell instanceof Date ? { id, cell } : [];
  });
  // From all over the file, to meet both summer and winter in one that is sorted by date.
  const step = Math.ceil(dated.length / MOST_ROWS_ASKED);
  const asked = dated.filter((_, at) => at % step === 0);
  const columns = columnsNamed(table, [MODIFIED_ON]);
  const records = await readByIds(
    { client, table, columns },
    asked.map(({ id }) => id),
  );
  const samples = asked.flatMap(({ id, cell }) => {
    const stored = records.get(id)?.fields[MODIFIED_ON];
    if (typeof stored !== 'string') return [];
    const instant = Math.floor(Date.parse(stored) / SECOND) * SECOND;
    return { instant, offset: Math.round(cell.getTime() / SECOND) * SECOND - instant };
  });
  return judge(zone, samples);
}

function judge(zone: string, samples: readonly Sample[]): ZoneCheck {
  const fits = (name: string, { instant, offset }: Sample): boolean =>
    offsetAt(name, instant) === offset;
  const others = samples.filter((sample) => !fits(zone, sample));
  const agreeing = samples.length - others.length;
  const isConfirmed = agreeing > 0;

  // A later edit is seldom a whole number of quarter hours later, to the second. A zone always is.
  const shifted = others.filter(
    ({ offset }) => offset % QUARTER_HOUR === 0 && Math.abs(offset) <= WIDEST_OFFSET,
  );
  const byOffset = [...groupBy(shifted, ({ offset }) => offset).values()];
  const witness = byOffset.sort((a, b) => b.length - a.length)[0]?.[0];
  if (!witness) return { isConfirmed };

  // Among many records that have changed, one can fit some zone by chance.
  let most = agreeing + (others.length > 2 ? 1 : 0);
  let better: string | undefined;
  for (const name of knownZones()) {
    if (most >= agreeing + shifted.length) break;
    const score = fits(name, witness) ? samples.filter((sample) => fits(name, sample)).length : 0;
    if (score > most) [better, most] = [name, score];
  }
  return { isConfirmed, better };
}
