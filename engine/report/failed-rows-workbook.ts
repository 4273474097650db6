import { writeFailedRows, type FailedRows } from '../source/failed-rows.ts';
import { journalName } from '../journal/earlier-run.ts';
import type { RunState } from '../journal/run-state.ts';
import { describeProblem } from '../changes/problem.ts';
import { failedRowsOf } from './result.ts';

/** A run's failed rows with their reasons, as a workbook that loads with the same mapping. */
export function failedRowsWorkbook(state: RunState): Promise<Uint8Array> {
  return writeFailedRows(failedRowsOfRun(state));
}

export function failedRowsOfRun(state: RunState): FailedRows {
  const { source, mapping, environmentUrl } = state.run;
  return {
    table: (mapping.sourceTable as string | undefined) || undefined,
    headers: source.headers,
    conventions: source.conventions,
    origin: {
      run: source.failedIn ?? journalName(state.run),
      environmentUrl,
      table: String(mapping.targetEntitySet),
      mode: String(mapping.conflictMode),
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
