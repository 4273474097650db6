import { explainFault } from '../dataverse/explain-fault.ts';
import { Foresight } from '../dataverse/records/foresight.ts';
import type { Change } from '../changes/change.ts';
import type { RunState } from '../journal/run-state.ts';
import { ACTIVE } from '../dataverse/records/record-state.ts';
import { Refusal } from '../refusal.ts';
import { quote } from '../wording.ts';
import { openSteps, refusalOfStep } from '../run-plan/check-plan.ts';
import { planWarnings } from '../run-plan/plan-file.ts';
import type { PlanJob, StepOutcome, StepReport } from './plan-job.ts';
import type { PlanJournal } from '../journal/plan-journal.ts';
import { planResult, wentWrong, type PlanResult } from '../report/plan-result.ts';
import { preparePlan, type PreparedStep } from '../run-plan/prepare-plan.ts';
import { scheduleSteps } from '../run-plan/schedule.ts';

/**
 * Runs a plan's steps, or with `dryRun` previews them. Like `runLoad`, it throws only while nothing
 * has been written, and gives a result from then on.
 */
export async function runPlan(job: PlanJob): Promise<PlanResult> {
  const warnings: string[] = [];
  const warn = (warning: string): void => {
    warnings.push(warning);
    job.onWarning?.(warning);
  };
  planWarnings(job.plan).forEach(warn);
  const scheduled = scheduleSteps(await openSteps(job));
  const now = (): string =>
    new Date(scheduled[0]?.inputs.environment.pacer.clock.now() ?? 0).toISOString();
  const unlock = job.dryRun ? undefined : await job.journals.lock();
  try {
    const { journal, steps } = await preparePlan(job, scheduled, now(), warn);
    const reports = await new StepRunner(job, journal, warn)
      .run(steps)
      .finally(() => journal.close());
    const { runId, startedAt } = journal.run;
    return planResult({
      runId,
      name: job.plan.name,
      dryRun: job.dryRun ?? false,
      cancelled:
        job.signal?.aborted === true && reports.some(({ status }) => status !== 'finished'),
      startedAt,
      finishedAt: now(),
      warnings,
      steps: job.plan.steps.flatMap(({ id }) => reports.find((report) => report.id === id) ?? []),
    });
  } finally {
    await unlock?.();
  }
}

type Ending = Omit<StepReport, 'id' | 'mapping' | 'workbook'> & {
  state?: RunState;
  error?: unknown;
};

/** Starts each step as soon as those that it waits for have ended. */
class StepRunner {
  readonly #job: PlanJob;
  readonly #journal: PlanJournal;
  readonly #warn: (warning: string) => void;
  readonly #reports = new Map<string, StepReport>();
  /** By environment. A step that will really write must not count on one that never will. */
  readonly #foresights = new Map<string, Record<'real' | 'all', Foresight>>();
  #stoppedBy: string | undefined;
  #firstError: unknown;

  constructor(job: PlanJob, journal: PlanJournal, warn: (warning: string) => void) {
    this.#job = job;
    this.#journal = journal;
    this.#warn = warn;
  }

  /** `steps` come in an order in which each waits only for earlier ones. */
  async run(steps: readonly PreparedStep[]): Promise<StepReport[]> {
    const ended = new Map<string, Promise<void>>();
    for (const step of steps) {
      const turn = Promise.all(step.waits.flatMap((id) => ended.get(id) ?? []));
      ended.set(
        step.step.id,
        turn.then(() => this.#take(step)),
      );
    }
    await Promise.all(ended.values());
    const reports = [...this.#reports.values()];
    if (this.#firstError instanceof Error && !reports.some(({ result }) => result))
      throw this.#firstError;
    const isDone = reports.every(({ status }) => status === 'finished');
    if (isDone && this.#journal.started.size > 0 && !this.#job.dryRun)
      await this.#note({ type: 'end' });
    return reports;
  }

  async #take(prepared: PreparedStep): Promise<void> {
    const { id, mapping, workbook } = prepared.step;
    const { state, error, ...ending } =
      this.#withoutLoading(prepared) ?? (await this.#load(prepared));
    const report = { id, mapping, workbook, ...ending };
    this.#reports.set(id, report);
    const stops = this.#job.plan.stopOnError && !report.earlier && report.status !== 'not-started';
    if (stops && wentWrong(report)) this.#stoppedBy ??= id;
    this.#firstError ??= error instanceof Refusal ? refusalOfStep(report, error) : error;
    this.#job.onStepEnd?.(report, state, error);
  }

  #withoutLoading({ key, needs }: PreparedStep): Ending | undefined {
    const result = this.#journal.finished.get(key);
    if (result) return { status: 'finished', earlier: true, result };
    const missed = needs.find((id) => this.#reports.get(id)?.status !== 'finished');
    let reason: string | undefined;
    if (this.#job.signal?.aborted) reason = 'The plan was cancelled.';
    else if (missed) reason = `It needs step ${quote(missed)}, which did not finish.`;
    else if (this.#stoppedBy)
      reason = `Step ${quote(this.#stoppedBy)} had errors, and stopOnError is set. Turn it off to go on past them.`;
    return reason === undefined ? undefined : { status: 'not-started', reason };
  }

  async #load(prepared: PreparedStep): Promise<Ending> {
    let outcome: StepOutcome;
    try {
      outcome = await this.#loadStep(prepared);
    } catch (error) {
      return { status: 'refused', reason: explainFault(error), error };
    }
    const { result, state } = outcome;
    if (result.stopped)
      return { status: 'unfinished', reason: result.stopped.message, result, state };
    if (!result.dryRun) {
      await this.#note({ type: 'finished', step: prepared.key, result: { ...result, errors: [] } });
    }
    return { status: 'finished', result, state };
  }

  async #loadStep({ step, inputs, key, job, isWatched }: PreparedStep): Promise<StepOutcome> {
    const { url } = inputs.environment;
    const seen = this.#foresights.get(url) ?? { real: new Foresight(), all: new Foresight() };
    this.#foresights.set(url, seen);
    const neverWrites = step.overrides?.dryRun === true;
    // Held back until the step has ended, or it would meet its own rows as records.
    const foreseen: Change[] = [];
    const outcome = await inputs.load({
      ...job,
      foresight: neverWrites ? seen.all : seen.real,
      signal: this.#job.signal,
      onForeseen: (changes) => {
        if (isWatched) for (const change of changes) foreseen.push({ ...change, row: undefined });
      },
      onJournal: (journal) => this.#journal.record({ type: 'started', step: key, journal }),
      onProgress: (progress) => this.#job.onProgress?.(step, progress),
      onWarning: (warning) => this.#warn(`Step ${quote(step.id)}: ${warning}`),
    });
    for (const { table, id, action, values, afterwards } of foreseen) {
      const born = action === 'create' ? { statecode: ACTIVE } : undefined;
      for (const foresight of neverWrites ? [seen.all] : [seen.all, seen.real]) {
        foresight.add(table, id, action, { ...born, ...values, ...afterwards });
      }
    }
    return outcome;
  }

  /** The step's own journal knows this too, so a failure here loses nothing. */
  async #note(entry: Parameters<PlanJournal['record']>[0]): Promise<void> {
    await this.#journal
      .record(entry)
      .catch((error: Error) =>
        this.#warn(`The plan's journal cannot be written (${error.message}).`),
      );
  }
}
