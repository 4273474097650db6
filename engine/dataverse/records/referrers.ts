import { addTo, chunk } from '../../collections.ts';
import type { DataverseClient } from '../client.ts';
import { DataverseError } from '../dataverse-error.ts';
import type { Json } from '../gateway.ts';
import type { LiveCatalog, Relationship } from '../metadata/catalog.ts';
import { propertyName, type Column, type TableName } from '../metadata/table.ts';
import { encodeFilter, idFilters } from './filter.ts';

/** A record, or a many-to-many link, that points at the `target` record. */
export interface Referrer {
  readonly relationship: Relationship;
  readonly id: string;
  readonly target: string;
  /** The record at the other end of a many-to-many link. */
  readonly other?: string;
}

export interface ReferrerSource {
  readonly client: DataverseClient;
  readonly catalog: LiveCatalog;
  /** Changes that have been planned and not made, laid over what Dataverse answers. */
  readonly overlay?: {
    referrers(relationship: Relationship, ids: ReadonlySet<string>, stored: Referrer[]): Referrer[];
  };
}

export interface Referrers {
  readonly found: readonly Referrer[];
  /** Related tables that this user cannot query. */
  readonly unread: readonly string[];
}

/** Dataverse's own notes about a record. They always go with it, and some cannot be queried. */
const BOOKKEEPING = [
  'duplicaterecord',
  'mailboxtrackingfolder',
  'postfollow',
  'postregarding',
  'postrole',
  'principalobjectattributeaccess',
  'subscriptionmanuallytrackedobject',
  'syncerror',
  'userentityinstancedata',
];
/** These first rows of `customeraddress` are the record's own address columns. */
const OWN_ADDRESSES: Readonly<Record<string, number>> = { account: 2, contact: 3 };

/** Bounds the size of the answers that are held at once. */
const IDS_AT_ONCE = 20_000;

interface Query {
  readonly relationship: Relationship;
  readonly child: TableName;
  readonly path: string;
}

/**
 * The records that point at some records of one table. `undefined` when Dataverse will not name
 * its relationships.
 */
export async function findReferrers(
  { client, catalog, overlay }: ReferrerSource,
  table: string,
  ids: readonly string[],
): Promise<Referrers | undefined> {
  const relationships = await catalog.relationshipsTo(table);
  if (!relationships) return undefined;
  const unread = new Set<string>();
  const children = new Map<Relationship, TableName>();
  for (const relationship of relationships) {
    if (BOOKKEEPING.includes(relationship.table)) continue;
    const child = (await catalog.tableNames()).find((it) => it.logicalName === relationship.table);
    if (child) children.set(relationship, child);
    else unread.add(relationship.table);
  }

  const stored = new Map<Relationship, Referrer[]>();
  for (const some of chunk(ids, IDS_AT_ONCE)) {
    const queries = [...children].map(([it, child]) => queriesFor(table, it, child, some));
    const asked = (await withoutUnused(client, queries)).flat();
    const answers = await client.readMany(asked.map(({ path }) => path));
    for (const [position, query] of asked.entries()) {
      const answer = answers[position];
      if (!answer || answer instanceof DataverseError) unread.add(query.child.logicalName);
      else {
        for await (const page of pagesFrom(client, answer)) {
          for (const json of page) addTo(stored, query.relationship, toReferrer(query, json));
        }
      }
    }
  }
  const targets = new Set(overlay && ids);
  const found = [...children.keys()].flatMap((relationship) => {
    const referrers = stored.get(relationship) ?? [];
    return overlay?.referrers(relationship, targets, referrers) ?? referrers;
  });
  return { found, unread: [...unread] };
}

function toReferrer({ relationship, child }: Query, json: Json): Referrer {
  const idIn = (property: string): string => String(json[property]).toLowerCase();
  const { otherColumn } = relationship;
  return {
    relationship,
    id: idIn(child.primaryId),
    target: idIn(propertyOf(relationship)),
    ...(otherColumn && { other: idIn(otherColumn) }),
  };
}

/** The id columns of a many-to-many relationship's own table are no lookups. */
function columnIn({ lookup, onDelete }: Relationship): Pick<Column, 'name' | 'type'> {
  return { name: lookup, type: onDelete === 'ManyToMany' ? 'uniqueidentifier' : 'lookup' };
}

function propertyOf(relationship: Relationship): string {
  return propertyName(columnIn(relationship));
}

function queriesFor(
  table: string,
  relationship: Relationship,
  child: TableName,
  ids: readonly string[],
): Query[] {
  const own = child.logicalName === 'customeraddress' ? OWN_ADDRESSES[table] : undefined;
  const selected = [child.primaryId, propertyOf(relationship), relationship.otherColumn];
  const select = `$select=${selected.filter(Boolean).join(',')}`;
  return idFilters(columnIn(relationship), ids).map((some) => {
    const filter = own ? `(${some})${encodeFilter(` and addressnumber gt ${own}`)}` : some;
    return { relationship, child, path: `${child.entitySet}?${select}&$filter=${filter}` };
  });
}

/** A table has dozens of relationships that nobody uses, and one query rules each of them out. */
async function withoutUnused(client: DataverseClient, queries: Query[][]): Promise<Query[][]> {
  const firsts = queries.flatMap(([first, second]) => (first && second ? first : []));
  if (firsts.length === 0) return queries;
  const answers = await client.readMany(
    firsts.map(({ child, relationship }) => {
      const filter = encodeFilter(`${propertyOf(relationship)} ne null`);
      return `${child.entitySet}?$select=${child.primaryId}&$top=1&$filter=${filter}`;
    }),
  );
  const unused = firsts.filter((_, at) => {
    const answer = answers[at];
    return answer && !(answer instanceof DataverseError) && (answer.value as Json[]).length === 0;
  });
  return queries.filter(([first]) => first && !unused.includes(first));
}

async function* pagesFrom(client: DataverseClient, first: Json): AsyncGenerator<Json[]> {
  yield first.value as Json[];
  const next = first['@odata.nextLink'];
  if (typeof next === 'string') yield* client.pages(next);
}
