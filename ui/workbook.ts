import type { Cell } from '../engine/source/cell.ts';
import type { SourceFile } from '../engine/source/source.ts';

/** A table, or without one a whole sheet. */
export interface Place {
  readonly sheet: string;
  readonly table?: string;
}

/** What became of the row that Excel shows under `number`. */
export interface SheetResult {
  readonly number: number;
  readonly status: string;
  readonly id?: string;
  readonly message?: string;
}

/** The headers of the columns that results go into. None of them marks a file as failed rows. */
export const RESULT_HEADERS = ['dvload status', 'dvload id', 'dvload message'] as const;

export interface WorkbookListing extends Pick<SourceFile, 'tables' | 'sheets' | 'hiddenSheets'> {
  readonly name: string;
  /** By sheet, how many rows lie from its first value to its last. */
  readonly heights: ReadonlyMap<string, number>;
}

/** The workbook that a host has open beside dvload, and that the user can edit at any moment. */
export interface OpenWorkbook {
  list(): Promise<WorkbookListing>;
  /** The cells as they are now, at their own addresses, in a workbook of their own. */
  copy(place: Place): Promise<Blob>;
  /** `position` counts a table's own columns, or a sheet's from A, from 0. */
  selectCell(place: Place, rowNumber: number, position: number): Promise<void>;
  /** Into columns of dvload's own. A plain sheet gives its `headerRow`. */
  writeResults(
    place: Place,
    headerRow: number | undefined,
    results: readonly SheetResult[],
  ): Promise<void>;
  /** Adds a last sheet, whose last column is hidden, and gives the name that it got. */
  addSheet(name: string, rows: readonly (readonly Cell[])[]): Promise<string>;
}
