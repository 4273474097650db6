import type { Column, ColumnDefinition, State } from './column.ts';
import { bigint, column, date, integer, lookup, option, targetsOf, text } from './column.ts';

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
  /** Present on business tables, which also get an owner and the audit columns. */
  readonly states?: readonly State[];
  readonly columns: readonly ColumnDefinition[];
  /** Alternate keys: logical name to columns. */
  readonly keys?: Readonly<Record<string, readonly string[]>>;
}

export interface AlternateKey {
  readonly name: string;
  readonly columns: readonly Column[];
}

export const activeOrInactive: readonly State[] = [
  { ...option(0, 'Active', 'Aktiv'), statuses: [option(1, 'Active', 'Aktiv')] },
  { ...option(1, 'Inactive', 'Inaktiv'), statuses: [option(2, 'Inactive', 'Inaktiv')] },
];

/** A table's definition, completed with the columns that Dataverse adds by itself. */
export class Table {
  readonly name: string;
  readonly entitySet: string;
  readonly columns: readonly Column[];
  /** The columns that rows show: all but the companions. */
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

    const stored = [...definition.columns, ...systemColumns(definition)];
    let nextSlot = 0;
    this.columns = [...stored, ...stored.flatMap(companionOf)].map((each) => {
      const name = each.schemaName.toLowerCase();
      const targetCount = targetsOf(each).length;
      const slot = nextSlot;
      if (!each.attributeOf) nextSlot += targetCount > 1 ? 2 : 1;
      return { ...each, name, slot, property: targetCount > 0 ? `_${name}_value` : name };
    });
    this.ordinalSlot = nextSlot;

    const shown = this.columns.filter((each) => !each.attributeOf);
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
  if (!table.states) return columns;

  const owners = ['systemuser', 'team'].map(
    (name) => ({ table: name, navigation: 'ownerid', onDelete: 'NoCascade' }) as const,
  );
  columns.push(
    column('OwnerId', 'Owner', { kind: 'owner', targets: owners }, required),
    column(
      'StateCode',
      'Status',
      { kind: 'state', options: table.states },
      { ...required, writable: 'onUpdate' },
    ),
    column('StatusCode', 'Status Reason', {
      kind: 'status',
      options: table.states.flatMap(({ statuses }) => statuses),
    }),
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

function companionOf({ schemaName, type }: ColumnDefinition): ColumnDefinition[] {
  const traits = { writable: 'never', attributeOf: schemaName.toLowerCase() } as const;
  if ('targets' in type) return [column(`${schemaName}Name`, '', text(160), traits)];
  if ('options' in type) return [column(`${schemaName}Name`, '', { kind: 'virtual' }, traits)];
  return [];
}
