// Which columns an export has.
import type { DataverseClient } from '../dataverse/client.ts';
import type { Json } from '../dataverse/gateway.ts';
import type { Catalog } from '../dataverse/metadata/catalog.ts';
import { findColumn, isWritable, STAMPS } from '../dataverse/metadata/table.ts';
import type { Column, Table } from '../dataverse/metadata/table.ts';
import { Refusal } from '../refusal.ts';
import { listFaults, listSome, nearestHint, quote } from '../wording.ts';
import type { ViewQuery } from './records/view-query.ts';

interface ColumnChoice {
  readonly client: DataverseClient;
  readonly catalog: Catalog;
  readonly table: Table;
  readonly names?: readonly string[];
  readonly view?: ViewQuery;
  readonly isTemplate: boolean;
  readonly warn: (warning: string) => void;
}

const CURRENCY_COLUMN = 'transactioncurrencyid';

/** Metadata calls these writable, but they are Dataverse's own bookkeeping. */
const PLUMBING = new Set([
  ...STAMPS,
  ...['createdonbehalfby', 'modifiedonbehalfby', 'overriddencreatedon', 'importsequencenumber'],
  ...['timezoneruleversionnumber', 'utcconversiontimezonecode', 'versionnumber', 'exchangerate'],
  ...['owningbusinessunit', 'processid', 'stageid', 'traversedpath', 'participatesinworkflow'],
  ...['slaid', 'lastonholdtime', 'lastusedincampaign', 'partitionid', 'ttlinseconds'],
  // A note's file, as megabytes of base64.
  'documentbody',
]);

/** Phonetic names, and what Power Pages keeps of its users' sign-ins, a password's hash included. */
const PLUMBING_PREFIX = /^(yomi|adx_(identity_|createdby|modifiedby|confirmremovepassword))/;

/** Every column that can be exported. */
export function exportableColumns(table: Table): Column[] {
  return table.columns.filter(({ type }) => type !== 'unsupported');
}

/** The name, the keys, what is required, what else people can edit, addresses, and owner and status. */
export function defaultColumns(table: Table): Column[] {
  const keys = table.keys.flatMap(({ columns }) => columns);
  const rankOf = ({ name, type, required }: Column): number => {
    if (name === table.primaryName) return 0;
    if (name === 'ownerid' || type === 'state' || type === 'status') return 5;
    if (keys.includes(name)) return 1;
    if (required !== 'none' || name === 'firstname') return 2;
    return /^address\d_/.test(name) ? 4 : 3;
  };
  const isEdited = (column: Column): boolean =>
    isWritable(column) &&
    column.type !== 'uniqueidentifier' &&
    !PLUMBING.has(column.name) &&
    !PLUMBING_PREFIX.test(column.name);
  return exportableColumns(table)
    .filter((column) => column.name === table.primaryName || isEdited(column))
    .sort((a, b) => rankOf(a) - rankOf(b) || a.displayName.localeCompare(b.displayName, 'en'));
}

export async function chooseColumns(choice: ColumnChoice): Promise<Column[]> {
  const { table, names, view, isTemplate } = choice;
  const chosen = names?.length
    ? await namedColumns(choice, names)
    : view?.columnNames.length
      ? await columnsOfView(choice, view)
      : defaultColumns(table);
  const columns = isTemplate ? forNewRecords(choice, chosen) : chosen;
  if (columns.length === 0) {
    const none = isTemplate ? 'can be filled in' : 'can be exported';
    throw new Refusal(
      'USAGE',
      `None of these columns of ${table.entitySet} ${none}. Choose others.`,
    );
  }
  return withCurrency(choice, columns);
}

async function columnNamed(
  { table, view, catalog }: ColumnChoice,
  name: string,
): Promise<Column | undefined> {
  if (name.includes('.')) return view?.relatedColumn(name, catalog);
  return (
    findColumn(table, name) ?? findColumn(table, name.toLowerCase().replace(/^_(.+)_value$/, '$1'))
  );
}

async function namedColumns(choice: ColumnChoice, names: readonly string[]): Promise<Column[]> {
  const { table, view } = choice;
  const columns = new Map<string, Column>();
  const faults: string[] = [];
  for (const name of names) {
    const column = await columnNamed(choice, name.trim());
    if (column?.type === 'unsupported') {
      faults.push(`${quote(name)} is of the type ${column.typeName}, which a cell cannot hold.`);
    } else if (column) columns.set(column.name, column);
    else
      faults.push(
        `${quote(name)} is not a column of ${table.entitySet}.${hintFor(name, table, view)}`,
      );
  }
  if (faults.length > 0) throw new Refusal('USAGE', listFaults('Choose other columns', faults));
  return [...columns.values()];
}

function hintFor(name: string, table: Table, view: ViewQuery | undefined): string {
  const columns = exportableColumns(table);
  const meant = columns.find((it) => it.displayName.toLowerCase() === name.trim().toLowerCase());
  if (meant) return ` That is a display name; the column's logical name is ${quote(meant.name)}.`;
  return nearestHint(name, [...columns.map((column) => column.name), ...(view?.columnNames ?? [])]);
}

async function columnsOfView(choice: ColumnChoice, view: ViewQuery): Promise<Column[]> {
  const columns: Column[] = [];
  const leftOut: string[] = [];
  for (const name of view.columnNames) {
    const column = await columnNamed(choice, name);
    if (column && column.type !== 'unsupported') columns.push(column);
    else leftOut.push(quote(column?.displayName ?? name));
  }
  if (leftOut.length > 0) {
    choice.warn(
      `These columns of the view cannot be exported, and are left out: ${listSome(leftOut)}.`,
    );
  }
  return columns;
}

/** Only what can be filled in, and all that Dataverse insists on. */
function forNewRecords({ table, names, warn }: ColumnChoice, chosen: readonly Column[]): Column[] {
  const canBeFilled = (column: Column): boolean =>
    isWritable(column) && !STAMPS.includes(column.name);
  const leftOut = chosen.filter((column) => !canBeFilled(column)).map(({ name }) => quote(name));
  if (names?.length && leftOut.length > 0) {
    warn(`These columns are read-only, and are left out of the template: ${listSome(leftOut)}.`);
  }
  const needed = table.columns.filter(
    (it) => it.required === 'system' && it.creatable && !it.hasDefault && !it.mayBeFilled,
  );
  return [...new Set([...chosen, ...needed])].filter(canBeFilled);
}

/** An amount says little without its currency, unless the environment has only one. */
async function withCurrency(
  { client, table, names }: ColumnChoice,
  columns: Column[],
): Promise<Column[]> {
  const currency = findColumn(table, CURRENCY_COLUMN);
  const lastAmount = columns.findLastIndex(
    (it) => it.type === 'money' && table.columns.includes(it),
  );
  if (!currency || lastAmount < 0 || columns.includes(currency)) return columns;
  const answer = await client.readIfAllowed(
    `transactioncurrencies?$select=${CURRENCY_COLUMN}&$top=2`,
  );
  const hasOnlyOne = (answer?.value as Json[] | undefined)?.length === 1;
  // Columns that were named keep their places.
  const place = names?.length ? columns.length : lastAmount + 1;
  return hasOnlyOne ? columns : columns.toSpliced(place, 0, currency);
}
