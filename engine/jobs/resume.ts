import { keptChanges } from '../journal/kept-changes.ts';
import { locked } from '../journal/store.ts';
import { Refusal } from '../refusal.ts';
import { applyUnderLock } from './apply.ts';
import type { LoadJob, LoadOutcome, RunJob } from './job.ts';
import { planAndApply } from './load.ts';
import { unfinishedRun } from './unfinished.ts';

/**
 * Carries on one run, and never starts another.
 *
 * @param inputs Needed only for a run that was not reviewed, which plans what is left of it.
 */
export function resumeRun(
  job: RunJob,
  name: string,
  inputs: () => Pick<LoadJob, 'mapping' | 'file'>,
): Promise<LoadOutcome> {
  return locked(job.journals, async () => {
    const run = await unfinishedRun(job.journals, name);
    if (!run) throw new Refusal('RESUME', 'That run has been finished or discarded meanwhile.');
    const resuming = { ...job, unfinished: 'resume' } as const;
    if (!run.state.run.reviewed) return planAndApply({ ...resuming, ...inputs(), resumes: name });
    return applyUnderLock(resuming, await keptChanges(job.journals, name), false);
  });
}
