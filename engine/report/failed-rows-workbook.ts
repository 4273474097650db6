import { writeFailedRows, type FailedRows } from '../source/failed-rows.ts';
import { journalName } from '../journal/earlier-run.ts';
import type { FailedRow, RunState } from '../journal/run-state.ts';
import { describeProblem } from '../changes/problem.ts';
import { inBlocks } from '../size.ts';
import { LARGEST_BLOCK, storedSize } from '../source/blocks.ts';
import type { FailedRowsOrigin } from '../source/source.ts';
import { failedRowsOf } from './result.ts';

/** A workbook is made in memory, which takes several times the text that it holds. */
const MOST_IN_ONE_WORKBOOK = 20_000_000;
/** Rows up to this size go into one workbook however many they are. */
const ORDINARY_ROW = 4000;
/** A cell of a workbook in the making takes as much memory as this many characters do. */
const CELL_SIZE = 40;

/** A run's failed rows, in one part unless they are too large for one workbook. */
export function failedRowsInParts(state: RunState, most = MOST_IN_ONE_WORKBOOK): FailedRow[][] {
  const rows = failedRowsOf(state);
  const ofCells = state.run.source.headers.length * CELL_SIZE;
  const measure = ({ row }: FailedRow): number => storedSize(row) + ofCells;
  const excess = rows.reduce(
    (sum, { row }) => sum + Math.max(0, storedSize(row) - ORDINARY_ROW),
    0,
  );
  return excess <= most ? [rows] : [...inBlocks(rows, Infinity, measure, LARGEST_BLOCK)];
}

/** A run's failed rows with their reasons, as a workbook that loads with the same mapping. */
export function failedRowsWorkbook(
  state: RunState,
  part?: readonly FailedRow[],
): AsyncIterable<Uint8Array> {
  return writeFailedRows(failedRowsOfRun(state, part));
}

/** Where a run's rows were to go, and in which mode. */
export function originOf({ run: { environmentUrl, mapping } }: RunState): FailedRowsOrigin {
  const [table, mode] = [String(mapping.targetEntitySet), String(mapping.conflictMode)];
  return { environmentUrl, table, mode };
}

export function failedRowsOfRun(
  state: RunState,
  part: readonly FailedRow[] = failedRowsOf(state),
): FailedRows {
  const { source, mapping } = state.run;
  return {
    table: (mapping.sourceTable as string | undefined) || undefined,
    headers: source.headers,
    conventions: source.conventions,
    origin: {
      run: source.failedIn ?? journalName(state.run),
      ...originOf(state),
      mapping,
    },
    rows: part.map(({ row, problems, recordId }) => ({
      cells: row.cells,
      reason: `Row ${row.number}: ${problems.map(describeProblem).join('\n')}`,
      malformed: row.malformed !== undefined,
      recordId,
    })),
  };
}
