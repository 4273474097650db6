// A query's FieldsMetadata as the columns of a mapping.
import { groupBy } from '../collections.ts';
import { tableByLogicalName, type Catalog } from '../dataverse/metadata/catalog.ts';
import {
  findColumn,
  type Column,
  type LookupTarget,
  type Table,
} from '../dataverse/metadata/table.ts';
import type { ColumnMapping } from '../mapping/mapping.ts';
import { naturalKind } from '../values/kind.ts';
import { quote } from '../wording.ts';
import { kindOf } from './field-types.ts';
import type { QuerySettings } from './settings.ts';

export interface Destination {
  readonly table: Table;
  readonly catalog: Catalog;
}

export interface ImportedFields {
  readonly columns: ColumnMapping[];
  readonly notes: string[];
}

interface Field {
  readonly source: string;
  /** A column, or a lookup's navigation property. */
  readonly name: string;
  /** What follows the dot in `NavigationProperty.keycolumn`. */
  readonly keyColumn?: string;
  readonly type?: string | null;
}

/** Without a `column`, the note says why there is none. */
interface Outcome {
  readonly column?: Pick<ColumnMapping, 'target' | 'kind'> & Partial<ColumnMapping>;
  readonly note?: string;
}

/** A field with no source is one that the query leaves unmapped. */
export function fieldsOf(query: QuerySettings | undefined): Field[] {
  return Object.entries(query?.FieldsMetadata ?? {}).flatMap(([key, field]) => {
    const [name = '', ...rest] = key.split('.');
    const { SourceColumnName: source, DestinationFieldType: type } = field;
    return source ? { source, name, keyColumn: rest.join('.') || undefined, type } : [];
  });
}

/** Without a `destination`, the fields are taken at their word. */
export async function importFields(
  query: QuerySettings | undefined,
  destination?: Destination,
): Promise<ImportedFields> {
  const { columns, notes }: ImportedFields = { columns: [], notes: [] };
  for (const fields of groupBy(fieldsOf(query), ({ name }) => name.toLowerCase()).values()) {
    const [field] = fields;
    if (!field) continue;
    const { column, note } = await importField(field, fields.length, destination);
    const sources = fields.map(({ source }) => quote(source)).join(' and ');
    if (column) columns.push({ source: field.source, ...column, treatEmptyAsNull: true });
    if (note) notes.push(`${sources} ${column ? note : `was left out: ${note}`}`);
  }
  return { columns, notes };
}

async function importField(
  field: Field,
  sourceCount: number,
  destination: Destination | undefined,
): Promise<Outcome> {
  if (sourceCount > 1) {
    return {
      note: `a mapping fills ${quote(field.name)} from one column, not from ${sourceCount}. Add a column to the query that identifies the record by itself.`,
    };
  }
  if (!destination) return asWritten(field);
  const { table, catalog } = destination;
  // A dataflow may spell a column as its schema name.
  const name = field.name.toLowerCase();
  const isNamed = (to: LookupTarget): boolean => to.navigationProperty.toLowerCase() === name;
  const column =
    findColumn(table, name) ??
    table.columns.find((one) => one.type === 'lookup' && one.targets.some(isNamed));
  if (!column) return { note: `${table.logicalName} has no column ${quote(field.name)}.` };
  const kind = naturalKind(column);
  if (!kind || !(column.creatable || column.updatable)) {
    return { note: `a load cannot write ${column.name}.` };
  }
  if (column.type === 'lookup') {
    const targets = column.targets.some(isNamed) ? column.targets.filter(isNamed) : column.targets;
    return importLookup(field, column, targets, catalog);
  }
  if (field.keyColumn) return { note: `it is mapped as a lookup, which ${column.name} is not.` };
  return { column: { target: column.name, kind } };
}

function asWritten({ name, keyColumn, type }: Field): Outcome {
  if (![name, keyColumn ?? name].every((part) => /^[A-Za-z_]\w*$/.test(part))) {
    return { note: 'its destination is not the name of a column.' };
  }
  if (keyColumn) {
    const keyAttribute = keyColumn.toLowerCase();
    return {
      column: { target: name, kind: 'lookup', lookupResolution: 'alternateKey', keyAttribute },
      note: 'is a lookup, and a template does not name its table. Set "bindEntitySet".',
    };
  }
  const kind = kindOf(type);
  if (kind !== 'lookup') return { column: { target: name.toLowerCase(), kind } };
  return {
    column: { target: name, kind },
    note: 'is a lookup, and a template says no more. Set "bindEntitySet" and "lookupResolution".',
  };
}

/** Of the tables that the lookup can point at, exactly one must have the key column. */
async function importLookup(
  { keyColumn }: Field,
  column: Column,
  targets: readonly LookupTarget[],
  catalog: Catalog,
): Promise<Outcome> {
  const undecided = {
    note: `${column.name} can point at several tables, and nothing says which is meant.`,
  };
  if (!keyColumn && targets.length > 1) return undecided;
  const fitting: { target: string; table: Table; key: Column }[] = [];
  for (const { table: logicalName, navigationProperty: target } of targets) {
    const table = await tableByLogicalName(catalog, logicalName);
    const key = table && findColumn(table, keyColumn?.toLowerCase() ?? table.primaryId);
    if (table && key) fitting.push({ target, table, key });
    if (fitting.length > 1) return undecided;
  }
  const [found] = fitting;
  if (!found) {
    return { note: `no table that ${column.name} points at has ${quote(keyColumn ?? 'an id')}.` };
  }

  const { target, table, key } = found;
  const lookup = { target, kind: 'lookup', bindEntitySet: table.entitySet } as const;
  if (key.name === table.primaryId) {
    return {
      column: { ...lookup, lookupResolution: 'guid' },
      note: keyColumn
        ? undefined
        : `names no key of ${table.logicalName}, so its cells are taken for ids. If they are not, change "lookupResolution".`,
    };
  }
  const isKey = table.keys.some(
    ({ columns, status }) => status === 'Active' && columns.join() === key.name,
  );
  const lookupResolution = isKey ? 'alternateKey' : 'text';
  return { column: { ...lookup, lookupResolution, keyAttribute: key.name } };
}
