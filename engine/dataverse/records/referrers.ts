import type { DataverseClient } from '../client.ts';
import { DataverseError } from '../dataverse-error.ts';
import type { Json } from '../gateway.ts';
import type { LiveCatalog, Relationship } from '../metadata/catalog.ts';
import type { TableName } from '../metadata/table.ts';
import { encodeFilter, lookupFilters } from './filter.ts';

/** A record whose `lookup` points at the `target` record. */
export interface Referrer extends Relationship {
  readonly id: string;
  readonly target: string;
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
  'syncerror',
  'userentityinstancedata',
];
/** These first rows of `customeraddress` are the record's own address columns. */
const OWN_ADDRESSES: Readonly<Record<string, number>> = { account: 2, contact: 3 };

interface Query {
  readonly relationship: Relationship;
  readonly child: TableName;
  readonly path: string;
}

/**
 * The records that point at some records of one table, through the relationships that are `wanted`.
 * `undefined` when Dataverse will not name its relationships.
 */
export async function findReferrers(
  { client, catalog }: { client: DataverseClient; catalog: LiveCatalog },
  table: string,
  ids: readonly string[],
  wanted: (relationship: Relationship) => boolean = () => true,
): Promise<Referrers | undefined> {
  const relationships = await catalog.relationshipsTo(table);
  if (!relationships) return undefined;
  const unread = new Set<string>();
  const queries: Query[][] = [];
  for (const relationship of relationships.filter(wanted)) {
    if (BOOKKEEPING.includes(relationship.table)) continue;
    const child = (await catalog.tableNames()).find((it) => it.logicalName === relationship.table);
    if (child) queries.push(queriesFor(table, relationship, child, ids));
    else unread.add(relationship.table);
  }

  const asked = (await withoutUnused(client, queries)).flat();
  const answers = await client.readMany(asked.map(({ path }) => path));
  const found: Referrer[] = [];
  for (const [position, { relationship, child }] of asked.entries()) {
    const answer = answers[position];
    if (!answer || answer instanceof DataverseError) unread.add(child.logicalName);
    else {
      for (const record of await allPages(client, answer)) {
        const id = String(record[child.primaryId]).toLowerCase();
        const target = String(record[propertyOf(relationship)]).toLowerCase();
        found.push({ ...relationship, id, target });
      }
    }
  }
  return { found, unread: [...unread] };
}

function propertyOf({ lookup }: Relationship): string {
  return `_${lookup}_value`;
}

function queriesFor(
  table: string,
  relationship: Relationship,
  child: TableName,
  ids: readonly string[],
): Query[] {
  const own = child.logicalName === 'customeraddress' ? OWN_ADDRESSES[table] : undefined;
  const select = `$select=${child.primaryId},${propertyOf(relationship)}`;
  return lookupFilters(relationship.lookup, ids).map((some) => {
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

async function allPages(client: DataverseClient, first: Json): Promise<Json[]> {
  const pages = [first.value as Json[]];
  const next = first['@odata.nextLink'];
  if (typeof next === 'string') for await (const page of client.pages(next)) pages.push(page);
  return pages.flat();
}
