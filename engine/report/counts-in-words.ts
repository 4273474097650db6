import { count, duration, figure } from '../wording.ts';
import { conflictIn } from '../changes/conflict.ts';
import type { RunState } from '../journal/run-state.ts';
import type { Counts, LoadResult } from './result.ts';

/** What became of the source's rows, such as "20 created, 0 updated, 2 failed". */
export function countsInWords(
  result: Counts & { readonly dryRun: boolean },
  state?: RunState,
): string {
  const exists = state?.counts.exists ?? 0;
  const conflicts = state?.failedRows.filter(({ problems }) => conflictIn(problems)).length ?? 0;
  const tense = (done: string, planned: string): string => (result.dryRun ? planned : done);
  const deletes = state?.run.mapping.conflictMode === 'delete';
  const always: [number, string][] = deletes
    ? [[result.removed, tense('deleted', 'to delete')]]
    : [
        [result.created, tense('created', 'to create')],
        [result.updated, tense('updated', 'to update')],
      ];
  const ifAny: [number, string][] = [
    [result.unchanged, 'unchanged'],
    [exists, deletes ? 'not found' : 'skipped as existing'],
    [conflicts, 'in conflict'],
    [result.failed - conflicts, tense('failed', 'would fail')],
    [result.unknown, 'sent but unanswered'],
    [result.skipped - result.unchanged - exists, state ? 'not reached' : 'skipped'],
  ];
  return [...always, ...ifAny.filter(([amount]) => amount > 0)]
    .map(([amount, what]) => `${figure(amount)} ${what}`)
    .join(', ');
}

/** Such as "Sync deactivated 3 records." Rows that delete mode deletes are among the counts. */
export function removalsInWords({ counts, run }: RunState, dryRun: boolean): string | undefined {
  if (counts.removed === 0) return undefined;
  const verb = run.mapping.syncAction === 'delete' ? 'delete' : 'deactivate';
  return `Sync ${dryRun ? `would ${verb}` : `${verb}d`} ${count(counts.removed, 'record')}.`;
}

export function timeTaken({
  startedAt,
  finishedAt,
}: Pick<LoadResult, 'startedAt' | 'finishedAt'>): string {
  return duration(Date.parse(finishedAt) - Date.parse(startedAt));
}

/** Such as "20 deleted, 3 restored, 1 left". */
export function undoInWords(
  {
    deleted,
    restored,
    left,
    failed,
  }: Readonly<Record<'deleted' | 'restored' | 'left' | 'failed', number>>,
  dryRun = false,
): string {
  return [
    `${figure(deleted)} ${dryRun ? 'to delete' : 'deleted'}`,
    `${figure(restored)} ${dryRun ? 'to restore' : 'restored'}`,
    ...(left > 0 ? [`${figure(left)} ${dryRun ? 'to leave' : 'left'}`] : []),
    ...(failed > 0 ? [`${figure(failed)} failed`] : []),
  ].join(', ');
}
