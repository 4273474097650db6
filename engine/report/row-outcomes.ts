import { describeProblem } from '../changes/problem.ts';
import type { StoredRun } from '../journal/earlier-run.ts';
import { replay } from '../journal/replay.ts';
import type { RowStatus } from '../journal/run-state.ts';
import type { JournalStore } from '../journal/store.ts';

export interface RowOutcome {
  readonly status:
    'Created' | 'Updated' | 'Deleted' | 'Unchanged' | 'Skipped' | 'Failed' | 'Unknown';
  readonly id?: string;
  readonly message?: string;
}

const STATUS: Partial<Record<RowStatus, RowOutcome['status']>> = {
  created: 'Created',
  updated: 'Updated',
  deleted: 'Deleted',
  unchanged: 'Unchanged',
  exists: 'Skipped',
  skipped: 'Skipped',
};

/** What became of each row that a run reached, by the row's index. */
export async function rowOutcomes(
  store: JournalStore,
  { name, state }: StoredRun,
): Promise<Map<number, RowOutcome>> {
  const outcomes = new Map<number, RowOutcome>();
  const note = (index: number, id: string | undefined): void => {
    const status = STATUS[state.statusOf(index)];
    if (status) outcomes.set(index, { status, id: id || undefined });
  };
  for await (const step of replay(store, name)) {
    const { entry, settled } = step;
    if (step.state.undo) break;
    for (const { change } of settled) if (change.row) note(change.row.index, change.id);
    if (entry.type !== 'decided') continue;
    const { unchanged, exists, skipped = [], ids } = entry;
    [...unchanged, ...exists, ...skipped].forEach((index, at) => note(index, ids[at]));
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
