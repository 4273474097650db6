import type { Column } from './column.ts';
import { column } from './column.ts';
import { Table } from './table.ts';

export interface Side {
  readonly table: Table;
  /** The intersect table's column for the id of this side's record. */
  readonly column: Column;
}

export interface ManyToMany {
  /** Also the name of the intersect table, and of the navigation property on each side. */
  readonly name: string;
  /** Holds one row for each link. */
  readonly intersect: Table;
  readonly sides: readonly [Side, Side];
}

/** The tables must differ, as each intersect column is named after its table's primary id. */
export function manyToMany(
  name: string,
  typeCode: number,
  first: Table,
  second: Table,
): ManyToMany {
  const traits = { required: 'SystemRequired', writable: 'never' } as const;
  const intersect = new Table({
    schemaName: name,
    entitySet: `${name}set`,
    label: '',
    pluralLabel: '',
    typeCode,
    intersect: true,
    // Dataverse types these as unique identifiers, so they have no `_value` property.
    columns: [first, second].map(({ primaryId }) =>
      column(primaryId.name, '', { kind: 'guid' }, traits),
    ),
  });
  const side = (table: Table): Side => ({ table, column: intersect.column(table.primaryId.name) });
  return { name, intersect, sides: [side(first), side(second)] };
}
