import type { Column, LookupTarget } from './column.ts';
import { targetsOf } from './column.ts';
import { customTables } from './custom-tables.ts';
import { dataflowTable } from './dataflow-table.ts';
import type { ManyToMany } from './many-to-many.ts';
import { manyToMany } from './many-to-many.ts';
import { standardTables } from './standard-tables.ts';
import { Table } from './table.ts';
import { userSettingsTable } from './user-settings-table.ts';

export interface Relationship {
  readonly child: Table;
  readonly column: Column;
  readonly target: LookupTarget;
}

const recordTables: readonly Table[] = [
  ...standardTables,
  ...customTables,
  dataflowTable,
  userSettingsTable,
].map((definition) => new Table(definition));

export const manyToManyRelationships: readonly ManyToMany[] = [
  withCategories('dv_item', 10005),
  withCategories('dv_plainitem', 10006),
];

export const tables: readonly Table[] = [
  ...recordTables,
  ...manyToManyRelationships.map(({ intersect }) => intersect),
];

function withCategories(name: string, typeCode: number): ManyToMany {
  const [items, categories] = [name, 'dv_category'].map((wanted) =>
    recordTables.find((table) => table.name === wanted),
  );
  if (!items || !categories) throw new Error(`The sandbox cannot relate ${name} to dv_category.`);
  return manyToMany(`${name}_category`, typeCode, items, categories);
}

/** The relationship behind one of a table's many-to-many navigation properties. */
export function manyToManyAt(table: Table, navigation: string): ManyToMany | undefined {
  return manyToManyRelationships.find(
    ({ name, sides }) => name === navigation && sides.some((side) => side.table === table),
  );
}

export function relationshipsOf(child: Table): Relationship[] {
  return child.columns.flatMap((column) =>
    targetsOf(column)
      .filter(({ navigation }) => navigation)
      .map((target) => ({ child, column, target })),
  );
}

/** Those of created tables are not among them, as none has a rule for deletes. */
export const relationships: readonly Relationship[] = tables.flatMap(relationshipsOf);

export const tablesByName: ReadonlyMap<string, Table> = new Map(
  tables.map((table) => [table.name, table]),
);

export const tablesByEntitySet: ReadonlyMap<string, Table> = new Map(
  tables.map((table) => [table.entitySet, table]),
);

/** For names written in the sandbox's own code. */
export function tableNamed(name: string): Table {
  const table = tablesByName.get(name);
  if (!table) throw new Error(`The sandbox has no table ${name}.`);
  return table;
}
