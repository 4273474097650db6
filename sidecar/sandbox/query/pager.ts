import { badRequest } from '../refusal.ts';
import type { Column } from '../schema/column.ts';
import { compareGuids, parseGuid } from '../store/guid.ts';
import type { Row } from '../store/row.ts';
import type { TableRows } from '../store/table-rows.ts';
import type { RowFilter } from './row-filter.ts';
import { countIds } from './row-filter.ts';

export interface Ordering {
  readonly column: Column;
  readonly descending: boolean;
}

export interface Query {
  readonly rows: TableRows;
  readonly filter: RowFilter;
  readonly orderBy: readonly Ordering[];
}

export interface Page {
  readonly rows: readonly Row[];
  /** Where the next page starts; absent on the last. */
  readonly cookie?: string;
}

/** Above this, sorting an index's ids for every page costs more than walking the table once. */
const maxCandidates = 20_000;
const maxSortsKept = 16;

/** Cuts queries into pages, at a cost that grows with the table and not with its square. */
export class Pager {
  /** The sorted ids of queries that are being paged through, oldest first. */
  readonly #sorts = new Map<number, readonly string[]>();
  #sortCount = 0;

  page(query: Query, size: number, cookie?: string): Page {
    const [first] = query.orderBy;
    const byId = !first || (first.column === query.rows.table.primaryId && !first.descending);
    return byId ? pageById(query, size, cookie) : this.#pageOfSort(query, size, cookie);
  }

  #pageOfSort(query: Query, size: number, cookie: string | undefined): Page {
    if (cookie !== undefined && !/^\d+-\d+$/.test(cookie)) throw badCookie();
    const [sort = ++this.#sortCount, start = 0] = cookie?.split('-').map(Number) ?? [];
    const ids = this.#sorts.get(sort) ?? sortedIds(query);
    this.#sorts.delete(sort);
    const end = start + size;
    const rows = [...matching(query, ids.slice(start, end))];
    if (end >= ids.length) return { rows };

    this.#sorts.set(sort, ids);
    const [oldest = sort] = this.#sorts.keys();
    if (this.#sorts.size > maxSortsKept) this.#sorts.delete(oldest);
    return { rows, cookie: `${sort}-${end}` };
  }
}

/** The cookie is the last id served, so rows that come and go meanwhile shift nothing. */
function pageById(query: Query, size: number, cookie: string | undefined): Page {
  if (cookie !== undefined && !parseGuid(cookie)) throw badCookie();
  const rows: Row[] = [];
  for (const row of matching(query, idsAfter(query, cookie))) {
    if (rows.length === size)
      return { rows, cookie: rows.at(-1)?.[query.rows.table.primaryId.slot]?.toString() };
    rows.push(row);
  }
  return { rows };
}

function idsAfter({ rows, filter }: Query, last?: string): Iterable<string> {
  const sets = filter.candidates?.();
  if (!sets || countIds(sets) > maxCandidates) {
    return upTo(filter.scan?.(last) ?? rows.idsAfter(last), filter.highestId);
  }
  return [...new Set(sets.flatMap((set) => [...set]))]
    .filter((id) => last === undefined || compareGuids(id, last) > 0)
    .sort(compareGuids);
}

function* upTo(ids: Iterable<string>, highest: string | undefined): Generator<string> {
  for (const id of ids) {
    if (highest !== undefined && compareGuids(id, highest) > 0) return;
    yield id;
  }
}

function* matching({ rows, filter }: Query, ids: Iterable<string>): Generator<Row> {
  for (const id of ids) {
    const row = rows.get(id);
    if (row && filter.test(row)) yield row;
  }
}

function sortedIds(query: Query): string[] {
  const { collation, table } = query.rows;
  const sorted = [...matching(query, idsAfter(query))].sort((a, b) => {
    for (const { column, descending } of query.orderBy) {
      const order = collation.compare(column, a[column.slot], b[column.slot]);
      if (order !== 0) return descending ? -order : order;
    }
    return 0;
  });
  return sorted.map((row) => String(row[table.primaryId.slot]));
}

function badCookie(): Error {
  return badRequest('The $skiptoken is not one that this query gave out.');
}
