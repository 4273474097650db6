import { Command } from 'commander';
import { problemLines } from '../../engine/report/problem-groups.ts';
import type { EnvironmentChoice } from '../auth/environment.ts';
import { readMappingFile } from '../files/input-files.ts';
import { checkMapping, describeCellCheck, type CheckRequest } from '../jobs/check-mapping.ts';
import { executeRun, exitCodeOf } from '../jobs/execute-run.ts';
import { say, warn } from '../terminal/output.ts';
import { sayProblems, saySummary } from '../terminal/summary.ts';
import { watched } from '../terminal/watch.ts';
import { chosenEnvironment, environmentOptions, userOption } from './options/environment.ts';

type ValidateOptions = CheckRequest & EnvironmentChoice;

export function validateCommand(): Command {
  const command = new Command('validate')
    .description("check a mapping against Dataverse's metadata")
    .argument('<mapping>', 'a .dvmap.json file')
    .option('-w, --workbook <file>', "check this file's cells too");
  return environmentOptions(command)
    .addOption(userOption())
    .option('--no-remote', 'check without asking Dataverse')
    .action(validate);
}

async function validate(mappingFile: string, options: ValidateOptions): Promise<void> {
  const mapping = await readMappingFile(mappingFile);
  const { verdict, cells, dryRun } = await checkMapping(mapping, mappingFile, options, {
    open: (ofMapping) => chosenEnvironment(options, ofMapping),
    run: (run) => watched((watch) => executeRun({ ...run, ...watch })),
    warn,
  });
  say(verdict, 'green');
  if (dryRun) {
    await saySummary(dryRun.result, dryRun.state);
    process.exitCode = exitCodeOf(dryRun.result);
  }
  if (cells) {
    say(describeCellCheck(cells));
    sayProblems(await problemLines(cells.failedRows));
    process.exitCode = cells.failedRows.length > 0 ? 1 : 0;
  }
}
