import { essenceOf } from '../journal/earlier-run.ts';
import { Refusal } from '../refusal.ts';
import type { PlanStep } from '../run-plan/plan-file.ts';
import { quote } from '../wording.ts';
import type { OpenLoad } from './open-load.ts';
import { mindsRepeats } from './repeated-load.ts';

interface Step {
  readonly step: PlanStep;
  readonly isPreview: boolean;
  readonly open?: OpenLoad;
}

/** A plan's steps may share rows, but a step that was copied and not changed repeats them all. */
export function guardTwinSteps(steps: readonly Step[]): void {
  const firstOf = new Map<string, string>();
  for (const { step, isPreview, open } of steps) {
    if (!open || isPreview || open.total === 0) continue;
    const { job, fingerprint, resumes } = open;
    if (job.mapping.conflictMode !== 'insert') continue;
    const load = [job.environment.url, essenceOf(job.mapping), fingerprint].join();
    const first = firstOf.get(load);
    firstOf.set(load, first ?? step.id);
    if (first === undefined || resumes || !mindsRepeats(job.mapping, job)) continue;
    const reason = `Steps ${quote(first)} and ${quote(step.id)} would insert the same rows into ${job.mapping.targetEntitySet}. Give one of them another file, or remove it.`;
    const advice = 'If both are meant, run with --repeated-rows create.';
    throw new Refusal('REPEATED_LOAD', `${reason} ${advice}`, { reason });
  }
}
