import { Command } from 'commander';
import { changeSetOf } from '../../engine/changes/change-set.ts';
import { withLimits } from '../../engine/mapping/mapping.ts';
import { checkSaveOptions, saveIfAsked } from '../files/change-set-files.ts';
import { readMappingFile } from '../files/input-files.ts';
import {
  executeRun,
  exitCodeOf,
  unfinishedChoice,
  type FileRunOutcome,
} from '../jobs/execute-run.ts';
import { notifiedRun } from '../jobs/notified.ts';
import { forbidColour } from '../terminal/output.ts';
import { sayRun } from '../terminal/summary.ts';
import { watched } from '../terminal/watch.ts';
import { chosenEnvironment } from './options/environment.ts';
import { limitOptions, loadOptions, type LimitOptions, type LoadOptions } from './options/load.ts';

interface RunOptions extends LoadOptions, LimitOptions {
  readonly workbook: string;
  readonly refresh?: boolean;
  readonly overwriteConflicts?: boolean;
}

export function runCommand(): Command {
  const command = new Command('run')
    .description('load a workbook or a delimited text file into Dataverse')
    .argument('<mapping>', 'a .dvmap.json file')
    .requiredOption('-w, --workbook <file>', 'the file to load')
    .option('--refresh', "refresh the workbook's queries first; needs Excel on Windows")
    .option('--overwrite-conflicts', "write an export's rows over records that have changed since");
  return loadOptions(limitOptions(command)).action(run);
}

async function run(mappingFile: string, options: RunOptions): Promise<void> {
  if (!options.color) forbidColour();
  checkSaveOptions(options);
  const outcome = await notifiedRun(mappingFile, options, () => load(mappingFile, options));
  const changeSet = outcome.load && changeSetOf(outcome.load);
  const saved = await saveIfAsked(options.save, changeSet, mappingFile);
  process.exitCode = exitCodeOf(outcome.result);
  await sayRun(outcome, options, saved);
}

async function load(mappingFile: string, options: RunOptions): Promise<FileRunOutcome> {
  const mapping = withLimits(await readMappingFile(mappingFile), options);
  const environment = await chosenEnvironment(options, mapping.environmentUrl);
  const unfinished = unfinishedChoice(options);
  return watched((watch) =>
    executeRun({ ...options, ...watch, mappingFile, mapping, environment, unfinished }),
  );
}
