import type { StoredRun } from '../journal/earlier-run.ts';
import { readEntries } from '../journal/entry.ts';
import type { JournalStore } from '../journal/store.ts';
import { writtenChanges } from '../journal/written-changes.ts';
import { describeProblem } from '../changes/problem.ts';

export interface RowOutcome {
  readonly status:
    'Created' | 'Updated' | 'Deleted' | 'Unchanged' | 'Skipped' | 'Failed' | 'Unknown';
  readonly id?: string;
  readonly message?: string;
}

const STATUS = { create: 'Created', update: 'Updated', delete: 'Deleted' } as const;

/** What became of each row that a run reached, by the row's index. */
export async function rowOutcomes(
  store: JournalStore,
  { name, state }: StoredRun,
): Promise<Map<number, RowOutcome>> {
  const outcomes = new Map<number, RowOutcome>();
  for await (const entry of readEntries(store, name, ['decided'])) {
    if (entry.type !== 'decided') continue;
    [...entry.unchanged, ...entry.exists].forEach((index, at) =>
      outcomes.set(index, {
        status: at < entry.unchanged.length ? 'Unchanged' : 'Skipped',
        id: entry.ids[at] || undefined,
      }),
    );
  }
  for await (const changes of writtenChanges(store, name)) {
    for (const { row, action, id, purpose } of changes) {
      if (row && purpose === 'row') outcomes.set(row.index, { status: STATUS[action], id });
    }
  }
  for (const { row, problems, recordId: id } of state.failedRows) {
    outcomes.set(row.index, {
      status: 'Failed',
      id,
      message: problems.map(describeProblem).join(' '),
    });
  }
  for (const { row, purpose } of state.inDoubt.values()) {
    if (row && purpose === 'row')
      outcomes.set(row.index, {
        status: 'Unknown',
        message: 'Sent and never answered. Resume the run.',
      });
  }
  return outcomes;
}
