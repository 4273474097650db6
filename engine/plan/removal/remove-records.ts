import { count } from '../../wording.ts';
import type { Change } from '../../changes/change.ts';
import type { LoadJob } from '../../jobs/job.ts';
import type { RowFlowOptions } from '../row-flow.ts';
import type { SyncScope } from '../sync.ts';

export interface RemovalOptions extends Pick<RowFlowOptions, 'createWriter'> {
  readonly job: Pick<LoadJob, 'observer' | 'onProgress'>;
  readonly scope: SyncScope;
  readonly warn: (warning: string) => void;
}

const MOST_ROUNDS = 3;

/** Makes sync's removals, each only while its record is still one to remove. True once all are settled. */
export async function removeRecords(
  planned: readonly Change[],
  { job, scope, warn, createWriter }: RemovalOptions,
): Promise<boolean> {
  let [done, spared] = [0, 0];
  let open = planned;
  for (let round = 1; open.length > 0; round++) {
    const removals = await scope.recheck(open);
    spared += open.length - removals.length;
    if (round === 1) job.observer?.others(removals);
    const overtaken: Change[] = [];
    const writer = createWriter(round < MOST_ROUNDS, (settled) => {
      for (const { change, fate } of settled) {
        if (fate.kind === 'overtaken') overtaken.push(change);
        else if (fate.kind === 'written' || fate.kind === 'refused') done++;
      }
      job.onProgress?.({ phase: 'removing', done, total: planned.length - spared });
    });
    await writer.submit(removals);
    await writer.drain();
    open = overtaken;
  }
  if (spared > 0) {
    warn(
      `Sync left out ${count(spared, 'removal')}, as someone changed or removed the record during the run.`,
    );
  }
  return done + spared === planned.length;
}
