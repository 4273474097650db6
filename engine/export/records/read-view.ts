// A view's records, each once, in the view's order.
import { chunk } from '../../collections.ts';
import { PAGE_SIZE } from '../../dataverse/client.ts';
import { element, fetchPath, hasMoreRecords, pagingCookie } from '../../dataverse/fetch-xml.ts';
import { MOST_WITHOUT_COOKIE, type XmlElement } from '../../dataverse/fetch-xml.ts';
import type { Json } from '../../dataverse/gateway.ts';
import { findColumn, propertyName, type Column } from '../../dataverse/metadata/table.ts';
import type { StoredRecord } from '../../dataverse/records/record.ts';
import { quote } from '../../wording.ts';
import { IdSet } from './id-set.ts';
import {
  follow,
  hasRanges,
  readInOrder,
  type Blocks,
  type OrderedQuery,
  type Page,
} from './ordered-read.ts';
import { firstPageSize } from './page-size.ts';
import { toRecords, type RecordsWanted } from './to-records.ts';
import { isTrue, type ViewQuery } from './view-query.ts';

export interface ViewRead extends RecordsWanted {
  readonly view: ViewQuery;
}

/** Their query stays within the 16 kB that proxies allow. */
const IDS_AT_ONCE = 100;

/** With `pageSize`, pages are that small and none is read before it is asked for. */
export async function* readView(read: ViewRead, pageSize?: number): Blocks {
  const { view, table, columns, warn } = read;
  const own = columns.filter(({ name }) => findColumn(table, name));
  const size = pageSize ?? (await firstPageSize({ ...read, columns: own }));
  const seen = new IdSet();
  const unseen = (records: readonly StoredRecord[]): StoredRecord[] =>
    records.filter(({ id }) => seen.add(id));

  const sorted = new ViewPages(read, true);
  let rowsLeft = view.top ?? Infinity;
  const isLazy = pageSize !== undefined || view.top !== undefined;
  for await (const records of isLazy
    ? sorted.byCursor(Math.min(size, rowsLeft))
    : sorted.all(size)) {
    yield unseen(records.slice(0, rowsLeft));
    if ((rowsLeft -= records.length) <= 0) return;
  }
  if (!sorted.mayHaveMissed || view.top) return;
  for await (const records of new ViewPages(read, false).all(size)) {
    const missed = unseen(records);
    if (missed.length === 0) continue;
    warn?.(
      `Dataverse could not give every record in the order of the view ${quote(view.name)}. The others are at the end.`,
    );
    yield missed;
  }
}

/** Those of the records that the view has. */
export async function* readViewAmong(read: ViewRead, ids: readonly string[]): Blocks {
  for (const some of chunk(ids, IDS_AT_ONCE))
    yield* new ViewPages(read, false).byCursor(PAGE_SIZE, [among(read.table.primaryId, some)]);
}

/** The view's rows in one order. A row can come twice. */
class ViewPages {
  /** Pages were counted off without a cookie: a delete shifts them, and they end at a limit. */
  mayHaveMissed = false;
  readonly #read: ViewRead;
  readonly #keepsLinkOrders: boolean;
  readonly #orders: readonly XmlElement[];
  /** The first column of the sort, if ranges can be cut on it. */
  readonly #cut?: { readonly attribute: string; readonly isDescending: boolean };
  #hasSeenEmpty = false;

  /** @param isSorted Whether the order is the view's, or that of the ids. */
  constructor(read: ViewRead, isSorted: boolean) {
    const { view, table } = read;
    this.#read = read;
    this.#keepsLinkOrders = isSorted && view.hasLinkOrders;
    const orders = isSorted ? view.orders : [];
    // Rows that tie keep their places only if the id decides. It would outrank a link's own sort.
    const needsId =
      !this.#keepsLinkOrders &&
      !orders.some(({ attributes: it }) => it.attribute === table.primaryId && !it.entityname);
    this.#orders = needsId ? [...orders, element('order', { attribute: table.primaryId })] : orders;

    const { attribute = '', entityname, descending } = this.#orders[0]?.attributes ?? {};
    const column = entityname ? undefined : findColumn(table, attribute);
    // Choices and lookups are sorted by their labels, and compared by their values.
    const isCompared =
      attribute === table.primaryId || (column?.type === 'string' && !column.secured);
    if (isCompared && hasRanges(table)) {
      this.#cut = { attribute, isDescending: isTrue(descending) };
    }
  }

  byCursor(pageSize: number, conditions: readonly XmlElement[] = []): Blocks {
    return follow(() => this.#page(conditions, pageSize));
  }

  async *all(pageSize: number): Blocks {
    const { client, table } = this.#read;
    const cut = this.#cut;
    if (!cut) return yield* this.byCursor(pageSize);
    const { attribute, isDescending } = cut;
    const test = (operator: string, value?: string): XmlElement[] =>
      value === undefined ? [] : [element('condition', { attribute, operator, value })];
    const [after, from, before] = isDescending ? ['lt', 'le', 'gt'] : ['gt', 'ge', 'lt'];
    let hasUsedRanges = false;
    const query: OrderedQuery = {
      client,
      read: (range, size) => {
        const conditions = [...test(from, range.from), ...test(before, range.to)];
        hasUsedRanges ||= conditions.length > 0;
        return this.#page(conditions, size);
      },
      boundary: async (start, rows) => {
        // A first range with an open start would leave the empty values to the end.
        if (start === undefined) return undefined;
        const paging = { count: '1', page: String(rows) };
        const { value } = await client.read(this.#path([attribute], test(after, start), paging));
        const found = (value as Json[])[0]?.[attribute] as string | undefined;
        // XML cannot carry most control characters.
        return found && /\p{Cc}/u.test(found) ? undefined : found;
      },
    };
    yield* readInOrder(query, pageSize);
    // No range holds the empty values. Unless they came first, they come last.
    if (!hasUsedRanges || this.#hasSeenEmpty || attribute === table.primaryId) return;
    yield* follow(() =>
      this.#page([element('condition', { attribute, operator: 'null' })], pageSize),
    );
  }

  #path(
    names: readonly string[],
    conditions: readonly XmlElement[],
    paging: XmlElement['attributes'],
  ): string {
    const { view, table } = this.#read;
    const [orders, keepsLinkOrders] = [this.#orders, this.#keepsLinkOrders];
    // A query with `distinct` has to select what it sorts on.
    const sortedOn = orders.flatMap(({ attributes: { entityname, attribute } }) =>
      attribute ? (entityname ? `${entityname}.${attribute}` : attribute) : [],
    );
    const all = [table.primaryId, ...names, ...sortedOn];
    return fetchPath(
      table,
      view.fetch({ names: all, orders, keepsLinkOrders, conditions, paging }),
    );
  }

  async #page(
    conditions: readonly XmlElement[],
    size: number,
    number = 1,
    cookie?: string,
  ): Promise<Page> {
    const { client, table, columns } = this.#read;
    const { primaryId } = table;
    const hasMoney = columns.some(({ type, name }) => type === 'money' && findColumn(table, name));
    const names = [
      ...columns.map(({ name }) => name),
      ...(hasMoney ? ['transactioncurrencyid'] : []),
    ];
    const paging = { count: String(size), page: String(number), 'paging-cookie': cookie };
    const reply = await client.read(this.#path(names, conditions, paging), {
      annotations: true,
      primaryId,
      pathOfRecords: (ids) =>
        this.#path(names, [among(primaryId, ids)], { count: String(PAGE_SIZE) }),
    });
    const rows = reply.value as Json[];
    const related = columns.filter(({ name }) => name.includes('.'));
    const records = await toRecords(
      this.#read,
      related.length > 0 ? rows.map((row) => withRelated(row, related)) : rows,
    );
    const valueOf = (row?: Json): unknown => (this.#cut && row?.[this.#cut.attribute]) ?? undefined;
    this.#hasSeenEmpty ||= rows.length > 0 && valueOf(rows[0]) === undefined;
    const last = valueOf(rows.at(-1)) as string | undefined;
    const hasMore = Boolean(reply['@odata.nextLink']) || hasMoreRecords(reply);
    if (!(hasMore ?? rows.length >= size)) return { records, last };

    const nextCookie = pagingCookie(reply);
    const lastId = records.at(-1)?.id;
    if (!nextCookie && this.#cut?.attribute === primaryId && !this.#cut.isDescending) {
      const after = element('condition', { attribute: primaryId, operator: 'gt', value: lastId });
      const others = conditions.filter(({ attributes }) => attributes.operator !== 'gt');
      return { records, last, next: () => this.#page([...others, after], size) };
    }
    // A single full page that promises no more is most likely the whole.
    this.mayHaveMissed ||= !nextCookie && (hasMore === true || number > 1);
    if (!nextCookie && (number + 1) * size > MOST_WITHOUT_COOKIE) return { records, last };
    return { records, last, next: () => this.#page(conditions, size, number + 1, nextCookie) };
  }
}

function among(attribute: string, ids: readonly string[]): XmlElement {
  const values = ids.map((text) => ({ ...element('value'), text }));
  return element('condition', { attribute, operator: 'in' }, values);
}

/** Puts the values of related tables under the names that `toRecord` looks for. */
export function withRelated(row: Json, related: readonly Column[]): Json {
  const renamed: Record<string, unknown> = { ...row };
  for (const key in row) {
    // Some servers spell the dot as XML does in a name.
    const [property = '', annotation] = key.replace('_x002e_', '.').split('@');
    const column = related.find((it) => property === it.name || property === propertyName(it));
    if (column) renamed[propertyName(column) + (annotation ? `@${annotation}` : '')] = row[key];
  }
  return renamed;
}
