// A reply's rows as records, with what the host may have done to them on the way found out.
import { chunk } from '../../collections.ts';
import type { DataverseClient } from '../../dataverse/client.ts';
import type { Json } from '../../dataverse/gateway.ts';
import { findColumn, type Column, type Table } from '../../dataverse/metadata/table.ts';
import { encodeFilter } from '../../dataverse/records/filter.ts';
import {
  isReference,
  nameIn,
  plainValue,
  toRecord,
  shownField,
} from '../../dataverse/records/record.ts';
import type { StoredRecord } from '../../dataverse/records/record.ts';
import { visitAll } from '../../event-loop.ts';
import { Refusal } from '../../refusal.ts';
import { mayBeRounded } from '../../values/numbers/doubles.ts';
import type { Value } from '../../values/value.ts';
import { quote } from '../../wording.ts';

export interface RecordsWanted {
  readonly client: DataverseClient;
  readonly table: Table;
  readonly columns: readonly Column[];
  /** May hear the same warning again. */
  readonly warn?: (warning: string) => void;
}

/** Their filter stays within the 16 kB that proxies allow. */
const NUMBERS_PER_CHECK = 100;
const ELSEWHERE = 'export with the dvload app or "dvload export"';

export async function toRecords(
  wanted: RecordsWanted,
  rows: Iterable<Json>,
): Promise<StoredRecord[]> {
  const { client, table, columns } = wanted;
  const records: StoredRecord[] = [];
  await visitAll(rows, (row) => records.push(toRecord(table, columns, row)));
  const { garblesText, roundsNumbers } = client.gateway.flaws ?? {};
  for (const column of columns) {
    if (garblesText) warnOfGarbled(wanted, column, records);
    if (roundsNumbers) await refuseRounded(wanted, column, records);
  }
  return records;
}

/** The gateway has read such text again several times, so it is most likely stored that way. */
function warnOfGarbled(
  { warn }: RecordsWanted,
  column: Column,
  records: readonly StoredRecord[],
): void {
  const isGarbled = records.some((record) => {
    const field = shownField(record, column);
    return String(isReference(field) ? field.name : field).includes('\ufffd\ufffd');
  });
  if (!isGarbled) return;
  warn?.(
    `Some text in ${quote(column.displayName)} holds "\ufffd\ufffd". It may be stored that way, or this host may have damaged it. To be sure, ${ELSEWHERE}.`,
  );
}

/** Most long numbers come through whole, and the server can say whether these have. */
async function refuseRounded(
  { client, table, warn }: RecordsWanted,
  column: Column,
  records: readonly StoredRecord[],
): Promise<void> {
  const valueOf = (record: StoredRecord): Value => plainValue(shownField(record, column));
  const doubtful = records.filter((record) => mayBeRounded(column, valueOf(record)));
  if (doubtful.length > 0 && !findColumn(table, column.name)) {
    return warn?.(
      `This host may have rounded the last digits of large numbers in ${quote(column.displayName)}. For every digit, ${ELSEWHERE}.`,
    );
  }
  const { entitySet, primaryId } = table;
  for (const some of chunk(doubtful, NUMBERS_PER_CHECK)) {
    const tests = some.map(
      (it) => `(${primaryId} eq ${it.id} and ${column.name} ne ${valueOf(it)})`,
    );
    const { value } = await client.read(
      `${entitySet}?$select=${primaryId}&$top=1&$filter=${encodeFilter(tests.join(' or '))}`,
    );
    const id = (value as Json[])[0]?.[primaryId] as string | undefined;
    if (id === undefined) continue;
    const name = nameIn(table, some.find((it) => it.id === id.toLowerCase())?.fields);
    throw new Refusal(
      'USAGE',
      `${quote(column.displayName)} of the record ${quote(name ?? id)} has more digits than this host can read, and would be rounded. Leave that column out, or ${ELSEWHERE}.`,
    );
  }
}
