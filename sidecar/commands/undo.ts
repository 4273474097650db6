import { Command } from 'commander';
import { explainFault } from '../../engine/dataverse/explain-fault.ts';
import { isBackAlready } from '../../engine/jobs/history.ts';
import {
  applyUndo,
  previewUndo,
  runUndo,
  UndoChain,
  type UndoJob,
  type UndoOutcome,
} from '../../engine/jobs/undo.ts';
import { isRunsFile } from '../../engine/journal/runs-file.ts';
import { Refusal } from '../../engine/refusal.ts';
import { sumOfUndos } from '../../engine/report/undo-report.ts';
import { count, quote } from '../../engine/wording.ts';
import type { EnvironmentChoice } from '../auth/environment.ts';
import { pastRunsIn, runsOf, runToUndoOf, type RunsPlace } from '../jobs/runs-of.ts';
import { note, say, sayJson, warn } from '../terminal/output.ts';
import { askYes, atTerminal } from '../terminal/prompts.ts';
import { sayUndo } from '../terminal/undo-summary.ts';
import { watched } from '../terminal/watch.ts';
import { environmentOptions, stepEnvironments, userOption } from './options/environment.ts';
import { checkInline, inlineOption, type InlineChoice } from './options/inline.ts';

interface UndoOptions extends EnvironmentChoice, InlineChoice {
  readonly run?: string;
  readonly dryRun?: boolean;
  readonly yes?: boolean;
  readonly json?: boolean;
}

export function undoCommand(): Command {
  const command = new Command('undo')
    .description('take a run back: delete what it created and restore what it changed')
    .argument(
      '[mapping]',
      'a .dvmap.json file, a .dvchanges file that has been applied, or a .dvruns file of saved runs',
    )
    .option(
      '--run <id>',
      `a run's id, or its first characters, from dvload history; for a .dvruns file also "all" (default: the latest that wrote)`,
    )
    .addOption(inlineOption())
    .option('--dry-run', 'show what would be taken back, and write nothing')
    .option('--yes', 'do not ask before writing')
    .option('--json', 'print the result as JSON');
  return environmentOptions(command).addOption(userOption()).action(undo);
}

async function undo(file: string | undefined, options: UndoOptions): Promise<void> {
  checkInline(file, options);
  const { jobs, isPlan } = await undoJobs(file, options);
  const output = { json: options.json, isPlan };
  if (options.yes && !options.dryRun) return report(await inTurn(jobs, runUndo), output);

  const chain = jobs.length > 1 ? new UndoChain() : undefined;
  const previews = await inTurn(jobs, (job) => previewUndo(job, chain));
  try {
    if (options.dryRun) {
      await report(previews, output);
      return note('This was a dry run. Nothing was written.');
    }
    if (!options.json) await report(previews, output);
    if (options.json || !atTerminal()) {
      throw new Refusal(
        'USAGE',
        'Nothing was written. Preview with --dry-run, and add --yes to undo the run.',
      );
    }
    const hasWork = ({ result, run }: UndoOutcome): boolean =>
      result.deleted + result.restored > 0 || run.state.isResumable;
    if (!previews.some((it) => hasWork(it) || isBackAlready(it))) {
      return say('There is nothing to take back. "dvload history" lists the other runs.');
    }
    if (!(await askYes(`Take ${jobs.length > 1 ? 'these runs' : 'this run'} back?`)))
      return say('Nothing was written.');
    const undone = await inTurn(jobs, (job, at) => applyUndo(job, previews[at] as UndoOutcome));
    await report(
      undone,
      output,
      previews.flatMap(({ result }) => result.warnings),
    );
  } finally {
    await Promise.all(previews.map(({ plan }) => plan.close()));
  }
}

/** A plan's change set is taken back from its last step to its first. */
async function undoJobs(
  file: string | undefined,
  options: UndoOptions,
): Promise<{ jobs: UndoJob[]; isPlan: boolean }> {
  const environmentOf = stepEnvironments(options);
  if (file === undefined) {
    const { journals, runId, environmentUrl } = await runToUndoOf(file, options.run, warn);
    const environment = await environmentOf(environmentUrl);
    return { jobs: [{ environment, journals, runId }], isPlan: false };
  }
  const places = await runsOf(file, { note, warn });
  const jobs: UndoJob[] = [];
  if (isRunsFile(file)) {
    for (const { journals, environmentUrl, saved } of savedToUndo(file, places, options.run)) {
      const environment = await environmentOf(environmentUrl);
      jobs.push({ environment, journals, runId: saved?.run.runId });
    }
    return { jobs, isPlan: options.run === 'all' };
  }
  for (const place of places.toReversed()) {
    const { journals, reviewed, environmentUrl, step } = place;
    const runs = reviewed === undefined ? undefined : await pastRunsIn(place, warn);
    if (runs?.some(({ runId }) => runId.startsWith(options.run?.toLowerCase() ?? '')) === false)
      continue;
    const environment = await environmentOf(environmentUrl, step?.user);
    jobs.push({ environment, journals, reviewed, runId: options.run });
  }
  if (jobs.length === 0 || (jobs.length > 1 && options.run !== undefined)) {
    const which = options.run === undefined ? 'no run' : `no single run ${quote(options.run)}`;
    throw new Refusal(
      'UNDO',
      `${file} has ${which} to undo here. Undo it where it was applied, or save its runs there with "dvload history --save" and give undo that file.`,
    );
  }
  return { jobs, isPlan: places.some(({ step }) => step) };
}

/** The latest first. A run that came along with an earlier one is never the default. */
function savedToUndo(file: string, places: RunsPlace[], which: string | undefined): RunsPlace[] {
  const all = places.toReversed();
  if (which === 'all') return all;
  if (which === undefined) {
    const asked = all.filter(({ saved }) => !saved?.isLater);
    const written = asked.filter(({ saved }) => saved?.mayHaveWritten);
    if (written.length > 1) {
      note(
        `This is about the latest of its ${count(written.length, 'run')} that wrote. --run names another, and --run all takes them all back.`,
      );
    }
    return [...written, ...asked, ...all].slice(0, 1);
  }
  const named = all.filter(({ saved }) => saved?.run.runId.startsWith(which.toLowerCase()));
  if (named.length === 1 && which !== '') return named;
  throw new Refusal(
    'UNDO',
    `${file} has no single run ${quote(which)} to undo. "dvload history" lists its runs.`,
  );
}

/** An undo that is stopped, or cannot start, holds up those of the earlier steps. */
function inTurn(
  jobs: readonly UndoJob[],
  work: (job: UndoJob, position: number) => Promise<UndoOutcome>,
): Promise<UndoOutcome[]> {
  return watched(async ({ signal, onProgress }) => {
    const outcomes: UndoOutcome[] = [];
    for (const [position, job] of jobs.entries()) {
      const latest = outcomes.at(-1);
      if (latest?.result.stopped) break;
      try {
        outcomes.push(await work({ ...job, signal, onProgress }, position));
      } catch (error) {
        if (!latest || latest.result.dryRun) throw error;
        const stopped = { reason: 'fault', message: explainFault(error) } as const;
        outcomes[position - 1] = { ...latest, result: { ...latest.result, stopped } };
      }
    }
    return outcomes;
  });
}

async function report(
  outcomes: readonly UndoOutcome[],
  { json, isPlan }: { readonly json?: boolean; readonly isPlan: boolean },
  given: readonly string[] = [],
): Promise<void> {
  const results = outcomes.map(({ result }) => result);
  const total = sumOfUndos(results);
  total.warnings.filter((warning) => !given.includes(warning)).forEach((warning) => warn(warning));
  process.exitCode = total.failed > 0 || total.stopped ? 1 : 0;
  if (json) sayJson(isPlan ? { ...total, steps: results } : total);
  else for (const outcome of outcomes) await sayUndo(outcome);
  await Promise.all(outcomes.flatMap(({ result, plan }) => (result.dryRun ? [] : plan.close())));
}
