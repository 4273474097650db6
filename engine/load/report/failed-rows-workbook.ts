import { writeFailedRows, type FailedRows } from '../../source/failed-rows.ts';
import type { Ledger } from '../journal/ledger.ts';
import { describeProblem } from '../problem.ts';
import { failedRowsOf } from './result.ts';

/** A run's failed rows with their reasons, as a workbook that loads with the same mapping. */
export function failedRowsWorkbook(ledger: Ledger): Promise<Uint8Array> {
  return writeFailedRows(failedRowsOfRun(ledger));
}

export function failedRowsOfRun(ledger: Ledger): FailedRows {
  const { source, mapping } = ledger.run;
  return {
    table: (mapping.sourceTable as string | undefined) || undefined,
    headers: source.headers,
    conventions: source.conventions,
    rows: failedRowsOf(ledger).map(({ row, problems, recordId }) => ({
      cells: row.cells,
      reason: `Row ${row.number}: ${problems.map(describeProblem).join('\n')}`,
      malformed: row.malformed !== undefined,
      recordId,
    })),
  };
}
