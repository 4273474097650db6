import { writeFailedRows, type FailedRows } from '../source/failed-rows.ts';
import { journalName } from '../journal/earlier-run.ts';
import type { RunState } from '../journal/run-state.ts';
import { describeProblem } from '../changes/problem.ts';
import type { FailedRowsOrigin } from '../source/source.ts';
import { failedRowsOf } from './result.ts';

/** A run's failed rows with their reasons, as a workbook that loads with the same mapping. */
export function failedRowsWorkbook(state: RunState): Promise<Uint8Array> {
  return writeFailedRows(failedRowsOfRun(state));
}

/** Where a run's rows were to go, and in which mode. */
export function originOf({ run: { environmentUrl, mapping } }: RunState): FailedRowsOrigin {
  const [table, mode] = [String(mapping.targetEntitySet), String(mapping.conflictMode)];
  return { environmentUrl, table, mode };
}

export function failedRowsOfRun(state: RunState): FailedRows {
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
    rows: failedRowsOf(state).map(({ row, problems, recordId }) => ({
      cells: row.cells,
      reason: `Row ${row.number}: ${problems.map(describeProblem).join('\n')}`,
      malformed: row.malformed !== undefined,
      recordId,
    })),
  };
}
