// A cursor is one request at a time. To read faster, the server is asked for the value that lies
// about a page further on in its own order, and the ranges between such values are read side by
// side. Only the server compares values, so any order of ids and any spread of them will do. The
// ranges meet and never overlap, so a record that comes or goes meanwhile shifts no other.
import { PAGE_SIZE, type DataverseClient } from '../../dataverse/client.ts';
import { DataverseError } from '../../dataverse/dataverse-error.ts';
import { MOST_WITHOUT_COOKIE } from '../../dataverse/fetch-xml.ts';
import type { Table } from '../../dataverse/metadata/table.ts';
import type { StoredRecord } from '../../dataverse/records/record.ts';
import { pageSizeFor } from './page-size.ts';

export interface Page {
  readonly records: readonly StoredRecord[];
  /** The last row's value in the column that ranges are cut on, if it has one. */
  readonly last?: string;
  /** Absent on the last page of its range. */
  readonly next?: () => Promise<Page>;
}

/** An end that is absent is open. */
export interface Range {
  readonly from?: string;
  readonly to?: string;
}

export interface OrderedQuery {
  readonly client: DataverseClient;
  read(range: Range, pageSize: number): Promise<Page>;
  /** The value that is `rows` rows after `from`, if there is one. Absent where ranges cannot be cut. */
  readonly boundary?: (from: string | undefined, rows: number) => Promise<string | undefined>;
}

export type Blocks<Result = void> = AsyncGenerator<readonly StoredRecord[], Result>;

/** Pages that are read or held at once, however many requests the server would take. */
const MOST_AHEAD = 5;
/** Leaves room for records that are added between finding a boundary and reading up to it. */
const FULLNESS = 0.98;
/** Pages this small hold long text. */
const SMALL_PAGE = PAGE_SIZE / 10;

/** The queries of other tables are not SQL Server's, and need not compare values as they sort them. */
export function hasRanges({ elastic, virtual }: Table): boolean {
  return !elastic && !virtual;
}

/** Every record of the query in its order, a page at a time. One that fits a page takes one request. */
export async function* readInOrder(query: OrderedQuery, pageSize: number): Blocks {
  // Not every host can ask for a small page, but a range is as small everywhere.
  if (pageSize <= SMALL_PAGE && (yield* inRanges(query, undefined, pageSize))) return;
  let next: Page['next'] = () => query.read({}, pageSize);
  let last: string | undefined;
  let size = pageSize;
  const given: string[] = [];
  while (next && last === undefined) {
    let records: Page['records'];
    ({ records, last, next } = await next());
    size = pageSizeFor(records) ?? size;
    if (last !== undefined) given.push(...records.map(({ id }) => id));
    yield records;
  }
  if (next && !(yield* inRanges(query, last, size, given))) yield* follow(next);
}

/** Only rows that tie with the last can come again. Any other shows that sorting and comparing differ. */
function carriesOn(given: readonly string[], { records }: Page): boolean {
  const ids = new Set(records.map(({ id }) => id));
  const firstRepeated = given.findIndex((id) => ids.has(id));
  return firstRepeated < 0 || given.slice(firstRepeated).every((id) => ids.has(id));
}

export async function firstOf(blocks: Blocks, most: number): Promise<StoredRecord[]> {
  const found: StoredRecord[] = [];
  for await (const records of blocks) if (found.push(...records) >= most) break;
  return found.slice(0, most);
}

export async function* follow(next: Page['next']): Blocks {
  while (next) {
    const page: Page = await next();
    yield page.records;
    next = page.next;
  }
}

/**
 * The records after `start`. False, with none given, where a cursor has to read them.
 *
 * @param given The ids of the page that ended at `start`.
 */
async function* inRanges(
  query: OrderedQuery,
  start: string | undefined,
  firstSize: number,
  given: readonly string[] = [],
): Blocks<boolean> {
  const { client, boundary } = query;
  if (!boundary || client.parallelism < 2) return false;
  let pageSize = firstSize;
  /** The share of a range's rows that come back. Boundaries may count rows that a filter leaves out. */
  let share = 1;
  let isOver = false;

  async function* cutRanges(
    find: NonNullable<typeof boundary>,
  ): AsyncGenerator<{ range: Range; rows: number }, void> {
    for (let from = start; !isOver;) {
      const rows = Math.ceil((pageSize * FULLNESS) / share);
      // Where few rows match, a cursor passes over the others in fewer requests.
      const to =
        rows > MOST_WITHOUT_COOKIE ? undefined : await find(from, rows).catch(unlessRefused);
      const isLast = to === undefined || to === from;
      if (isLast && from === start) return;
      yield { range: { from, to: isLast ? undefined : to }, rows };
      if (isLast) return;
      from = to;
    }
  }
  const ranges = cutRanges(boundary);

  async function readNextRange(): Promise<Page | undefined> {
    const { done, value } = await ranges.next();
    if (done || isOver) return undefined;
    const page = await query.read(value.range, pageSize);
    pageSize = pageSizeFor(page.records) ?? pageSize;
    share = page.next ? Math.min(1, 2 * share) : Math.min(1, page.records.length / value.rows);
    return page;
  }

  const ahead: Promise<Page | undefined>[] = [];
  try {
    for (let isFirst = true; ; isFirst = false) {
      // One more than the pacer lets through, so that a range is ready when a request ends.
      while (ahead.length < Math.min(client.parallelism + 1, MOST_AHEAD)) {
        const page = readNextRange();
        // Its failure is thrown in its turn.
        page.catch(() => undefined);
        ahead.push(page);
      }
      const page = await (isFirst ? ahead.shift()?.catch(unlessRefused) : ahead.shift());
      if (!page) return !isFirst;
      if (isFirst && !carriesOn(given, page)) return false;
      yield page.records;
      yield* follow(page.next);
    }
  } finally {
    isOver = true;
  }
}

/** Ranges only save time, so a table or a filter that cannot have them is read without. */
export function unlessRefused(error: unknown): undefined {
  if (error instanceof DataverseError) return undefined;
  throw error;
}
