// Brings the rows of an export that is being edited up to date, and keeps every unpublished edit.
import { groupBy } from '../collections.ts';
import type { Fields, StoredRecord } from '../dataverse/records/record.ts';
import { isBlank, type Cell } from '../source/cell.ts';
import type { ExportSheet, SheetColumn } from './export-sheet.ts';
import { comparable, EMPTY_ORIGINAL, isAsOriginal, isOriginalValue } from './original.ts';
import type { Original, OriginalCell } from './original.ts';

/** By logical name. */
export type NamedCells = Readonly<Record<string, Cell>>;

/** A row that stands for a record. New rows are no concern of a refresh. */
export interface HeldRow {
  readonly number: number;
  readonly id: string;
  /** A column that the user has deleted is absent. */
  readonly cells: NamedCells;
  /** The columns in which it has a formula. */
  readonly formulas: ReadonlySet<string>;
  /** Absent from a row that the user has added, and that has been loaded since. */
  readonly original?: Original;
  /**
   * What a load would write, as the value that it expects to replace in each column. That counts
   * earlier loads of the row, of which `original` knows nothing. Absent for a row that would fail.
   */
  readonly unpublished?: Partial<Fields>;
  /** The user has typed something of their own beside it. */
  readonly hasNotes?: boolean;
}

export interface RowChange {
  /** Only those that get another value. */
  readonly cells: NamedCells;
  /** Absent if the hidden cell stays as it is. */
  readonly original?: Original;
}

export interface Refreshed {
  /** By the row's number. */
  readonly changed: ReadonlyMap<number, RowChange>;
  /** Rows whose record is missing: those to remove, and those with work of the user's in them. */
  readonly removed: readonly number[];
  readonly orphaned: readonly number[];
}

type Layout = Pick<ExportSheet, 'columns' | 'cellsOf'>;

/** @param areWritten They have just been published, so an edit that could not be is not kept. */
export function refreshRows(
  sheet: Layout,
  rows: readonly HeldRow[],
  records: ReadonlyMap<string, StoredRecord>,
  areWritten = false,
): Refreshed {
  const changed = new Map<number, RowChange>();
  const [removed, orphaned]: [number[], number[]] = [[], []];
  const sharing = groupBy(rows, ({ id }) => id);
  for (const row of rows) {
    const record = records.get(row.id);
    const isEdited = ({ column }: SheetColumn): boolean => hasEdit(row, column.name);
    if (!record) {
      const stays = row.hasNotes === true || sheet.columns.some(isEdited);
      (stays ? orphaned : removed).push(row.number);
    } else if (row.unpublished ?? (row.original && sharing.get(row.id)?.length === 1)) {
      // Nothing says what the cells of any other row started from, or whose they are.
      const change = renew(sheet, row, record, areWritten);
      if (change.original ?? Object.keys(change.cells).length > 0) changed.set(row.number, change);
    }
  }
  return { changed, removed, orphaned };
}

function hasEdit(row: HeldRow, name: string): boolean {
  return row.unpublished ? name in row.unpublished : differsFromOriginal(row, name);
}

function differsFromOriginal({ cells, original }: HeldRow, name: string): boolean {
  const cell = cells[name];
  return cell !== undefined && !isAsOriginal(cell, original?.cells[name] ?? EMPTY_ORIGINAL);
}

function renew(sheet: Layout, row: HeldRow, record: StoredRecord, isWritten: boolean): RowChange {
  const fresh = sheet.cellsOf(record);
  const cells: Record<string, Cell> = {};
  const entries: Record<string, OriginalCell> = {};
  let isSame = true;
  sheet.columns.forEach((sheetColumn, at) => {
    const { column } = sheetColumn;
    const { name } = column;
    const [cell, old] = [row.cells[name], row.original?.cells[name]];
    const entry = fresh.original.cells[name] as OriginalCell;
    const kept = (): OriginalCell => {
      const isUnread = name.includes('.') && !(name in record.fields) && !record.shown?.[name];
      if (cell === undefined) return old ?? entry;
      const asItIs = { field: entry.field, text: comparable(cell) };
      if (isUnread) return old ?? asItIs;
      if (isAsOriginal(cell, entry)) return entry;
      if (hasEdit(row, name)) {
        // The old entry is how the next load finds that the record has changed too.
        const expected = row.unpublished?.[name];
        const isCurrent = expected !== undefined && isOriginalValue(column, expected, entry);
        return isCurrent ? entry : (old ?? EMPTY_ORIGINAL);
      }
      // A formula's result must not look like an edit, nor hide a change from a later one.
      if (row.formulas.has(name)) return old && isAsOriginal(cell, old) ? old : asItIs;
      const cannotLoad = sheetColumn.isReadOnly || !column.updatable;
      if (old && cannotLoad && !isWritten && !isBlank(cell) && !isAsOriginal(cell, old)) return old;
      cells[name] = fresh.cells[at] ?? null;
      return entry;
    };
    const chosen = (entries[name] = kept());
    isSame &&=
      chosen === old ||
      (old !== undefined &&
        isAsOriginal(chosen.text, old) &&
        isOriginalValue(column, chosen.field, old));
  });
  // A load knows a row by its hidden cell. Once that load has been taken in, it must not count again.
  const isAsItWas = isSame && !isWritten && Object.keys(cells).length === 0;
  return { cells, original: isAsItWas ? undefined : { ...fresh.original, cells: entries } };
}
