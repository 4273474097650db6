// A table's system views, and the personal ones that the user owns or has been given.
import type { DataverseClient } from '../dataverse/client.ts';
import { DataverseError } from '../dataverse/dataverse-error.ts';
import type { Json } from '../dataverse/gateway.ts';
import type { TableName } from '../dataverse/metadata/table.ts';
import { encodeFilter, textLiteral } from '../dataverse/records/filter.ts';
import { Refusal } from '../refusal.ts';
import { count, nearestHint, quote } from '../wording.ts';

export interface View {
  /** A request can name the view by this, which tells two of one name apart. */
  readonly id: string;
  readonly name: string;
  readonly kind: 'system' | 'personal';
  /** The one that the table opens with. */
  readonly isDefault: boolean;
  readonly fetchXml: string;
  readonly layoutXml?: string;
}

const STORES = [
  { kind: 'system', entitySet: 'savedqueries', primaryId: 'savedqueryid' },
  { kind: 'personal', entitySet: 'userqueries', primaryId: 'userqueryid' },
] as const;

/** The views that an app's list offers: the system's and then the user's, each by name. */
export async function listViews(client: DataverseClient, table: TableName): Promise<View[]> {
  return (await Promise.all(STORES.map((store) => viewsIn(client, table, store)))).flat();
}

async function viewsIn(
  client: DataverseClient,
  { logicalName }: TableName,
  { kind, entitySet, primaryId }: (typeof STORES)[number],
): Promise<View[]> {
  const filter = encodeFilter(`returnedtypecode eq ${textLiteral(logicalName)}`);
  const rows: Json[] = [];
  try {
    for await (const page of client.pages(`${entitySet}?$filter=${filter}`, { primaryId })) {
      rows.push(...page);
    }
  } catch (error) {
    // Many roles give no personal views, and the system's are of use without them.
    const isBarred =
      error instanceof DataverseError && ['forbidden', 'missing', 'refused'].includes(error.kind);
    if (!isBarred || kind === 'system') throw error;
  }
  // Other types serve quick find, lookups and related lists. Any other state is inactive.
  return rows
    .filter(({ querytype, statecode, fetchxml }) => !querytype && !statecode && fetchxml)
    .map((row) => ({
      id: String(row[primaryId]).toLowerCase(),
      name: String(row.name),
      kind,
      isDefault: row.isdefault === true,
      fetchXml: row.fetchxml as string,
      layoutXml: (row.layoutxml as string | null) ?? undefined,
    }))
    .sort((a, b) => a.name.localeCompare(b.name));
}

/** By its id or its name. Case counts only where it tells two views apart. */
export function findView(views: readonly View[], wanted: string, { entitySet }: TableName): View {
  const loose = wanted.trim().toLowerCase();
  const exact = views.filter(({ id, name }) => name === wanted || id === loose);
  const found =
    exact.length > 0 ? exact : views.filter((it) => it.name.trim().toLowerCase() === loose);
  const [view, other] = found;
  if (!view) {
    const hint =
      nearestHint(
        wanted,
        views.map(({ name }) => name),
      ) || ' It has no views.';
    throw new Refusal('USAGE', `${quote(wanted)} is not a view of ${entitySet}.${hint}`);
  }
  if (!other) return view;
  const ids = found.map(({ id, kind }) => `${id} (${kind})`).join(', ');
  throw new Refusal(
    'USAGE',
    `${entitySet} has ${count(found.length, 'view')} named ${quote(wanted)}. In place of the name, give the id of one: ${ids}.`,
  );
}
