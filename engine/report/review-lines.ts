import { findColumn, type Column } from '../dataverse/metadata/table.ts';
import { holds, isReference, type Field } from '../dataverse/records/record.ts';
import { isBlank, type Cell, type SourceRow } from '../source/source.ts';
import { cellText } from '../values/cell-text.ts';
import { displayValue } from '../values/stored.ts';
import type { Change, Decision } from '../changes/change.ts';
import { conflictIn, type Conflict } from '../changes/conflict.ts';
import type { Layout, PlanObserver } from '../jobs/job.ts';
import type { Problem } from '../changes/problem.ts';

export type LineAction = 'create' | 'update' | 'unchanged' | 'exists' | 'failed' | 'remove';

/** A source row and what it does, or a record that sync removes. */
export interface ReviewLine {
  readonly action: LineAction;
  readonly row?: SourceRow;
  readonly change?: Change;
  readonly problems?: readonly Problem[];
  /** A conflict that the user has chosen to write over. */
  readonly overwrites?: Conflict;
}

export type ReviewCell =
  /** `kept`: the record's value stays. `new`: it is written, over nothing or over its like. */
  | { readonly state: 'kept' | 'new' | 'problem'; readonly text: string }
  | { readonly state: 'changed' | 'cleared'; readonly text: string; readonly old: string };

export function lineOf(change: Change): ReviewLine {
  const action =
    change.purpose === 'removal' || change.action === 'delete' ? 'remove' : change.action;
  return { action, row: change.row, change };
}

/** Keeps a run's plan, to be shown or saved. */
export class RecordedPlan implements PlanObserver {
  layout: Layout | undefined;
  readonly removals: Change[] = [];
  readonly lookupRecords: Change[] = [];
  /** By row index, with gaps where a stopped run did not get. */
  readonly #rows: ReviewLine[] = [];

  start(layout: Layout): void {
    this.layout = layout;
  }

  rows(decisions: readonly Decision[]): void {
    for (const decision of decisions) {
      const { kind, row } = decision;
      const problems = kind === 'failed' ? decision.problems : undefined;
      this.#rows[row.index] =
        kind === 'write'
          ? {
              ...lineOf(decision.change),
              ...(decision.overwrites && { overwrites: decision.overwrites }),
            }
          : { action: kind, row, problems };
    }
  }

  others(changes: readonly Change[]): void {
    for (const change of changes) {
      (change.purpose === 'removal' ? this.removals : this.lookupRecords).push(change);
    }
  }

  /** The rows in file order, and then the removals. */
  lines(): ReviewLine[] {
    return [...this.#rows.filter(Boolean), ...this.removals.map(lineOf)];
  }
}

/** A value as people know it: a choice's label, a lookup's name. */
export function showField(column: Column | undefined, field: Field = null): Cell {
  if (isReference(field)) return field.name ?? field.id;
  return column ? displayValue(column, field) : field;
}

export function columnOf({ tables }: Layout, table: string, name: string): Column | undefined {
  const described = tables.get(table);
  return described && findColumn(described, name);
}

/** Whether an update leaves a column other than it was. */
export function alters({ id, values, old = {} }: Change, column: Column): boolean {
  const field = values[column.name];
  return field !== undefined && !holds({ id, fields: old }, column, field);
}

/** The line's conflict, whether it holds the row back or is written over. */
export function conflictOf({ problems, overwrites }: ReviewLine): Conflict | undefined {
  return overwrites ?? conflictIn(problems);
}

export function clearsAValue({ action, change }: ReviewLine): boolean {
  if (action !== 'update' || !change) return false;
  const { values, old = {} } = change;
  return Object.keys(values).some((name) => values[name] === null && (old[name] ?? null) !== null);
}

/** One cell for each of the layout's columns. */
export function cellsOf({ columns }: Layout, { row, change, problems }: ReviewLine): ReviewCell[] {
  const faulty = [...(problems ?? []), ...(conflictIn(problems)?.cells ?? [])];
  return columns.map(({ column, labels, positions }): ReviewCell => {
    const show = (field: Field | undefined): string => cellText(showField(column, field));
    const typed = positions.map((at) => row?.cells[at] ?? null).find((cell) => !isBlank(cell));
    const asTyped = cellText(typed ?? null);
    if (faulty.some((fault) => labels.includes(fault.column ?? ''))) {
      return { state: 'problem', text: asTyped };
    }
    const field = change?.afterwards?.[column.name] ?? change?.values[column.name];
    const old = change?.old?.[column.name];
    if (!change || field === undefined) return { state: 'kept', text: row ? asTyped : show(old) };
    if (change.action === 'create') return { state: 'new', text: show(field) };
    if (!alters(change, column)) return { state: 'kept', text: show(field) };
    return { state: field === null ? 'cleared' : 'changed', text: show(field), old: show(old) };
  });
}
