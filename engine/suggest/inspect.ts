import { evenBlocks } from '../source/blocks.ts';
import type { Cell } from '../source/cell.ts';
import type {
  ExportNote,
  FailedRowsOrigin,
  SourceFile,
  SourceLayout,
  SourceRequest,
  SourceRow,
} from '../source/source.ts';
import { profileColumn, type ColumnProfile } from '../values/conventions/column-profile.ts';

const ROWS_AT_ONCE = 500;

/** What dvload sees in a file, and what it concludes. */
export interface Inspection {
  readonly tables: SourceFile['tables'];
  readonly sheets: SourceFile['sheets'];
  readonly hiddenSheets?: SourceFile['hiddenSheets'];
  readonly layout: SourceLayout;
  readonly exportNote?: ExportNote;
  /** For failed rows that say where they came from. */
  readonly origin?: FailedRowsOrigin;
  readonly headers: readonly string[];
  /** One for each header, from the whole column. */
  readonly columns: readonly ColumnProfile[];
  readonly rowCount: number;
  /** The first rows. */
  readonly rows: readonly (readonly Cell[])[];
  /** Theirs, as Excel shows them. */
  readonly rowNumbers: readonly number[];
  readonly malformed: readonly { readonly rowNumber: number; readonly cause: string }[];
}

/** With `firstRowsOnly` it is quick, and its counts and conclusions cover only those rows. */
export async function inspectSource(
  file: SourceFile,
  request: SourceRequest,
  mostRows: number,
  { signal, firstRowsOnly }: { signal?: AbortSignal; firstRowsOnly?: boolean } = {},
): Promise<Inspection> {
  const source = await file.open(request);
  const { headers, layout, mark, exportNote } = source;
  const profiles = headers.map((header) =>
    profileColumn({ delimiter: layout.delimiter, proved: mark?.conventions[header] }),
  );
  const first: SourceRow[] = [];
  const malformed: { rowNumber: number; cause: string }[] = [];
  let rowCount = 0;
  for await (const block of evenBlocks(source, firstRowsOnly ? mostRows : ROWS_AT_ONCE)) {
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
    origin: mark?.origin,
    headers,
    columns,
    rowCount,
    rows,
    rowNumbers,
    malformed,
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
