// A table's records by columns and an OData filter, in the server's order of ids.
import { element, fetchPath } from '../../dataverse/fetch-xml.ts';
import type { Json } from '../../dataverse/gateway.ts';
import { propertyName } from '../../dataverse/metadata/table.ts';
import { encodeFilter } from '../../dataverse/records/filter.ts';
import { CURRENCY, type StoredRecord } from '../../dataverse/records/record.ts';
import { firstOf, follow, hasRanges, readInOrder, type Page, type Range } from './ordered-read.ts';
import { firstPageSize } from './page-size.ts';
import { toRecords, type RecordsWanted } from './to-records.ts';

export interface TableRead extends RecordsWanted {
  /** OData, not percent-encoded. One that a user wrote has passed `checkFilter`. */
  readonly filter?: string;
}

/** Every record, several pages at once and in bounded memory. Lookups come with their names. */
export async function* readTable(read: TableRead): AsyncGenerator<readonly StoredRecord[]> {
  const { client, table } = read;
  yield* readInOrder(
    {
      client,
      read: (range, pageSize) => readPage(read, pathOfRange(read, range), pageSize),
      ...(hasRanges(table) && { boundary: (from, rows) => idAfter(read, from, rows) }),
    },
    await firstPageSize(read),
  );
}

/** The first of those records, in one request unless the server's pages are smaller. */
export async function firstOfTable(
  read: TableRead,
  most: number,
): Promise<readonly StoredRecord[]> {
  return firstOf(
    follow(() => readPage(read, `${pathOfRange(read, {})}&$top=${most}`)),
    most,
  );
}

/** The id that is `rows` records after `from`. OData cannot skip records, but FetchXML's pages can. */
export async function idAfter(
  { client, table }: Pick<TableRead, 'client' | 'table'>,
  from: string | undefined,
  rows: number,
): Promise<string | undefined> {
  const attribute = table.primaryId;
  const after = element('condition', { attribute, operator: 'gt', value: from });
  const entity = element('entity', { name: table.logicalName }, [
    element('attribute', { name: attribute }),
    element('order', { attribute }),
    ...(from === undefined ? [] : [element('filter', { type: 'and' }, [after])]),
  ]);
  const fetch = element('fetch', { count: '1', page: String(rows) }, [entity]);
  const { value } = await client.read(fetchPath(table, fetch));
  return (value as Json[])[0]?.[attribute] as string | undefined;
}

export function pathOfRange({ table, columns, filter }: TableRead, { from, to }: Range): string {
  const { entitySet, primaryId } = table;
  const currency = columns.some(({ type }) => type === 'money') ? [CURRENCY] : [];
  const properties = new Set([primaryId, ...columns.map(propertyName), ...currency]);
  const bounds = [from && `${primaryId} gt ${from}`, to && `${primaryId} le ${to}`].filter(Boolean);
  const tests = filter ? [...bounds, bounds.length > 0 ? `(${filter})` : filter] : bounds;
  const where = tests.length > 0 ? `&$filter=${encodeFilter(tests.join(' and '))}` : '';
  return `${entitySet}?$select=${[...properties].join()}&$orderby=${primaryId}${where}`;
}

async function readPage(read: TableRead, path: string, pageSize?: number): Promise<Page> {
  const { client, table, columns } = read;
  const annotations = columns.some(({ type }) => type === 'lookup');
  const reply = await client.read(path, { pageSize, annotations, primaryId: table.primaryId });
  const records = await toRecords(read, reply.value as Json[]);
  const link = reply['@odata.nextLink'];
  return {
    records,
    last: records.at(-1)?.id,
    next: typeof link === 'string' ? () => readPage(read, link, pageSize) : undefined,
  };
}
