import { findColumn, type Column, type Table } from '../metadata/table.ts';
import type { Fields } from './record.ts';

export const ACTIVE = 0;

export function stateColumns(table: Table): Column[] {
  return table.columns.filter(({ type }) => type === 'state' || type === 'status');
}

/** The state that a status belongs to. */
export function stateOfStatus(table: Table, status: unknown): number | undefined {
  const column = findColumn(table, 'statuscode');
  if (column?.type !== 'status') return undefined;
  return column.options.find(({ value }) => value === status)?.state;
}

/** A state with the status that Dataverse itself would give it. */
export function stateFields(table: Table, state: number): Fields {
  const [states, statuses] = [findColumn(table, 'statecode'), findColumn(table, 'statuscode')];
  if (states?.type !== 'state' || statuses?.type !== 'status') return { statecode: state };
  const status =
    states.options.find(({ value }) => value === state)?.defaultStatus ??
    statuses.options.find((option) => option.state === state)?.value;
  return status === undefined ? { statecode: state } : { statecode: state, statuscode: status };
}

/**
 * Dataverse wants a state and a status together. A status implies its state; a state alone keeps
 * the record's status if that fits, and otherwise takes its own default.
 */
export function pairedState(table: Table, wanted: Fields, stored: Fields = {}): Fields {
  const { statecode, statuscode } = wanted;
  if (typeof statuscode === 'number') {
    return { statecode: stateOfStatus(table, statuscode) ?? ACTIVE, statuscode };
  }
  if (typeof statecode !== 'number') return {};
  return stateOfStatus(table, stored.statuscode) === statecode
    ? { statecode, statuscode: stored.statuscode ?? null }
    : stateFields(table, statecode);
}
