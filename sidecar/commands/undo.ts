import { Command } from 'commander';
import { runUndo, type UndoJob, type UndoOutcome } from '../../engine/jobs/undo.ts';
import { Refusal } from '../../engine/refusal.ts';
import type { EnvironmentChoice } from '../auth/environment.ts';
import { readMappingFile } from '../files/input-files.ts';
import { mappingJournals } from '../files/journal-folder.ts';
import { note, say, sayJson, warn } from '../terminal/output.ts';
import { askYes, atTerminal } from '../terminal/prompts.ts';
import { sayUndo } from '../terminal/undo-summary.ts';
import { watched } from '../terminal/watch.ts';
import { chosenEnvironment, environmentOptions, userOption } from './options/environment.ts';

interface UndoOptions extends EnvironmentChoice {
  readonly run?: string;
  readonly dryRun?: boolean;
  readonly yes?: boolean;
  readonly json?: boolean;
}

export function undoCommand(): Command {
  const command = new Command('undo')
    .description('take a run back: delete what it created and restore what it changed')
    .argument('<mapping>', 'a .dvmap.json file')
    .option(
      '--run <id>',
      "a run's id, or its first characters, from dvload history (default: the latest)",
    )
    .option('--dry-run', 'show what would be taken back, and write nothing')
    .option('--yes', 'do not ask before writing')
    .option('--json', 'print the result as JSON');
  return environmentOptions(command).addOption(userOption()).action(undo);
}

async function undo(mappingFile: string, options: UndoOptions): Promise<void> {
  const mapping = await readMappingFile(mappingFile);
  const job: UndoJob = {
    environment: await chosenEnvironment(options, mapping.environmentUrl),
    journals: mappingJournals(mappingFile, mapping),
    runId: options.run,
  };
  if (options.yes && !options.dryRun) return report(await undoInTerminal(job), options);

  const preview = await undoInTerminal({ ...job, dryRun: true });
  if (options.dryRun) {
    report(preview, options);
    return note('This was a dry run. Nothing was written.');
  }
  if (!options.json) report(preview, options);
  if (options.json || !atTerminal()) {
    throw new Refusal(
      'USAGE',
      'Nothing was written. Preview with --dry-run, and add --yes to undo the run.',
    );
  }
  if (preview.changes.length === 0 && !preview.run.state.isResumable) {
    return say('There is nothing to take back. "dvload history" lists the other runs.');
  }
  if (!(await askYes('Take this run back?'))) return say('Nothing was written.');
  const { runId, warnings } = preview.result;
  const previewed = new Set(preview.changes.map(({ id }) => id));
  report(await undoInTerminal({ ...job, runId, previewed }), options, warnings);
}

function undoInTerminal(job: UndoJob): Promise<UndoOutcome> {
  return watched(job.dryRun, ({ signal, onProgress }) => runUndo({ ...job, signal, onProgress }));
}

function report(outcome: UndoOutcome, { json }: UndoOptions, given: readonly string[] = []): void {
  const { result } = outcome;
  result.warnings.filter((warning) => !given.includes(warning)).forEach((warning) => warn(warning));
  process.exitCode = result.failed > 0 || result.stopped ? 1 : 0;
  if (json) sayJson(result);
  else sayUndo(outcome);
}
