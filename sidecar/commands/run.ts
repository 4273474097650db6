import { Command } from 'commander';
import { MOST_AT_ONCE } from '../../engine/dataverse/pacer.ts';
import { readMappingFile } from '../files/input-files.ts';
import {
  exitCodeOf,
  unfinishedChoice,
  withLimits,
  type FileRunOutcome,
} from '../jobs/execute-run.ts';
import { notified } from '../jobs/notified.ts';
import { forbidColour, note, say, sayJson } from '../terminal/output.ts';
import { sayReportFiles, saySummary } from '../terminal/summary.ts';
import { runInTerminal } from '../terminal/watch.ts';
import { chosenEnvironment } from './options/environment.ts';
import { loadOptions, type LoadOptions } from './options/load.ts';
import { wholeNumber } from './options/parsers.ts';

interface RunOptions extends LoadOptions {
  readonly workbook: string;
  readonly refresh?: boolean;
  readonly changes?: string;
  readonly overwriteConflicts?: boolean;
  readonly maxErrors?: number;
  readonly concurrency?: number;
}

export function runCommand(): Command {
  const command = new Command('run')
    .description('load a workbook or a delimited text file into Dataverse')
    .argument('<mapping>', 'a .dvmap.json file')
    .requiredOption('-w, --workbook <file>', 'the file to load')
    .option('--refresh', "refresh the workbook's queries first; needs Excel on Windows")
    .option('--changes <file.xlsx>', 'write the old and new values to a workbook')
    .option('--overwrite-conflicts', "write an export's rows over records that have changed since")
    .option('--max-errors <n>', 'stop after this many failed rows; 0 for no limit', wholeNumber(0))
    .option(
      '--concurrency <n>',
      'at most this many requests at once',
      wholeNumber(1, MOST_AT_ONCE),
    );
  return loadOptions(command).action(run);
}

async function run(mappingFile: string, options: RunOptions): Promise<void> {
  if (!options.color) forbidColour();
  const { result, state, journalled, changesFile } = await notified(mappingFile, options, () =>
    load(mappingFile, options),
  );
  process.exitCode = exitCodeOf(result);
  if (options.json) {
    if (result.stopped) note(result.stopped.message, 'yellow');
    sayJson(result);
    return;
  }
  await saySummary(result, state, { journalled });
  if (changesFile) say(`Changes: ${changesFile}`);
  else if (result.dryRun && result.updated + result.removed > 0) {
    say('To see each record with its old and new values, add --changes <file.xlsx>.', 'dim');
  }
  sayReportFiles(result);
}

async function load(mappingFile: string, options: RunOptions): Promise<FileRunOutcome> {
  const mapping = withLimits(await readMappingFile(mappingFile), options);
  return runInTerminal({
    ...options,
    mappingFile,
    mapping,
    environment: await chosenEnvironment(options, mapping.environmentUrl),
    unfinished: unfinishedChoice(options),
  });
}
