// A view's FetchXML and layout, taken apart so that they can be asked for in other ways.
import { childrenNamed, descendants, element, parseXml } from '../../dataverse/fetch-xml.ts';
import type { XmlElement } from '../../dataverse/fetch-xml.ts';
import { tableByLogicalName, type Catalog } from '../../dataverse/metadata/catalog.ts';
import { findColumn, type Column, type Table } from '../../dataverse/metadata/table.ts';
import { Refusal } from '../../refusal.ts';
import { quote } from '../../wording.ts';
import type { View } from '../views.ts';

const LINK = 'link-entity';

export class ViewQuery {
  readonly name: string;
  /** The query option that has Dataverse run the view as it is stored. */
  readonly byId: string;
  /** The view shows no more rows than this. */
  readonly top?: number;
  /** In the layout's order. One of a related table is `alias.attribute`. Empty if it names none. */
  readonly columnNames: readonly string[];
  /** The sort on the table itself, or as far as it is stated there. */
  readonly orders: readonly XmlElement[];
  /** A related table has a sort of its own, which applies after `orders`. */
  readonly hasLinkOrders: boolean;
  readonly #table: Table;
  readonly #distinct?: string;
  readonly #filters: readonly XmlElement[];
  readonly #links: readonly XmlElement[];

  constructor({ id, kind, name, fetchXml, layoutXml }: View, table: Table) {
    const fetch = parsePart(name, fetchXml);
    const [entity] = childrenNamed(fetch, 'entity');
    if (!entity) throw unusable(name, 'names no table');
    if (isTrue(fetch.attributes.aggregate)) throw unusable(name, 'shows totals, and not records');
    this.name = name;
    this.byId = `${kind === 'system' ? 'savedQuery' : 'userQuery'}=${id}`;
    this.top = Number(fetch.attributes.top) || undefined;
    this.#table = table;
    this.#distinct = fetch.attributes.distinct;
    this.#filters = childrenNamed(entity, 'filter');
    this.#links = withAliases(childrenNamed(entity, LINK), { count: 0 });
    this.orders = childrenNamed(entity, 'order');
    this.hasLinkOrders = this.#links.flatMap(descendants).some((it) => it.name === 'order');

    const cells = (layoutXml ? descendants(parsePart(name, layoutXml)) : [])
      .filter((it) => it.name === 'cell' && !isTrue(it.attributes.ishidden))
      .flatMap(({ attributes }) => attributes.name ?? []);
    const fetched = [
      ...attributeNames(entity).filter((attribute) => attribute !== table.primaryId),
      ...this.#allLinks.flatMap((link) =>
        attributeNames(link).map((attribute) => `${link.attributes.alias}.${attribute}`),
      ),
    ];
    this.columnNames = [...new Set(cells.length > 0 ? cells : fetched)];
  }

  get #allLinks(): XmlElement[] {
    return this.#links.flatMap(descendants).filter(({ name }) => name === LINK);
  }

  /** A read-only column for `alias.attribute`, headed as an app heads it. */
  async relatedColumn(name: string, catalog: Catalog): Promise<Column | undefined> {
    const [alias, attribute = ''] = name.split('.');
    const link = this.#allLinks.find(({ attributes }) => attributes.alias === alias);
    const related = link && (await tableByLogicalName(catalog, link.attributes.name ?? ''));
    const column = related && findColumn(related, attribute);
    if (!column) return undefined;
    const lookup = this.#links.includes(link) && findColumn(this.#table, link.attributes.to ?? '');
    const through = lookup && lookup.type === 'lookup' ? lookup : related;
    return {
      ...column,
      name,
      displayName: `${column.displayName} (${through.displayName})`,
      ...{ creatable: false, updatable: false, required: 'none' },
    };
  }

  /** The view's rows, with these columns, this sort and more conditions in place of its own choice. */
  fetch(asked: {
    readonly names: readonly string[];
    /** Absent for no sort at all. Otherwise related tables keep theirs. */
    readonly orders?: readonly XmlElement[];
    readonly keepsLinkOrders?: boolean;
    readonly conditions?: readonly XmlElement[];
    readonly paging: XmlElement['attributes'];
  }): XmlElement {
    const { names, orders = [], keepsLinkOrders, conditions = [], paging } = asked;
    const attributesOf = (prefix: string): XmlElement[] =>
      [...new Set(names)]
        .filter((name) => name.startsWith(prefix) && !name.slice(prefix.length).includes('.'))
        .map((name) => element('attribute', { name: name.slice(prefix.length) }));
    const relink = (link: XmlElement): XmlElement =>
      element(LINK, link.attributes, [
        ...attributesOf(`${link.attributes.alias}.`),
        ...(keepsLinkOrders ? childrenNamed(link, 'order') : []),
        ...childrenNamed(link, 'filter'),
        ...childrenNamed(link, LINK).map(relink),
      ]);
    const filters = [...conditions, ...this.#filters];
    return element('fetch', { distinct: this.#distinct, ...paging }, [
      element('entity', { name: this.#table.logicalName }, [
        ...attributesOf(''),
        ...orders,
        ...(filters.length > 0 ? [element('filter', { type: 'and' }, filters)] : []),
        ...this.#links.map(relink),
      ]),
    ]);
  }
}

export function isTrue(attribute: string | undefined): boolean {
  return attribute === 'true' || attribute === '1';
}

function attributeNames(parent: XmlElement): string[] {
  return childrenNamed(parent, 'attribute').flatMap(({ attributes }) => attributes.name ?? []);
}

/** Gives each link without an alias the one that Dataverse would. */
function withAliases(links: readonly XmlElement[], seen: { count: number }): XmlElement[] {
  return links.map((link) => {
    const alias = `${link.attributes.name}${++seen.count}`;
    return element(LINK, { alias, ...link.attributes }, [
      ...link.children.filter(({ name }) => name !== LINK),
      ...withAliases(childrenNamed(link, LINK), seen),
    ]);
  });
}

function parsePart(view: string, xml: string): XmlElement {
  try {
    return parseXml(xml);
  } catch (error) {
    throw unusable(view, `is damaged (${(error as Error).message})`);
  }
}

function unusable(view: string, why: string): Refusal {
  return new Refusal(
    'USAGE',
    `The view ${quote(view)} ${why}. Choose another view, or columns and a filter.`,
  );
}
