// An environment's dataflows, as rows of the msdyn_dataflow table.
import type { DataverseClient } from '../dataverse/client.ts';
import { encodeFilter } from '../dataverse/records/filter.ts';
import { Refusal } from '../refusal.ts';
import { nearestHint, quote } from '../wording.ts';
import { scanQueries } from './m-text.ts';
import { innerSettings, parseSettings, queriesOf, type Settings } from './settings.ts';
import type { Template } from './template.ts';

export interface ListedDataflow {
  readonly id: string;
  readonly name: string;
  /** Editing a published dataflow keeps a draft of the same name beside it. */
  readonly state: 'published' | 'draft';
  readonly modifiedOn?: string;
  /** `table` is the table that the query loads, where it loads one. */
  readonly queries: readonly { readonly name: string; readonly table?: string }[];
  /** Why its settings cannot be read. It then lists no queries. */
  readonly problem?: string;
}

interface DataflowRow {
  readonly msdyn_dataflowid: string;
  readonly msdyn_name?: string | null;
  readonly modifiedon?: string | null;
  readonly msdyn_mashupsettings?: string | null;
  readonly msdyn_mashupdocument?: string | null;
}

const PRIMARY_ID = 'msdyn_dataflowid';
const LISTING = `msdyn_dataflows?$select=${PRIMARY_ID},msdyn_name,modifiedon,msdyn_mashupsettings`;

/** What no import of a dataflow brings along. */
export const STAYS_BEHIND =
  "The dataflow's connections and its schedule stay behind. Excel asks for each source's sign-in.";

/** By name. `drafts` adds the drafts, each after its published twin. */
export async function listDataflows(
  client: DataverseClient,
  { drafts = false }: { drafts?: boolean } = {},
): Promise<ListedDataflow[]> {
  const dataflows: ListedDataflow[] = [];
  for await (const page of client.pages(LISTING, { primaryId: PRIMARY_ID })) {
    dataflows.push(...(page as unknown as DataflowRow[]).map(describe));
  }
  return dataflows
    .filter(({ state }) => drafts || state === 'published')
    .sort((a, b) => a.name.localeCompare(b.name, 'en') || b.state.localeCompare(a.state));
}

/** An id names a draft as well as any other. A name means the published one, or with `drafts` the draft. */
export async function findDataflow(
  client: DataverseClient,
  nameOrId: string,
  { drafts = false }: { drafts?: boolean } = {},
): Promise<ListedDataflow> {
  const all = await listDataflows(client, { drafts: true });
  const wanted = nameOrId.toLowerCase();
  const alike = all.filter(({ name }) => name.toLowerCase() === wanted);
  const named = alike.some(({ name }) => name === nameOrId)
    ? alike.filter(({ name }) => name === nameOrId)
    : alike;
  const state = drafts && named.some((one) => one.state === 'draft') ? 'draft' : 'published';
  const byId = all.filter(({ id }) => id === wanted);
  const [found, ...others] = byId.length > 0 ? byId : named.filter((one) => one.state === state);
  if (found && others.length === 0) return found;

  const refuse = (message: string): Refusal => new Refusal('USAGE', message);
  if (found) {
    const ids = [found, ...others].map(({ id }) => id).join(', ');
    throw refuse(`Several dataflows are named ${quote(nameOrId)}. Give one of their ids: ${ids}.`);
  }
  if (named.length > 0)
    throw refuse(`${quote(nameOrId)} is only a draft. Add --drafts to take it.`);
  const hint = nearestHint(
    nameOrId,
    all.map(({ name }) => name),
  );
  throw refuse(`No dataflow ${quote(nameOrId)} is visible to you in this environment.${hint}`);
}

/** `id` is a listed dataflow's. */
export async function readDataflow(client: DataverseClient, id: string): Promise<Template> {
  const filter = encodeFilter(`${PRIMARY_ID} eq ${id}`);
  const path = `${LISTING},msdyn_mashupdocument&$filter=${filter}`;
  const [row] = (await client.read(path, { primaryId: PRIMARY_ID })).value as DataflowRow[];
  if (!row) throw new Refusal('SOURCE', 'The dataflow has been deleted. List the dataflows again.');
  const what = `The dataflow ${quote(nameOf(row))}`;
  const m = row.msdyn_mashupdocument ?? '';
  // Both parts of a character that the host has cut in two leave a mark.
  if (client.gateway.flaws?.garblesText && JSON.stringify(row).includes('\ufffd\ufffd')) {
    throw new Refusal(
      'SOURCE',
      `${what} keeps arriving with garbled characters in this host. Use "dvload import-dataflow".`,
    );
  }
  const queries = scanQueries(m, what);
  if (queries.length === 0) {
    throw new Refusal(
      'SOURCE',
      `${what} holds no queries. Add one in Power Query, and publish it.`,
    );
  }
  return { about: { Name: nameOf(row) }, m, queries, settings: settingsOf(row) };
}

function nameOf(row: DataflowRow): string {
  return row.msdyn_name ?? row.msdyn_dataflowid;
}

function settingsOf(row: DataflowRow): Settings {
  if (!row.msdyn_mashupsettings) return { QueriesMetadata: {} };
  return parseSettings(row.msdyn_mashupsettings, `The settings column of ${quote(nameOf(row))}`);
}

function describe(row: DataflowRow): ListedDataflow {
  const isDraft =
    innerSettings(innerSettings(row.msdyn_mashupsettings)?.DataflowMetadata)?.DataflowState ===
    'Source';
  const heading = {
    id: row.msdyn_dataflowid,
    name: nameOf(row),
    state: isDraft ? 'draft' : 'published',
    modifiedOn: row.modifiedon ?? undefined,
  } as const;
  try {
    const queries = [...queriesOf(settingsOf(row))].map(([name, query]) => ({
      name,
      table: query.LoadEnabled === false ? undefined : (query.EntityName ?? undefined),
    }));
    return { ...heading, queries };
  } catch (error) {
    // One odd dataflow must not hide the others.
    if (error instanceof Refusal) return { ...heading, queries: [], problem: error.message };
    throw error;
  }
}
