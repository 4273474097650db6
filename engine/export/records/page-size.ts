import { PAGE_SIZE } from '../../dataverse/client.ts';
import type { RecordQuery } from '../../dataverse/records/find-records.ts';
import { typicalSize } from '../../dataverse/records/record-size.ts';
import type { StoredRecord } from '../../dataverse/records/record.ts';
import { sizeOf } from '../../size.ts';

/** What a page may hold, in the units of `sizeOf`. Several pages are in memory at once. */
const PAGE_ROOM = 4_000_000;
/** A value's name and annotations take more of a reply than most values do. */
const SIZE_PER_COLUMN = 16;

/** How many records to ask for before any have been seen. */
export async function firstPageSize(
  query: Pick<RecordQuery, 'client' | 'table' | 'columns'>,
): Promise<number> {
  return fitting(await typicalSize(query, PAGE_SIZE), query.columns.length);
}

/** How many records like these to ask for. */
export function pageSizeFor(records: readonly StoredRecord[]): number | undefined {
  const [first] = records;
  return first && fitting(sizeOf(records) / records.length, Object.keys(first.fields).length);
}

function fitting(size: number, columns: number): number {
  return Math.min(PAGE_SIZE, Math.ceil(PAGE_ROOM / (size + columns * SIZE_PER_COLUMN)));
}
