import type { Refusal } from '../refusal.ts';
import { evenBlocks } from '../source/blocks.ts';
import type { Cell } from '../source/cell.ts';
import { columnNames } from '../source/headers.ts';
import { LeftOutTally, type LeftOut } from '../source/left-out.ts';
import type {
  ExportNote,
  FailedRowsOrigin,
  OwnExport,
  Source,
  SourceFile,
  SourceLayout,
  SourceRequest,
  SourceRow,
} from '../source/source.ts';
import { profileColumn, type ColumnProfile } from '../values/conventions/column-profile.ts';

const ROWS_AT_ONCE = 500;

/** A file as a load reads it, and what dvload concludes. */
export interface Inspection {
  readonly tables: SourceFile['tables'];
  readonly sheets: SourceFile['sheets'];
  readonly hiddenSheets?: SourceFile['hiddenSheets'];
  readonly layout: SourceLayout;
  readonly exportNote?: ExportNote;
  readonly ownExport?: OwnExport;
  /** For failed rows that say where they came from. */
  readonly origin?: FailedRowsOrigin;
  readonly headers: readonly string[];
  readonly columnNumbers?: Source['columnNumbers'];
  /** One for each header, from the whole column. */
  readonly columns: readonly ColumnProfile[];
  readonly rowCount: number;
  /** The first rows. */
  readonly rows: readonly (readonly Cell[])[];
  /** Theirs, as Excel shows them. */
  readonly rowNumbers: readonly number[];
  readonly malformed: readonly { readonly rowNumber: number; readonly cause: string }[];
  readonly leftOut: readonly LeftOut[];
  /** What a load would be refused with, if it is unclear where the records end. */
  readonly unclearEnd?: Refusal;
}

interface InspectOptions {
  readonly signal?: AbortSignal;
  /** It is then quick, and its counts and conclusions cover only those rows. */
  readonly firstRowsOnly?: boolean;
}

export async function inspectSource(
  file: SourceFile,
  request: SourceRequest,
  mostRows: number,
  options: InspectOptions = {},
): Promise<Inspection> {
  return inspectOpened(file, await file.open(request), mostRows, options);
}

export async function inspectOpened(
  file: SourceFile,
  source: Source,
  mostRows: number,
  { signal, firstRowsOnly }: InspectOptions,
): Promise<Inspection> {
  const { headers, columnNumbers, layout, mark, exportNote, ownExport } = source;
  const profiles = columnNames(headers).map((header) =>
    profileColumn({ delimiter: layout.delimiter, proved: mark?.conventions[header] }),
  );
  const first: SourceRow[] = [];
  const malformed: { rowNumber: number; cause: string }[] = [];
  let rowCount = 0;
  const tally = new LeftOutTally();
  const records: Pick<Source, 'rows'> = { rows: () => source.rows((row) => tally.add(row)) };
  for await (const block of evenBlocks(records, firstRowsOnly ? mostRows : ROWS_AT_ONCE)) {
    signal?.throwIfAborted();
    for (const row of block) {
      if (rowCount++ < mostRows) first.push(row);
      if (row.malformed) malformed.push({ rowNumber: row.number, cause: row.malformed });
      else profiles.forEach((profile, at) => profile.see(row.cells[at] ?? null, row.number));
    }
    if (firstRowsOnly) break;
  }
  const columns = profiles.map((profile) => profile.conclude());
  const { tables, sheets, hiddenSheets } = file;
  const [rows, rowNumbers] = [first.map(({ cells }) => cells), first.map(({ number }) => number)];
  return {
    tables,
    sheets,
    hiddenSheets,
    layout,
    exportNote,
    ownExport,
    origin: mark?.origin,
    headers,
    columnNumbers,
    columns,
    rowCount,
    rows,
    rowNumbers,
    malformed,
    leftOut: tally.groups,
    unclearEnd: tally.refusal(source.name),
  };
}

/** The layout as JSON gives it: every field is there, `null` where it does not apply. */
export function layoutFields(layout: SourceLayout): Record<keyof SourceLayout, unknown> {
  const {
    table = null,
    sheet = null,
    headerRow = null,
    delimiter = null,
    encoding = null,
  } = layout;
  return { table, sheet, headerRow, delimiter, encoding };
}
