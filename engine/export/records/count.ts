import { PAGE_SIZE, type DataverseClient } from '../../dataverse/client.ts';
import { MOST_WITHOUT_COOKIE } from '../../dataverse/fetch-xml.ts';
import type { Table } from '../../dataverse/metadata/table.ts';
import { encodeFilter } from '../../dataverse/records/filter.ts';
import { recordsIn } from '../../dataverse/records/find-records.ts';
import { count } from '../../wording.ts';
import { hasRanges, unlessRefused } from './ordered-read.ts';
import { idAfter } from './read-table.ts';

export interface RecordCount {
  readonly count: number;
  /** `about` comes from a figure that Dataverse renews once a day. */
  readonly is: 'exact' | 'about' | 'at-least';
}

interface CountRequest {
  readonly client: DataverseClient;
  readonly table: Table;
  readonly filter?: string;
  /** Counting stops at this many. */
  readonly most: number;
  /** The filter alone decides, so Dataverse can count. */
  readonly isPlainQuery: boolean;
  readonly isAllRecords: boolean;
  readonly ids: () => AsyncIterable<readonly unknown[]>;
}

export async function countRecords(request: CountRequest): Promise<RecordCount> {
  const { table, filter, most, isPlainQuery, isAllRecords, ids } = request;
  let counted = 0;
  // Dataverse stops counting at one page, and in an elastic table sooner.
  const canAsk = isPlainQuery && most <= PAGE_SIZE && hasRanges(table);
  const told = canAsk ? await askForCount(request) : undefined;
  if (typeof told === 'number') {
    counted = told;
    if (counted < PAGE_SIZE) return { count: counted, is: 'exact' };
  } else if (isPlainQuery && !filter && hasRanges(table) && (await reaches(request, most))) {
    counted = most;
  } else {
    for await (const block of ids()) if ((counted += block.length) >= most) break;
    if (counted < most) return { count: counted, is: 'exact' };
  }
  const daily = isAllRecords ? await recordsIn(request) : undefined;
  return daily && daily >= counted
    ? { count: daily, is: 'about' }
    : { count: counted, is: 'at-least' };
}

async function askForCount({ client, table, filter }: CountRequest): Promise<unknown> {
  const where = filter ? `&$filter=${encodeFilter(filter)}` : '';
  const path = `${table.entitySet}?$select=${table.primaryId}&$top=1&$count=true${where}`;
  return (await client.readIfAllowed(path))?.['@odata.count'];
}

/** Whether the table is sure to have so many records. Skipping them is far quicker than reading. */
async function reaches(request: CountRequest, records: number): Promise<boolean> {
  let id: string | undefined;
  for (let left = records; left > 0; left -= MOST_WITHOUT_COOKIE) {
    id = await idAfter(request, id, Math.min(left, MOST_WITHOUT_COOKIE)).catch(unlessRefused);
    if (id === undefined) return false;
  }
  return true;
}

/** Such as "12 records", "about 80,000 records" or "5,000 records or more". */
export function describeCount({ count: amount, is }: RecordCount): string {
  const records = count(amount, 'record');
  return is === 'exact' ? records : is === 'about' ? `about ${records}` : `${records} or more`;
}
