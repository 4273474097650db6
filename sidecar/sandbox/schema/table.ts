import type { Column, ColumnDefinition, State } from './column.ts';
import { bigint, column, date, integer, lookup, option, owner, targetsOf, text } from './column.ts';
import type { OneToManyDump, TableDump } from './dump.ts';

export interface TableDefinition {
  readonly schemaName: string;
  readonly entitySet: string;
  readonly label: string;
  readonly pluralLabel: string;
  readonly description?: string;
  /** That of its labels. Only a table that was created through the Web API has one. */
  readonly language?: number;
  readonly typeCode: number;
  /** Absent on an intersect table. */
  readonly primaryName?: string;
  /** The id column's schema name, where that is not the table's and `Id`. */
  readonly primaryId?: string;
  readonly bulk?: boolean;
  /** Set on the table that holds the links of a many-to-many relationship. */
  readonly intersect?: boolean;
  /** Its rows live in another system, behind a data provider. */
  readonly virtual?: boolean;
  /** It takes no message at all, not even a read. */
  readonly internal?: boolean;
  readonly activity?: boolean;
  /** Access to its rows follows their parent. */
  readonly child?: boolean;
  /** Only its owner reads a row, whatever another user's role. */
  readonly personal?: boolean;
  /** It holds the instances of a business process flow. */
  readonly processFlow?: boolean;
  /** `OwnershipType`, where it is not what the states imply. */
  readonly ownership?: string;
  /** Whether the Web API writes to it, where that is not what the states imply. */
  readonly writable?: boolean;
  /** What follows the verb in its privileges' names, where that is not its schema name. */
  readonly privilegeStem?: string;
  /** Present on business tables, which are by default writable and owned by users. */
  readonly states?: readonly State[];
  readonly columns: readonly ColumnDefinition[];
  /** Alternate keys: logical name to columns. */
  readonly keys?: Readonly<Record<string, readonly string[]>>;
  /** Set when `columns` already has the id and the others that Dataverse adds. */
  readonly hasSystemColumns?: boolean;
  /** Those that no lookup's target stands for: to `owner`, or from a unique identifier. */
  readonly otherRelationships?: readonly OneToManyDump[];
  readonly dump?: TableDump;
}

export interface AlternateKey {
  readonly name: string;
  readonly columns: readonly Column[];
  readonly dump?: TableDump['Keys'][number];
}

export const activeOrInactive: readonly State[] = [
  { ...option(0, 'Active', 'Aktiv'), statuses: [option(1, 'Active', 'Aktiv')] },
  { ...option(1, 'Inactive', 'Inaktiv'), statuses: [option(2, 'Inactive', 'Inaktiv')] },
];

/** A table's definition, completed with the columns that Dataverse adds by itself. */
export class Table {
  readonly name: string;
  readonly entitySet: string;
  readonly ownership: string;
  readonly columns: readonly Column[];
  /** The columns that rows show. */
  readonly properties: ReadonlyMap<string, Column>;
  readonly navigations: ReadonlyMap<string, Column>;
  readonly primaryId: Column;
  readonly keys: readonly AlternateKey[];
  /** A row's last slot, which counts rows as they are created. */
  readonly ordinalSlot: number;
  readonly #byName: ReadonlyMap<string, Column>;

  constructor(readonly definition: TableDefinition) {
    this.name = definition.schemaName.toLowerCase();
    this.entitySet = definition.entitySet;
    this.ownership = ownershipOf(definition);

    const stored = withSystemColumns(definition).columns;
    let nextSlot = 0;
    this.columns = [...stored, ...stored.flatMap(companionOf)].map((each) => {
      const name = each.schemaName.toLowerCase();
      const slot = nextSlot;
      if (!each.hidden) nextSlot += targetsOf(each).length > 1 ? 2 : 1;
      return { ...each, name, slot, property: 'targets' in each.type ? `_${name}_value` : name };
    });
    this.ordinalSlot = nextSlot;

    const shown = this.columns.filter((each) => !each.hidden);
    this.#byName = new Map(shown.map((each) => [each.name, each]));
    this.properties = new Map(shown.map((each) => [each.property, each]));
    this.navigations = new Map(
      shown.flatMap((each) =>
        targetsOf(each).flatMap(({ navigation }) => (navigation ? [[navigation, each]] : [])),
      ),
    );
    this.primaryId = this.column(primaryIdOf(definition).toLowerCase());
    this.keys = Object.entries(definition.keys ?? {}).map(([name, columns]) => ({
      name,
      columns: columns.map((each) => this.column(each)),
      dump: definition.dump?.Keys.find(({ LogicalName }) => LogicalName === name),
    }));
  }

  find(logicalName: string): Column | undefined {
    return this.#byName.get(logicalName);
  }

  /** For names written in the sandbox's own code; a request's names go through `find`. */
  column(logicalName: string): Column {
    const found = this.find(logicalName);
    if (!found) throw new Error(`${this.name} has no column ${logicalName}.`);
    return found;
  }
}

function primaryIdOf({ primaryId, schemaName }: TableDefinition): string {
  return primaryId ?? `${schemaName}Id`;
}

function ownershipOf({ ownership, intersect, states }: TableDefinition): string {
  return ownership ?? (intersect ? 'None' : states ? 'UserOwned' : 'OrganizationOwned');
}

export function isWritableTable({ writable, states }: TableDefinition): boolean {
  return writable ?? states !== undefined;
}

/** Dataverse's own plurals, in which a journey becomes "journeies". */
export function pluralOf(name: string): string {
  if (name.endsWith('y')) return `${name.slice(0, -1)}ies`;
  return /([sxz]|[cs]h)$/.test(name) ? `${name}es` : `${name}s`;
}

export function withSystemColumns(table: TableDefinition): TableDefinition {
  if (table.hasSystemColumns) return table;
  return { ...table, columns: [...table.columns, ...systemColumns(table)], hasSystemColumns: true };
}

function systemColumns(table: TableDefinition): ColumnDefinition[] {
  const never = { writable: 'never' } as const;
  const onCreate = { writable: 'onCreate' } as const;
  const required = { required: 'SystemRequired' } as const;
  const user = (schemaName: string, label: string): ColumnDefinition =>
    column(schemaName, label, lookup('systemuser', schemaName.toLowerCase(), 'NoCascade'), never);

  const id = column(
    primaryIdOf(table),
    table.label,
    { kind: 'guid' },
    { ...required, ...onCreate },
  );
  const version = column('VersionNumber', 'Version Number', bigint, never);
  if (table.intersect) return [id, version];

  const columns = [
    id,
    column('CreatedOn', 'Created On', date('UserLocal'), never),
    column('ModifiedOn', 'Modified On', date('UserLocal'), never),
    version,
  ];
  if (!isWritableTable(table)) return columns;

  if (ownershipOf(table) === 'UserOwned') columns.push(column('OwnerId', 'Owner', owner, required));
  if (table.states) {
    const statuses = table.states.flatMap((state) => state.statuses);
    const state = { kind: 'state', options: table.states } as const;
    columns.push(
      column('StateCode', 'Status', state, { ...required, writable: 'onUpdate' }),
      column('StatusCode', 'Status Reason', { kind: 'status', options: statuses }),
    );
  }
  columns.push(
    user('CreatedBy', 'Created By'),
    user('CreatedOnBehalfBy', 'Created By (Delegate)'),
    user('ModifiedBy', 'Modified By'),
    column('OverriddenCreatedOn', 'Record Created On', date('UserLocal', 'DateOnly'), onCreate),
    column('ImportSequenceNumber', 'Import Sequence Number', integer(), onCreate),
  );
  if (table.columns.some(({ type }) => type.kind === 'money')) {
    const currency = lookup('transactioncurrency', 'transactioncurrencyid', 'Restrict');
    columns.push(column('TransactionCurrencyId', 'Currency', currency));
  }
  return columns;
}

/** A dump lists its own. */
function companionOf({ schemaName, type, dump }: ColumnDefinition): ColumnDefinition[] {
  if (dump) return [];
  const traits = {
    writable: 'never',
    hidden: true,
    attributeOf: schemaName.toLowerCase(),
  } as const;
  if ('targets' in type) return [column(`${schemaName}Name`, '', text(160), traits)];
  if ('options' in type) return [column(`${schemaName}Name`, '', { kind: 'virtual' }, traits)];
  return [];
}
