import type { Layout } from '../../engine/jobs/job.ts';
import { RecordedPlan } from '../../engine/report/review-lines.ts';
import { Tracker } from '../../engine/report/tracker.ts';
import { runLoad } from '../../engine/jobs/load.ts';
import { Refusal } from '../../engine/refusal.ts';
import type { PlanStep } from '../../engine/run-plan/plan-file.ts';
import type {
  PlanJob,
  StepInputs,
  StepJob,
  StepOutcome,
  StepReport,
} from '../../engine/jobs/plan-job.ts';
import type { PlanResult } from '../../engine/report/plan-result.ts';
import { runPlan } from '../../engine/jobs/run-plan.ts';
import { endedOf, type Ended } from '../state/run/ended.ts';
import { jobOf, mappingKey, type Load } from '../state/run/load.ts';
import { reviewedOf, type Reviewed } from '../state/run/review.ts';
import type { WindowSession } from '../state/session.ts';
import { planKey, type FixedPlan } from './held-plans.ts';

/** What there is to show of one step. */
export interface StepView {
  tracker?: Tracker;
  report?: StepReport;
  /** What a refused step threw. */
  error?: unknown;
  reviewed?: Reviewed;
  ended?: Ended;
}

/** One way through a plan: its preview, or its run. */
export class PlanPass {
  readonly fixed: FixedPlan;
  readonly dryRun: boolean;
  readonly #views = new Map<string, StepView>();
  readonly #session: WindowSession;

  constructor(session: WindowSession, fixed: FixedPlan, dryRun: boolean) {
    this.#session = session;
    this.fixed = fixed;
    this.dryRun = dryRun;
  }

  viewOf(id: string): StepView {
    const view = this.#views.get(id) ?? {};
    this.#views.set(id, view);
    return view;
  }

  get views(): StepView[] {
    return this.fixed.plan.steps.map(({ id }) => this.viewOf(id));
  }

  run(settings: Pick<PlanJob, 'signal' | 'unfinished'>): Promise<PlanResult> {
    const { host, changed } = this.#session;
    return runPlan({
      ...settings,
      plan: this.fixed.plan,
      dryRun: this.dryRun,
      journals: host.journals(planKey(this.fixed)),
      inputsOf: (step) => Promise.resolve(this.#inputsOf(step)),
      onProgress: ({ id }, progress) => this.viewOf(id).tracker?.update(progress),
      onStepEnd: (report, _, error) => {
        Object.assign(this.viewOf(report.id), { report, error, tracker: undefined });
        changed();
      },
    });
  }

  #inputsOf({ id }: PlanStep): StepInputs {
    const load = this.fixed.loads.get(id);
    if (!load) throw new Refusal('PLAN', 'Its files are missing.');
    const { mapping, environment, journals, file } = jobOf(this.#session.host, load);
    return {
      mapping,
      environment,
      journals,
      journalsKey: mappingKey(mapping),
      sourceKey: id,
      openSource: () => Promise.resolve(file),
      load: (job) => this.#load(this.viewOf(id), load, job),
    };
  }

  async #load(view: StepView, load: Load, given: StepJob): Promise<StepOutcome> {
    const { host, changed } = this.#session;
    const job = { ...jobOf(host, load), ...given };
    if (!job.dryRun && !load.reviewedRemovals) {
      throw new Refusal('PLAN', 'The preview did not show this step, so it is not run.');
    }
    view.tracker = new Tracker();
    changed();
    if (job.dryRun) {
      const observer = new RecordedPlan();
      const outcome = await runLoad({ ...job, observer });
      view.reviewed = await reviewedOf(load, observer, outcome);
      return outcome;
    }
    let layout: Layout | undefined;
    const observer = { start: (shown: Layout) => (layout = shown), rows() {}, others() {} };
    const outcome = await runLoad({ ...job, observer });
    view.ended = await endedOf(host, load, outcome, layout);
    return outcome;
  }
}
