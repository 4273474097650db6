// The order of a FetchXML query's rows, and the paging cookie that marks a place in it.
import { annotationsOf, formattedValue } from '../odata/annotations.ts';
import type { Column } from '../schema/column.ts';
import { text } from '../schema/column.ts';
import type { Value } from '../store/row.ts';
import type { Session } from '../store/session.ts';
import { conditionValue } from './conditions.ts';
import { requireColumn, sourceOf, type Joined, type Source } from './sources.ts';
import { badFetch, readXml, xmlText } from './xml.ts';

export type SortKey = readonly (Value | undefined)[];

interface Order {
  readonly source: Source;
  readonly column: Column;
  readonly descending: boolean;
}

export class Sort {
  readonly #session: Session;
  readonly #orders: readonly Order[];
  /** For each order, the column whose rules compare it. A label is compared as text. */
  readonly #compared: readonly Column[];

  /** The `entity`'s orders come before those inside links. The id settles the rest. */
  constructor(session: Session, sources: readonly [Source, ...Source[]]) {
    const [root] = sources;
    const orders = sources.flatMap((within) =>
      within.node.all('order').map((node): Order => {
        node.allow(['attribute', 'descending', 'entityname']);
        const source = sourceOf(node, within, sources);
        const column = requireColumn(source, node.required('attribute'));
        return { source, column, descending: node.flag('descending') };
      }),
    );
    const id = { source: root, column: root.table.primaryId, descending: false };
    const hasId = orders.some(({ source, column }) => source === root && column === id.column);
    this.#session = session;
    this.#orders = hasId ? orders : [...orders, id];
    this.#compared = this.#orders.map(({ column }) =>
      isByLabel(column) ? { ...column, type: text(4000) } : column,
    );
  }

  /** The table keeps its rows in this order already. */
  get isById(): boolean {
    const [{ source, column, descending }] = this.#orders as [Order];
    return !source.parent && column === source.table.primaryId && !descending;
  }

  get hasCookie(): boolean {
    return this.#orders.every(({ source }) => !source.parent);
  }

  keyOf(joined: Joined): SortKey {
    return this.#orders.map(({ source, column }) => {
      const row = joined[source.position];
      if (!row || !isByLabel(column)) return row?.[column.slot];
      return annotationsOf(this.#session.database, row, column)[formattedValue];
    });
  }

  compare(a: SortKey, b: SortKey): number {
    const { collation } = this.#session.database;
    for (const [at, column] of this.#compared.entries()) {
      const order = collation.compare(column, a[at], b[at]);
      if (order !== 0) return this.#orders[at]?.descending ? -order : order;
    }
    return 0;
  }

  /** The annotation: an element, whose `pagingcookie` is more XML that has been URL-encoded twice. */
  cookie(page: number, first: SortKey, last: SortKey): string {
    const marks = this.#compared.map((column, at) => {
      const mark = (name: string, value: Value | undefined): string =>
        value === undefined ? `${name}null="1"` : `${name}="${xmlText(spelling(column, value))}"`;
      return `<${column.name} ${mark('last', last[at])} ${mark('first', first[at])} />`;
    });
    const inner = `<cookie page="${page}">${marks.join('')}</cookie>`;
    const encoded = encodeURIComponent(encodeURIComponent(inner));
    return `<cookie pagenumber="${page + 1}" pagingcookie="${encoded}" istracking="False" />`;
  }

  /** Where the page before `page` ended. The cookie of any other page is ignored. */
  keyBefore(page: number, cookie: string): SortKey | undefined {
    const root = readXml(cookie, 'cookie');
    if (root.required('page') !== String(page - 1)) return undefined;
    return this.#compared.map((column, at) => {
      const mark = root.nodes[at];
      if (mark?.tag !== column.name) throw badFetch('Paging Cookie And Query Do Not Match.');
      return mark.flag('lastnull') ? undefined : conditionValue(column, mark.required('last'));
    });
  }
}

/** Lookups are sorted by their records' names, and choices by their labels. */
function isByLabel({ type }: Column): boolean {
  return 'targets' in type || ('options' in type && type.kind !== 'boolean');
}

function spelling({ type }: Column, value: Value): string {
  if (type.kind === 'guid') return `{${String(value).toUpperCase()}}`;
  if (type.kind !== 'datetime') return String(value);
  return new Date(Number(value))
    .toISOString()
    .slice(0, type.behavior === 'DateOnly' ? 10 : undefined);
}
