import type { Tally } from './notification.ts';
import { COUNT_NAMES, hasErrors } from './result.ts';
import { quote } from '../wording.ts';
import type { StepReport } from '../jobs/plan-job.ts';

/** A plan's counts are the sums of its steps'. A step that was not started adds no rows. */
export interface PlanResult extends Tally {
  readonly runId: string;
  readonly name: string;
  readonly dryRun: boolean;
  readonly succeeded: number;
  readonly retries: number;
  readonly cancelled: boolean;
  readonly warnings: readonly string[];
  /** In the plan's own order. */
  readonly steps: readonly StepReport[];
}

const SUMMED = [...COUNT_NAMES, 'retries'] as const;
type Sums = Record<(typeof SUMMED)[number], number>;

/** Whether `stopOnError` stops a plan at this step. */
export function wentWrong({ status, result }: StepReport): boolean {
  return status !== 'finished' || (result !== undefined && hasErrors(result));
}

export function planResult(given: Omit<PlanResult, keyof Sums | 'stopped'>): PlanResult {
  const { steps, cancelled, ...rest } = given;
  const sumOf = (name: keyof Sums): number =>
    steps.reduce((sum, { result }) => sum + (result?.[name] ?? 0), 0);
  const sums = Object.fromEntries(SUMMED.map((name) => [name, sumOf(name)])) as Sums;
  const open = steps.filter(({ status }) => status !== 'finished');
  const message = open.map((step) => `Step ${quote(step.id)} ${describeStatus(step)}`).join(' ');
  const reason = cancelled ? 'cancelled' : 'fault';
  return {
    ...rest,
    ...sums,
    cancelled,
    stopped: open.length > 0 ? { reason, message } : null,
    steps,
  };
}

const STATUS_WORDS: Readonly<Record<StepReport['status'], string>> = {
  finished: 'is finished',
  unfinished: 'is unfinished',
  refused: 'was refused',
  'not-started': 'was not started',
};

/** Completes a sentence that starts with the step. */
export function describeStatus({ status, reason }: StepReport): string {
  return [`${STATUS_WORDS[status]}.`, reason].filter(Boolean).join(' ');
}
