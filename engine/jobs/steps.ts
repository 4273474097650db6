import type { Allowances } from '../changes/allowances.ts';
import type { StepFacts } from '../changes/change-set.ts';
import { explainFault } from '../dataverse/explain-fault.ts';
import { locked } from '../journal/store.ts';
import { Refusal } from '../refusal.ts';
import { wentWrong, type StepReport } from '../report/plan-result.ts';
import type { LoadResult } from '../report/result.ts';
import { refusalOfStep } from '../run-plan/check-plan.ts';
import { quote } from '../wording.ts';
import type { LoadOutcome, RunJob } from './job.ts';
import type { StepHost, StepsJob } from './plan-job.ts';

/** A step that is ready for its turn. */
export interface StepTurn {
  readonly facts: StepFacts;
  readonly host: StepHost;
  /** The result of a step that finished before the plan was resumed. */
  readonly earlier?: LoadResult;
  /** @param before The outcomes of the steps that it waited for; `undefined` for one with none. */
  run(before: readonly (LoadOutcome | undefined)[]): Promise<LoadOutcome>;
}

/** A plan's warnings, and what its steps' jobs have in common. */
export class StepsContext {
  readonly warnings: string[] = [];
  readonly #job: StepsJob;

  constructor(job: StepsJob) {
    this.#job = job;
  }

  readonly warn = (warning: string): void => {
    this.warnings.push(warning);
    this.#job.onWarning?.(warning);
  };

  jobFor(id: string, { environment, journals, settings }: StepHost): RunJob & Allowances {
    return {
      ...settings,
      environment,
      journals,
      signal: this.#job.signal,
      onProgress: (progress) => this.#job.onProgress?.(id, progress),
      onWarning: (warning) => this.warn(`Step ${quote(id)}: ${warning}`),
    };
  }
}

/** Holds every lock from the first check to the last write, since all steps are planned at once. */
export async function allLocked<Result>(
  hosts: readonly Pick<StepHost, 'journals' | 'journalsKey'>[],
  work: () => Promise<Result>,
): Promise<Result> {
  const [first] = hosts;
  if (!first) return work();
  const others = hosts.filter(({ journalsKey }) => journalsKey !== first.journalsKey);
  return locked(first.journals, () => allLocked(others, work));
}

type Ending = Pick<StepReport, 'status' | 'reason' | 'earlier' | 'result'> & {
  outcome?: LoadOutcome;
  error?: unknown;
};

/**
 * Starts each step as soon as those that it waits for have ended, and gives the reports in the
 * plan's own order. It throws only if no step has a result.
 *
 * @param turns In an order in which each waits only for earlier ones.
 */
export async function runSteps(
  turns: readonly StepTurn[],
  job: StepsJob & { readonly stopOnError: boolean },
): Promise<StepReport[]> {
  const endings = new Map<string, Ending>();
  const reports: StepReport[] = [];
  let stoppedBy: string | undefined;
  let firstError: unknown;

  function reasonNotToStart({ needs }: StepFacts): string | undefined {
    const missed = needs.find((id) => endings.get(id)?.status !== 'finished');
    if (job.signal?.aborted) return 'The plan was cancelled.';
    if (missed) return `It needs step ${quote(missed)}, which did not finish.`;
    return (
      stoppedBy &&
      `Step ${quote(stoppedBy)} had errors, and stopOnError is set. Turn it off to go on past them.`
    );
  }

  async function endingOf(turn: StepTurn): Promise<Ending> {
    if (turn.earlier) return { status: 'finished', earlier: true, result: turn.earlier };
    const reason = reasonNotToStart(turn.facts);
    if (reason) return { status: 'not-started', reason };
    const waited = turn.facts.waits.map((id) => endings.get(id)).filter((it) => !it?.earlier);
    let outcome: LoadOutcome;
    try {
      outcome = await turn.run(waited.map((it) => it?.outcome));
    } catch (error) {
      return { status: 'refused', reason: explainFault(error), error };
    }
    const result = (await turn.host.report?.(outcome)) ?? outcome.result;
    if (!result.stopped) return { status: 'finished', result, outcome };
    return { status: 'unfinished', reason: result.stopped.message, result, outcome };
  }

  async function take(turn: StepTurn): Promise<void> {
    const { id, mapping, workbook, position } = turn.facts;
    const ending = await endingOf(turn);
    const { outcome, error, ...rest } = ending;
    const report = { id, mapping, workbook, ...rest };
    endings.set(id, ending);
    reports[position] = report;
    const isPassed = report.earlier && job.unfinished === 'resume';
    const stops = job.stopOnError && !isPassed && report.status !== 'not-started';
    if (stops && wentWrong(report)) stoppedBy ??= id;
    firstError ??= error instanceof Refusal ? refusalOfStep(report, error) : error;
    job.onStepEnd?.(report, outcome, error);
  }

  const ended = new Map<string, Promise<void>>();
  for (const turn of turns) {
    const waiting = Promise.all(turn.facts.waits.flatMap((id) => ended.get(id) ?? []));
    ended.set(
      turn.facts.id,
      waiting.then(() => take(turn)),
    );
  }
  await Promise.all(ended.values());
  if (firstError instanceof Error && !reports.some(({ result }) => result)) throw firstError;
  return reports;
}

/** A preview shows every step, so it says where the run would stop. */
export function stopOnErrorWarnings(
  turns: readonly StepTurn[],
  reports: readonly StepReport[],
): string[] {
  const isWaitedFor = ({ id }: StepReport): boolean =>
    turns.some(({ facts }) => facts.waits.includes(id));
  const stopping = reports.find((it) => !it.earlier && wentWrong(it) && isWaitedFor(it));
  if (!stopping?.result) return [];
  return [
    `Step ${quote(stopping.id)} has errors, and stopOnError is set, so the run will stop after it. These counts are for the whole plan, which a resume goes on with.`,
  ];
}
