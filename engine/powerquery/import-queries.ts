// A template's or a dataflow's queries as mappings, with whatever could not be carried over.
import type { Catalog } from '../dataverse/metadata/catalog.ts';
import type { Table } from '../dataverse/metadata/table.ts';
import { newMapping, targetsOf } from '../mapping/edit-mapping.ts';
import type { ColumnMapping, Mapping } from '../mapping/mapping.ts';
import { Refusal } from '../refusal.ts';
import { listSome, nearestHint, quote } from '../wording.ts';
import { distinctStems } from './file-stems.ts';
import { fieldsOf, importFields } from './import-fields.ts';
import { innerSettings, queriesOf, type QuerySettings } from './settings.ts';
import { tableOf, type Template } from './template.ts';

export interface ImportOptions {
  readonly environmentUrl: string;
  /** Without it, no name is checked, and lookups and keys cannot be completed. */
  readonly catalog?: Catalog;
  /** In place of the table that the query names. */
  readonly entitySet?: string;
}

export interface ImportedQuery {
  readonly query: string;
  /** Safe to join to a folder, and unlike the others of the same import. */
  readonly fileName: string;
  /** Where the query names no table or no columns, neither does this, and it is not valid yet. */
  readonly mapping: Mapping;
  /** What was not carried over, or is left to do. The mapping's description holds them too. */
  readonly notes: readonly string[];
}

const NO_KEY = 'Choose the columns to match on (upsertKey) before the mapping can run.';

/** The queries that load somewhere, those with field mappings first. */
export function loadedQueries(template: Template): string[] {
  return [...mappedQueries(template), ...loading(template, false)];
}

/** The queries that load, and have field mappings. */
export function mappedQueries(template: Template): string[] {
  return loading(template, true);
}

function loading({ queries, settings }: Template, mapped: boolean): string[] {
  const byName = queriesOf(settings);
  const isWanted = (query: QuerySettings | undefined): boolean =>
    query?.LoadEnabled !== false && fieldsOf(query).length > 0 === mapped;
  return queries.map(({ name }) => name).filter((name) => isWanted(byName.get(name)));
}

/** M tells names apart by case, so an exact match wins. */
export function findQuery({ queries, about }: Template, wanted: string): string {
  const names = queries.map(({ name }) => name);
  const alike = names.filter((name) => name.toLowerCase() === wanted.toLowerCase());
  if (alike.includes(wanted)) return wanted;
  if (alike.length === 1 && alike[0] !== undefined) return alike[0];
  throw new Refusal(
    'USAGE',
    `${quote(about.Name)} has no query ${quote(wanted)}. Its queries: ${listSome(names.map(quote), 20)}.`,
  );
}

export async function importQueries(
  template: Template,
  queries: readonly string[],
  options: ImportOptions,
): Promise<ImportedQuery[]> {
  const stemFor = distinctStems();
  const settings = queriesOf(template.settings);
  const imported: ImportedQuery[] = [];
  for (const query of queries) {
    const { notes, ...load } = await importLoad(settings.get(query), options);
    const origin = `From the query ${quote(query)} of ${quote(template.about.Name)}.`;
    const place = { environmentUrl: options.environmentUrl, targetEntitySet: load.entitySet };
    const mapping: Mapping = {
      ...newMapping(place, { table: tableOf(template, query) }, load.upsertKey, load.columns),
      // An insert in its place would give every record that the dataflow has loaded a twin.
      ...(load.hasLostKey && { conflictMode: 'upsert', skipUnchanged: true }),
      name: query || template.about.Name,
      description: [origin, ...notes].join(' '),
    };
    imported.push({ query, fileName: `${stemFor(query)}.dvmap.json`, mapping, notes });
  }
  return imported;
}

/** Whether it names a table and a column, as every mapping must. */
export function isUsable({ mapping }: ImportedQuery): boolean {
  return mapping.targetEntitySet !== '' && mapping.columns.length > 0;
}

interface ImportedLoad {
  readonly entitySet: string;
  readonly columns: ColumnMapping[];
  readonly upsertKey?: string[];
  readonly hasLostKey: boolean;
  readonly notes: string[];
}

async function importLoad(
  query: QuerySettings | undefined,
  { catalog, entitySet }: ImportOptions,
): Promise<ImportedLoad> {
  const named = entitySet ?? query?.EntityName ?? '';
  const notes: string[] = [];
  const found = catalog && named ? await findTable(named, catalog) : undefined;
  const table = typeof found === 'string' ? undefined : found;
  if (typeof found === 'string') notes.push(found);
  const isName = /^[A-Za-z_]\w*$/.test(named);
  if (!isName) notes.push('The query names no Dataverse table.');

  const fields = await importFields(query, table && catalog && { table, catalog });
  if (fieldsOf(query).length === 0) {
    notes.push('The query has no field mappings, as only a Dataverse dataflow keeps them.');
  }
  notes.push(...fields.notes);
  const key = fields.columns.length > 0 ? importKey(query, table, fields.columns) : undefined;
  if (typeof key === 'string') notes.push(key);
  if (query?.DeleteExistingDataOnLoad) {
    notes.push(
      'The dataflow deletes existing records when it loads (DeleteExistingDataOnLoad), and the mapping deletes none. Use sync to remove the records that the rows leave out.',
    );
  }
  return {
    entitySet: table?.entitySet ?? (isName ? named.toLowerCase() : ''),
    columns: fields.columns,
    upsertKey: Array.isArray(key) ? key : undefined,
    hasLostKey: typeof key === 'string',
    notes,
  };
}

/** A dataflow gives the logical name, and a template made from a mapping may give the entity set. */
async function findTable(named: string, catalog: Catalog): Promise<Table | string> {
  const names = await catalog.tableNames();
  const wanted = named.toLowerCase();
  const name =
    names.find(({ logicalName }) => logicalName === wanted) ??
    names.find(({ entitySet }) => entitySet.toLowerCase() === wanted);
  const table = name && (await catalog.table(name.entitySet));
  if (table) return table;
  const hint = nearestHint(
    named,
    names.map(({ logicalName }) => logicalName),
  );
  return `This environment has no table ${quote(named)}, so nothing was checked against it.${hint}`;
}

/** The targets that make up the query's key, or why its key is lost. */
function importKey(
  query: QuerySettings | undefined,
  table: Table | undefined,
  columns: readonly ColumnMapping[],
): string[] | string | undefined {
  const stored = query?.HostProperties?.MappingEditorProperties;
  const editor = stored ? innerSettings(stored) : {};
  const name = editor?.primaryKeyLogicalName ?? '';
  if (!editor || typeof name !== 'string') {
    return `The setting that names the query's key cannot be read. ${NO_KEY}`;
  }
  if (!name) return undefined;
  const lost = (why: string): string => `The query upserts on ${quote(name)}, ${why}. ${NO_KEY}`;
  if (!table) return lost("whose columns only the table's metadata gives");

  const key = [{ name: table.primaryId, columns: [table.primaryId] }, ...table.keys].find(
    (one) => one.name.toLowerCase() === name.toLowerCase(),
  );
  if (!key) return lost(`which is not a key of ${table.logicalName}`);
  const filling = (column: string): string[] => targetsOf(table, columns, column);
  const unmapped = key.columns.filter((column) => filling(column).length === 0);
  if (unmapped.length > 0) return lost(`but nothing fills its ${unmapped.join(' and ')}`);
  return key.columns.flatMap(filling);
}
