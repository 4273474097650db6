import { Command } from 'commander';
import type { RunState } from '../../engine/journal/run-state.ts';
import { describeStatus, type PlanResult } from '../../engine/report/plan-result.ts';
import { runPlan } from '../../engine/jobs/run-plan.ts';
import { readPlanFile } from '../files/input-files.ts';
import { planJournals } from '../files/journal-folder.ts';
import { exitCodeOf, unfinishedChoice } from '../jobs/execute-run.ts';
import { notifiedPlan } from '../jobs/notified.ts';
import { forbidColour, note, sayJson } from '../terminal/output.ts';
import { sayPlanSummary } from '../terminal/summary.ts';
import { watched } from '../terminal/watch.ts';
import { loadOptions, type LoadOptions } from './options/load.ts';
import { stepFiles } from './step-files.ts';

export function runAllCommand(): Command {
  const command = new Command('run-all')
    .description('run a plan: several loads, in the order that they need')
    .argument('<plan>', 'a .dvplan.json file');
  return loadOptions(command).action(runAll);
}

async function runAll(planFile: string, options: LoadOptions): Promise<void> {
  if (!options.color) forbidColour();
  const states = new Map<string, RunState>();
  const result = await notifiedPlan(planFile, options, () => run(planFile, options, states));
  process.exitCode = exitCodeOf(result);
  if (options.json) sayJson(result);
  else await sayPlanSummary(result, states);
}

async function run(
  planFile: string,
  options: LoadOptions,
  states: Map<string, RunState>,
): Promise<PlanResult> {
  const plan = await readPlanFile(planFile);
  return watched(options.dryRun, ({ signal, display, onRefresh, onProgress, onWarning }) =>
    runPlan({
      plan,
      journals: planJournals(planFile),
      dryRun: options.dryRun,
      unfinished: unfinishedChoice(options),
      inputsOf: stepFiles(planFile, options, onRefresh),
      signal,
      onWarning,
      onProgress: ({ id }, progress) => onProgress(progress, id),
      onStepEnd: (report, state) => {
        if (state) states.set(report.id, state);
        display.end(report.id);
        note(`Step "${report.id}" ${describeStatus(report)}`, 'dim');
      },
    }),
  );
}
