import { isSameEnvironment, type EnvironmentId } from '../dataverse/environment-id.ts';
import { PlanJournal, stepKey, type PlanPlaces } from '../journal/plan-journal.ts';
import { Refusal } from '../refusal.ts';
import type { OpenStep } from '../run-plan/check-plan.ts';
import type { RunPlan } from '../run-plan/plan-file.ts';
import type { ScheduledStep } from '../run-plan/schedule.ts';
import { quote } from '../wording.ts';
import { JobContext } from './context.ts';
import type { PlanJob, StepInputs } from './plan-job.ts';
import { unfinishedElsewhere } from './run-to-resume.ts';
import type { StepsContext } from './steps.ts';

export type Scheduled = ScheduledStep<OpenStep<StepInputs>>;

export interface Located extends Scheduled {
  readonly here: EnvironmentId;
  /** Its name in the plan's journal. */
  readonly key: string;
}

/** A mapping that still names the test environment would send its step there, and the others on. */
export async function locateSteps(
  { severalEnvironments }: RunPlan,
  steps: readonly Scheduled[],
  context: StepsContext,
): Promise<Located[]> {
  const located: Located[] = [];
  for (const given of steps) {
    const { step, inputs } = given;
    const { url } = inputs.environment;
    const first = severalEnvironments ? undefined : located[0];
    const asked = new JobContext(context.jobFor(step.id, inputs), inputs.mapping);
    const here =
      located.find((it) => it.here.environmentUrl === url)?.here ??
      (await asked.environmentId(first?.here.environmentUrl));
    if (first && !isSameEnvironment(first.here, here)) {
      throw new Refusal(
        'PLAN',
        `Step ${quote(first.step.id)} would write to ${first.here.environmentUrl}, and step ${quote(step.id)} to ${url}. Correct "environmentUrl" in the mappings, or give one environment with --env. If both are meant, set "severalEnvironments": true in the plan.`,
      );
    }
    located.push({ ...given, here, key: stepKey(step, url) });
  }
  return located;
}

/** For a resume that has found no run in its own environments. The plan may have been renamed. */
export async function guardOtherEnvironments(
  { plan, journals }: Pick<PlanJob, 'plan' | 'journals'>,
  places: PlanPlaces,
): Promise<void> {
  const candidates = [await PlanJournal.latest(journals)];
  for (const store of (await journals.others?.().catch(() => [])) ?? []) {
    // Most of these hold a mapping's journals, which are no plan's.
    const other = await PlanJournal.latest(store).catch(() => undefined);
    if (other?.isOf(plan.steps) && !other.isIn(places)) candidates.push(other);
  }
  const latest = candidates.find((journal) => journal && !journal.isFinished);
  if (!latest) return;
  const run = `The run of this plan that started at ${latest.run.startedAt} is unfinished`;
  throw unfinishedElsewhere(run, latest.run.environments, places.environments);
}
