import { groupBy } from '../collections.ts';
import { findColumn } from '../dataverse/metadata/table.ts';
import { cellText } from '../values/cell-text.ts';
import { count, listSome } from '../wording.ts';
import { alters, showField } from './review-lines.ts';
import { nameIn } from '../undo/classify.ts';
import type { UndoOutcome } from '../jobs/undo.ts';

/** One thing that an undo does, or leaves. A restore has a line for each of its columns. */
export interface UndoLine {
  readonly action: 'restore' | 'delete' | 'leave' | 'fail';
  readonly table: string;
  readonly id: string;
  /** The record's name, or its id where it has none. */
  readonly name: string;
  /** The column that is restored, or why the record stays as it is. */
  readonly detail: string;
  readonly now?: string;
  readonly restored?: string;
}

export function undoLines({ result, changes, left, tables }: UndoOutcome): UndoLine[] {
  const refusals = new Map(result.errors.map(({ id, message }) => [id, message]));
  const planned = changes.flatMap((change): UndoLine | UndoLine[] => {
    const { id, values, old = {} } = change;
    const table = tables.get(change.table);
    const record = { table: change.table, id, name: (table && nameIn(table, old)) ?? id };
    const refusal = refusals.get(id);
    if (refusal) return { ...record, action: 'fail', detail: refusal };
    if (change.action === 'delete') return { ...record, action: 'delete', detail: '' };
    return Object.keys(values).flatMap((name): UndoLine | [] => {
      const column = table && findColumn(table, name);
      if (!column || !alters(change, column)) return [];
      const [now, restored] = [old, values].map((it) => cellText(showField(column, it[name])));
      return { ...record, action: 'restore', detail: column.displayName, now, restored };
    });
  });
  return [
    ...left.map(({ table, id, name = id, reason: detail }): UndoLine => {
      return { action: 'leave', table, id, name, detail };
    }),
    ...planned,
  ];
}

/** One sentence for each reason that records are not taken back, the commonest first. */
export function reasonsOf(lines: readonly UndoLine[], action: 'leave' | 'fail'): string[] {
  const staying = lines.filter((line) => line.action === action);
  return [...groupBy(staying, ({ detail }) => detail)]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([reason, alike]) => {
      const names = listSome(alike.map(({ name }) => name));
      const what = alike.length === 1 ? names : `${count(alike.length, 'record')} (${names})`;
      return `${action === 'leave' ? 'Left' : 'Failed'}: ${what}. ${reason}`;
    });
}
