import { yieldToEventLoop } from '../../../engine/event-loop.ts';
import type { Allowances } from '../../../engine/jobs/job.ts';
import { groupProblems, type ProblemGroup } from '../../../engine/report/problem-groups.ts';
import { RecordedPlan, type ReviewLine } from '../../../engine/report/review-lines.ts';
import { failedRowsOf, type LoadResult } from '../../../engine/report/result.ts';
import { Tracker } from '../../../engine/report/tracker.ts';
import { runLoad, type LoadOutcome } from '../../../engine/jobs/load.ts';
import { parseMapping } from '../../../engine/mapping/parse-mapping.ts';
import type { Host } from '../../host.ts';
import { Attempt } from '../attempt.ts';
import { jobOf, type Load } from './load.ts';

/** A dry run's outcome, and the load that would make it real. */
export interface Reviewed {
  readonly load: Load;
  readonly plan: RecordedPlan;
  readonly lines: readonly ReviewLine[];
  readonly result: LoadResult;
  readonly problems: readonly ProblemGroup[];
}

/** The dry run of the load as it now stands. */
export class Review {
  readonly attempt: Attempt<Reviewed>;
  tracker = new Tracker();
  /** What the user has confirmed. It lapses with the review. */
  #allowances: Allowances = {};
  readonly #host: Host;
  readonly #current: () => Load | undefined;

  constructor(host: Host, changed: () => void, current: () => Load | undefined) {
    this.#host = host;
    this.#current = current;
    this.attempt = new Attempt(changed);
  }

  /** The versions of the conflicts that the user has chosen to overwrite. */
  get overwrites(): readonly string[] {
    const { overwriteConflicts } = this.#allowances;
    return typeof overwriteConflicts === 'object' ? overwriteConflicts : [];
  }

  async start(confirmed: Allowances = {}): Promise<void> {
    const current = this.#current();
    if (!current) return this.reset();
    const allowances = (this.#allowances = { ...this.#allowances, ...confirmed });
    const tracker = (this.tracker = new Tracker());
    const review = async (signal: AbortSignal): Promise<Reviewed> => {
      const load = { ...current, ...allowances, mapping: parseMapping(current.mapping) };
      const plan = new RecordedPlan();
      const outcome = await runLoad({
        ...jobOf(this.#host, load),
        dryRun: true,
        // Whether a run is unfinished has its own place on the screen.
        unfinished: 'restart',
        signal,
        observer: plan,
        onProgress: tracker.update,
      });
      return reviewedOf(load, plan, outcome);
    };
    await this.attempt.run(review, { keep: true });
  }

  reset(): void {
    this.#allowances = {};
    this.attempt.reset();
  }
}

export async function reviewedOf(
  load: Load,
  plan: RecordedPlan,
  { result, state }: LoadOutcome,
): Promise<Reviewed> {
  if (result.stopped?.reason === 'fault') throw new Error(result.stopped.message);
  const problems = await groupProblems(failedRowsOf(state));
  await yieldToEventLoop();
  const lines = plan.lines();
  const reviewedRemovals = lines.flatMap(
    ({ action, change }) => (action === 'remove' && change?.id) || [],
  );
  return { load: { ...load, reviewedRemovals }, plan, lines, result, problems };
}
