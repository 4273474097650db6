import {
  writeFailedRows,
  type FailedRow as RowToWrite,
  type FailedRows,
} from '../source/failed-rows.ts';
import { journalName } from '../journal/earlier-run.ts';
import type { FailedRow, RunState } from '../journal/run-state.ts';
import { describeProblem } from '../changes/problem.ts';
import { chunk } from '../collections.ts';
import type { Cell } from '../source/cell.ts';
import { SHEET_LIMITS } from '../source/workbook/writing/sheet-to-write.ts';
import { originOf } from './origin.ts';
import { failedRowsOf } from './result.ts';

/** With all the text that a source can have, this many stay below a workbook's 4 GB. */
const MOST_CELLS = 25_000_000;

/** A run's failed rows, in one part unless they are more than a sheet holds. */
export function failedRowsInParts(
  state: RunState,
  mostRows = SHEET_LIMITS.rows - 1,
): FailedRow[][] {
  const ofCells = Math.ceil(MOST_CELLS / state.run.source.headers.length);
  return chunk(failedRowsOf(state), Math.min(mostRows, ofCells));
}

/** A run's failed rows with their reasons, as a workbook that loads with the same mapping. */
export function failedRowsWorkbook(
  state: RunState,
  part?: readonly FailedRow[],
): AsyncIterable<Uint8Array> {
  return writeFailedRows(failedRowsOfRun(state, part));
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
    rows: part.map((failed) => new ExplainedRow(failed)),
  };
}

/** Its cells, which may be on disk, and its reason take room only while they are used. */
class ExplainedRow implements RowToWrite {
  readonly #failed: FailedRow;

  constructor(failed: FailedRow) {
    this.#failed = failed;
  }

  get cells(): readonly Cell[] {
    return this.#failed.row.cells;
  }

  get reason(): string {
    const { row, problems } = this.#failed;
    return `Row ${row.number}: ${problems.map(describeProblem).join('\n')}`;
  }

  get malformed(): boolean {
    return this.#failed.row.malformed !== undefined;
  }

  get recordId(): string | undefined {
    return this.#failed.recordId;
  }
}
