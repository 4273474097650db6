// An export's sheet in the open workbook: read as a load reads it, and changed only as it was read.
import { parseMapping } from '../../engine/mapping/parse-mapping.ts';
import type { Mapping } from '../../engine/mapping/mapping.ts';
import { ExportLayout } from '../../engine/plan/load-back/export-layout.ts';
import { openMappedSource } from '../../engine/plan/open-source.ts';
import type { Cell } from '../../engine/source/cell.ts';
import { findOriginalColumn, type OwnNote } from '../../engine/source/own-export.ts';
import { openSourceFile } from '../../engine/source/source-file.ts';
import type { OwnExport, Source, SourceFile, SourceRow } from '../../engine/source/source.ts';
import { quote } from '../../engine/wording.ts';
import type { Host } from '../host.ts';
import { MESSAGE_HEADER, STATUS_HEADER } from '../workbook.ts';
import type { OpenWorkbook, Place, PlacedCells, SheetEditing, Snapshot } from '../workbook.ts';

/** A sheet of exported records. */
export interface ExportedSheet {
  readonly place: Place;
  readonly tag: string;
  readonly isTemplate: boolean;
  readonly note: OwnNote;
  /** The note's, with the sheet's present name. */
  readonly mapping: Mapping;
}

export interface Editing {
  readonly host: Host;
  readonly workbook: OpenWorkbook;
  readonly editing: SheetEditing;
}

const MOST_TRIES = 4;
const LONGEST_MESSAGE = 32_000;

export function exportedSheet(
  place: Place,
  { tag, isTemplate }: Pick<OwnExport, 'tag' | 'isTemplate'>,
  note: OwnNote,
): ExportedSheet {
  const named = { sourceTable: place.table, sourceSheet: place.sheet };
  return { place, tag, isTemplate, note, mapping: { ...parseMapping(note.mapping), ...named } };
}

/** The sheet at one moment, and the changes that are to be made to it. */
export class SheetDraft {
  readonly layout: ExportLayout;
  readonly removed: number[] = [];
  readonly #edited = new Map<number, Map<number, Cell>>();
  readonly #added: PlacedCells[] = [];
  readonly #snapshot: Snapshot;
  readonly #columnNumbers: readonly number[] | undefined;
  readonly file: SourceFile;
  readonly headers: readonly string[];
  readonly headerRow: number | undefined;
  readonly rows: SourceRow[] = [];

  static async read(
    { workbook, editing }: Editing,
    { place, mapping }: ExportedSheet,
  ): Promise<SheetDraft> {
    const snapshot = await editing.snapshot(place);
    // Earlier loads are known by the name of the workbook.
    const file = await openSourceFile((await workbook.list()).name, snapshot.blob);
    const source = await openMappedSource(mapping, file);
    if (source.mark)
      throw new Error(`${quote(place.sheet)} holds failed rows. Load it under Import.`);
    const draft = new SheetDraft(snapshot, file, source, mapping);
    for await (const rows of source.rows()) for (const row of rows) draft.rows.push(row);
    return draft;
  }

  private constructor(snapshot: Snapshot, file: SourceFile, source: Source, mapping: Mapping) {
    this.#snapshot = snapshot;
    this.#columnNumbers = source.columnNumbers;
    this.file = file;
    this.headers = source.headers;
    this.headerRow = source.layout.headerRow;
    this.layout = new ExportLayout(mapping, source.headers);
  }

  get isFiltered(): boolean {
    return this.#snapshot.isFiltered;
  }

  /** Where the hidden original is. */
  get originalAt(): number {
    return findOriginalColumn(this.headers)?.position ?? -1;
  }

  /** `at` counts among the headers, here and below. */
  hasFormula({ number }: SourceRow, at: number): boolean {
    return this.#snapshot.hasFormula(number, this.#columnOf(at));
  }

  under(header: string, { cells }: SourceRow): Cell {
    return cells[this.headers.indexOf(header)] ?? null;
  }

  /** Nothing is written where the cell has that text already, or its column is gone. */
  set(row: SourceRow, at: number, cell: Cell): void {
    if (at < 0 || cell === (row.cells[at] ?? null)) return;
    const cells = this.#edited.get(row.number) ?? new Map<number, Cell>();
    this.#edited.set(row.number, cells.set(this.#columnOf(at), cell));
  }

  setStatus(row: SourceRow, status?: string, message?: string): void {
    this.set(row, this.headers.indexOf(STATUS_HEADER), status ?? null);
    this.set(row, this.headers.indexOf(MESSAGE_HEADER), message?.slice(0, LONGEST_MESSAGE) ?? null);
  }

  add(cells: readonly (readonly [at: number, cell: Cell])[]): void {
    this.#added.push(new Map(cells.map(([at, cell]) => [this.#columnOf(at), cell])));
  }

  /** False if the user has changed one of the rows meanwhile. Others may have been written by then. */
  write(): Promise<boolean> {
    const edited = new Map([...this.#edited].sort(([a], [b]) => a - b));
    return this.#snapshot.change({ edited, removed: this.removed, added: this.#added });
  }

  #columnOf(at: number): number {
    return (this.#columnNumbers?.[at] ?? at + 1) - 1;
  }
}

/**
 * Decides on changes from the sheet as it is, and writes them. It starts again if the user gets in
 * between, so `decide` has to make no change that has been made already.
 */
export async function changeSheet<Result>(
  context: Editing,
  sheet: ExportedSheet,
  decide: (draft: SheetDraft) => Result | Promise<Result>,
): Promise<Result> {
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    const draft = await SheetDraft.read(context, sheet);
    const result = await decide(draft);
    if (await draft.write()) return result;
  }
  throw new Error(
    `${quote(sheet.place.sheet)} kept changing while dvload was writing to it. Your edits are as you left them. Leave it alone for a moment, and try again.`,
  );
}

export function addStatusColumns({ editing }: Editing, { place }: ExportedSheet): Promise<void> {
  return editing.addColumns(place, [STATUS_HEADER, MESSAGE_HEADER]);
}
