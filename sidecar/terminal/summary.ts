import { conflictIn } from '../../engine/changes/conflict.ts';
import type { RunState } from '../../engine/journal/run-state.ts';
import { countsInWords, removalsInWords, timeTaken } from '../../engine/report/counts-in-words.ts';
import { problemLines } from '../../engine/report/problem-groups.ts';
import {
  failedRemovalsOf,
  failedRowsOf,
  hasErrors,
  type LoadResult,
} from '../../engine/report/result.ts';
import { describeStatus, type PlanResult } from '../../engine/report/plan-result.ts';
import { count } from '../../engine/wording.ts';
import type { ReportFiles } from '../files/run-reports.ts';
import { sayConflicts } from './conflicts.ts';
import { say } from './output.ts';

const MOST_CAUSES = 20;

export function sayProblems(lines: readonly string[]): void {
  for (const line of lines.slice(0, MOST_CAUSES)) say(`  ${line}`, 'red');
  const others = lines.length - MOST_CAUSES;
  if (others > 0) say(`  And ${count(others, 'more cause')}; --json lists every problem.`, 'red');
}

export async function saySummary(
  result: LoadResult,
  state: RunState,
  { causes = true, journalled = !result.dryRun } = {},
): Promise<void> {
  const { dryRun, stopped } = result;
  const counts = countsInWords(result, state);
  const rows = count(result.total, 'row');
  const clean = !hasErrors(result);
  say(
    dryRun
      ? `Dry run of ${rows}: ${counts}. Nothing was written.`
      : `${rows} in ${timeTaken(result)}: ${counts}.`,
    clean ? 'green' : 'bold',
  );
  const removals = removalsInWords(state, dryRun);
  if (removals) say(removals, 'yellow');
  if (causes) {
    const failedRows = failedRowsOf(state);
    const faulty = failedRows.filter(({ problems }) => !conflictIn(problems));
    sayProblems(await problemLines(faulty, failedRemovalsOf(state).values()));
    sayConflicts(failedRows);
  }
  if (stopped) {
    const next = journalled ? ' The run is unfinished: carry it on with --resume.' : '';
    say(stopped.message + next, 'yellow');
  }
}

export function sayReportFiles({ failedRowsFile, logFile }: Partial<ReportFiles>): void {
  if (failedRowsFile) say(`Failed rows, to fix and load again: ${failedRowsFile}`);
  if (logFile) say(`Log: ${logFile}`, 'dim');
}

/** `states` is by step id, for the steps that ran just now. */
export async function sayPlanSummary(
  plan: PlanResult,
  states: ReadonlyMap<string, RunState>,
): Promise<void> {
  for (const step of plan.steps) {
    const { id, earlier } = step;
    const result: (LoadResult & Partial<ReportFiles>) | undefined = step.result;
    const state = states.get(id);
    say(`Step "${id}" (${step.workbook})`, 'bold');
    if (result && state) await saySummary(result, state, { journalled: false });
    else if (result && earlier) say(`Finished before this resume: ${countsInWords(result)}.`);
    else say(`It ${describeStatus(step)}`, 'yellow');
    sayReportFiles(result ?? {});
    say();
  }
  const finished = plan.steps.filter(({ status }) => status === 'finished').length;
  const steps = `${finished} of ${count(plan.steps.length, 'step')}`;
  const removed =
    plan.removed > 0
      ? `, ${count(plan.removed, 'record')} ${plan.dryRun ? 'to remove' : 'removed'}`
      : '';
  const counts = countsInWords(plan) + removed;
  say(
    plan.dryRun
      ? `Dry run of "${plan.name}", ${steps}: ${counts}. Nothing was written.`
      : `"${plan.name}", ${steps} finished in ${timeTaken(plan)}: ${counts}.`,
    hasErrors(plan) ? 'bold' : 'green',
  );
  if (plan.stopped && !plan.dryRun) {
    say('The plan is unfinished: --resume carries it on, and repeats no finished step.', 'yellow');
  }
}
