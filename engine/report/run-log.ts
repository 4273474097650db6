import { groupBy } from '../collections.ts';
import type { StoredRun } from '../journal/earlier-run.ts';
import { replay, writtenChanges } from '../journal/replay.ts';
import type { JournalStore } from '../journal/store.ts';
import { printableJson } from '../printable.ts';
import { sourceRowOf, type LoadResult, type RowError } from './result.ts';

const LOG_VERSION = 1;

/** The lines of a run's log: its summary, its requests, its written rows and its failed ones. */
export async function* runLogLines(
  store: JournalStore,
  { name, state }: StoredRun,
  { errors, ...summary }: LoadResult,
): AsyncGenerator<string[]> {
  yield [printableJson({ event: 'summary', version: LOG_VERSION, ...summary })];

  for await (const { entry } of replay(store, name, ['request', 'undo'])) {
    if (entry.type === 'undo') break;
    if (entry.type === 'request') yield [printableJson(entry.request)];
  }

  for await (const changes of writtenChanges(store, name)) {
    yield changes.flatMap(({ row, id, action, purpose }) => {
      if (!row || purpose === 'link' || state.hasFailed(row.index)) return [];
      return printableJson({
        event: 'success',
        rowIndex: row.index,
        rowNumber: row.number,
        sourceRow: sourceRowOf(state, row),
        status: action === 'create' ? 201 : 204,
        id,
      });
    });
  }

  // The problems of one row share a line. A removal has only one.
  for (const ofRow of groupBy(errors, (it) => (it.rowIndex < 0 ? it : it.rowIndex)).values()) {
    const message = ofRow.length > 1 ? ofRow.map(withColumn).join(' ') : ofRow[0]?.message;
    yield [printableJson({ event: 'error', ...ofRow[0], message })];
  }
}

function withColumn({ column, message }: RowError): string {
  return column === undefined ? message : `${column}: ${message}`;
}
