import type { ExportSheet } from '../engine/export/export-sheet.ts';
import type { Cell } from '../engine/source/cell.ts';
import { ID_HEADER, type OwnNotes } from '../engine/source/own-export.ts';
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

export const STATUS_HEADER = 'dvload status';
export const MESSAGE_HEADER = 'dvload message';
/** The headers of the columns that results go into. None of them marks a file as failed rows. */
export const RESULT_HEADERS = [STATUS_HEADER, ID_HEADER, MESSAGE_HEADER] as const;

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
  /**
   * Into columns of dvload's own. A plain sheet gives its `headerRow`.
   *
   * @param idHeader A column of the sheet's own that takes the ids of created records too.
   */
  writeResults(
    place: Place,
    headerRow: number | undefined,
    results: readonly SheetResult[],
    idHeader?: string,
  ): Promise<void>;
  /** Adds a last sheet, whose last column is hidden, and gives the name that it got. */
  addSheet(name: string, rows: readonly (readonly Cell[])[]): Promise<string>;
  /** Its code is fetched on first use. */
  editing(): Promise<SheetEditing>;
}

/** The cell that the user is on, in a sheet of exported records. */
export interface ActiveCell {
  readonly place: Place;
  readonly headers: readonly string[];
  readonly rowNumber: number;
  /** Among `headers`. Absent beside the columns, and on or above their header. */
  readonly position?: number;
  /** The values of its row, one for each header. */
  readonly values: readonly (string | number | boolean)[];
}

/** Cells by the sheet's column, from 0. */
export type PlacedCells = ReadonlyMap<number, Cell>;

export interface SheetChanges {
  /** By the row's number. */
  readonly edited: ReadonlyMap<number, PlacedCells>;
  readonly removed: readonly number[];
  readonly added: readonly PlacedCells[];
}

/** A place as it was at one moment. */
export interface Snapshot {
  /** As `copy` gives it. */
  readonly blob: Blob;
  /** While a filter is on, Excel neither adds rows nor removes them. */
  readonly isFiltered: boolean;
  hasFormula(rowNumber: number, column: number): boolean;
  /**
   * Changes only rows that still are as they were, each wholly or not at all. It gives false, and
   * stops, when it meets one that is not.
   */
  change(changes: SheetChanges): Promise<boolean>;
}

/** What it takes to keep exported records in the open workbook's sheets. */
export interface SheetEditing {
  notes(): Promise<OwnNotes>;
  /** Adds a last sheet, and its note. A failure leaves no sheet. */
  addExport(
    sheet: ExportSheet,
    blocks: AsyncIterable<readonly (readonly Cell[])[]>,
  ): Promise<Place>;
  /** Where the export with this tag is. A copy of its sheet has it too. */
  placesOf(tag: string): Promise<Place[]>;
  /** Gives a place those of the columns that it lacks. */
  addColumns(place: Place, headers: readonly string[]): Promise<void>;
  snapshot(place: Place): Promise<Snapshot>;
  /** `undefined` on a sheet that holds no export. */
  activeCell(): Promise<ActiveCell | undefined>;
  onSelectionChange(listener: () => void): void;
  /** Puts text in the active cell, if that is still the one given. */
  fill(cell: ActiveCell, text: string): Promise<boolean>;
}
