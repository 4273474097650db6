import { isFilledByServer, type Column } from '../../dataverse/metadata/table.ts';
import { isReference } from '../../dataverse/records/record.ts';
import { looksMasked } from '../../dataverse/records/secured.ts';
import { exactText } from '../../export/csv-text.ts';
import { SECURED } from '../../export/export-cell.ts';
import { isAsOriginal, type Original, type OriginalCell } from '../../export/original.ts';
import { isBlank, type Cell } from '../../source/cell.ts';
import type { SourceRow } from '../../source/source.ts';
import type { ExportLayout } from './export-layout.ts';

/** What is read of a row. A cell that is not costs no lookup, and cannot fail the row. */
export interface CellsToRead {
  /** In the row's order, with a blank for each that is not read. */
  readonly cells: readonly Cell[];
  readonly targets: ReadonlySet<string>;
}

export const NOTHING_TO_READ: CellsToRead = { cells: [], targets: new Set() };

/** Compares the rows of dvload's own export with what they were handed out with. */
export class RowEdits {
  readonly #layout: ExportLayout;
  readonly #columns: ReadonlyMap<string, Column>;

  /** @param columns By target. */
  constructor(layout: ExportLayout, columns: ReadonlyMap<string, Column>) {
    this.#layout = layout;
    this.#columns = columns;
  }

  edited(row: SourceRow, original: Original): CellsToRead {
    return this.#pick(row, (cell, target, column) =>
      isUnedited(cell, column, original.cells[target]) ? undefined : cell,
    );
  }

  /** For a row that may be new, or whose original an earlier load has overtaken. */
  all(row: SourceRow, isNew: boolean): CellsToRead {
    const original = this.#layout.original(row);
    return this.#pick(row, (cell, target, column) => {
      const kept = original?.cells[target];
      if (!kept || !isUnedited(cell, column, kept)) return cell;
      // It may be a mask, and an autonumber belongs to the record that was copied.
      if (column.secured || (isNew && column.creatable && isFilledByServer(column)))
        return undefined;
      // The cell shows less than the value: other records may have the same name, for one.
      if (isReference(kept.field)) return `${kept.text} [${kept.field.id}]`;
      return kept.field === null ? cell : exactText(String(kept.field));
    });
  }

  #pick(
    row: SourceRow,
    read: (cell: Cell, target: string, column: Column) => Cell | undefined,
  ): CellsToRead {
    let picked: { cells: Cell[]; targets: Set<string> } | undefined;
    for (const [target, at] of this.#layout.positions) {
      const [given, column] = [row.cells[at] ?? null, this.#columns.get(target) as Column];
      const cell = column.secured && given === SECURED ? undefined : read(given, target, column);
      if (cell === undefined) continue;
      picked ??= { cells: row.cells.map(() => null), targets: new Set() };
      picked.cells[at] = cell;
      picked.targets.add(target);
    }
    return picked ?? NOTHING_TO_READ;
  }
}

/** @param kept Absent for a column that the user has added, and mapped. */
export function isUnedited(cell: Cell, column: Column, kept: OriginalCell | undefined): boolean {
  if (!kept) return isBlank(cell);
  // Nobody means to clear a value that they could not see.
  const wasUnseen = column.secured && (kept.text === SECURED || looksMasked(column, kept.field));
  return (wasUnseen && isBlank(cell)) || isAsOriginal(cell, kept);
}
