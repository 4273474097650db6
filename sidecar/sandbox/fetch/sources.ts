// The tables of a FetchXML query, and their joined rows.
import { notImplemented } from '../refusal.ts';
import type { Column } from '../schema/column.ts';
import type { Table } from '../schema/table.ts';
import { reaches, requireAccess } from '../security/access.ts';
import type { Row } from '../store/row.ts';
import type { Session } from '../store/session.ts';
import { badFetch, type XmlNode } from './xml.ts';

/** A row of each source, by its position. An outer join that finds none leaves a gap. */
export type Joined = readonly (Row | undefined)[];

/** The `entity`, or one `link-entity`. */
export interface Source {
  readonly node: XmlNode;
  readonly table: Table;
  readonly position: number;
  /** Empty for the `entity`. */
  readonly alias: string;
  readonly parent?: Source;
}

const maxLinks = 15;
const parts = ['attribute', 'all-attributes', 'order', 'filter', 'link-entity'];
const linkAttributes = ['name', 'from', 'to', 'alias', 'link-type', 'visible', 'intersect'];

/** The `entity` first, and each link after the source that it hangs on. */
export function sourcesOf(session: Session, entity: XmlNode): [Source, ...Source[]] {
  const sources: Source[] = [];
  const add = (node: XmlNode, parent?: Source): void => {
    node.allow(parent ? linkAttributes : ['name'], parts);
    const name = node.required('name');
    const table = session.database.tables.named(name);
    if (!table)
      throw badFetch(`The entity with a name = '${name}' was not found in the MetadataCache.`);
    requireAccess(session, 'Read', table);
    const position = sources.length;
    if (position > maxLinks)
      throw badFetch('Number of link entities in query exceeded maximum limit.');
    const alias = parent ? (node.attributes.alias ?? `${name}${position}`) : '';
    if (sources.some((other) => other.alias === alias))
      throw badFetch(`${alias} is not a unique alias.`);
    const source = { node, table, position, alias, parent };
    sources.push(source);
    for (const link of node.all('link-entity')) add(link, source);
  };
  add(entity);
  return sources as [Source, ...Source[]];
}

export function requireColumn({ table }: Source, name: string): Column {
  const column = table.find(name);
  if (column) return column;
  throw badFetch(
    `'${table.definition.schemaName}' entity doesn't contain attribute with Name = '${name}'.`,
  );
}

/** The source that a `condition` or an `order` inside `within` is about. */
export function sourceOf(node: XmlNode, within: Source, sources: readonly Source[]): Source {
  const { entityname } = node.attributes;
  if (entityname === undefined) return within;
  const source = sources.find(({ alias }) => alias === entityname);
  if (!source) throw badFetch(`Link entity with name or alias '${entityname}' is not found.`);
  return source;
}

/** The row as the user reads it, if they may. */
export function readable(session: Session, table: Table, id: string): Row | undefined {
  const row = session.database.rows(table).get(id);
  if (!row || !reaches(session, 'Read', table, row)) return undefined;
  return session.columnSecurity?.visible(table, row) ?? row;
}

/** Adds a link's rows to one that has those of every earlier source. Its filter is part of the join. */
export function joinOf(
  session: Session,
  link: Source,
  test: (joined: Joined) => boolean,
): (joined: Joined) => Joined[] {
  const { node, table, parent = link } = link;
  const type = node.attributes['link-type'] ?? 'inner';
  if (type !== 'inner' && type !== 'outer') throw notImplemented(`the link-type '${type}'`);
  const from = requireColumn(link, node.required('from'));
  const to = requireColumn(parent, node.required('to'));
  const rows = session.database.rows(table);
  return (joined) => {
    const value = joined[parent.position]?.[to.slot];
    const matches = Array.from(value === undefined ? [] : rows.idsWith([from], [value]))
      .flatMap((id) => {
        const row = readable(session, table, id);
        return row ? [[...joined, row]] : [];
      })
      .filter(test);
    return matches.length === 0 && type === 'outer' ? [[...joined, undefined]] : matches;
  };
}
