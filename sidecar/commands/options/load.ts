import { Option, type Command } from 'commander';
import type { EnvironmentChoice } from '../../auth/environment.ts';
import type { NotifyOptions } from '../../jobs/notified.ts';
import { environmentOptions, userOption } from './environment.ts';
import { wholeNumber } from './parsers.ts';

export interface LoadOptions extends EnvironmentChoice, NotifyOptions {
  readonly json?: boolean;
  readonly resume?: boolean;
  readonly restart?: boolean;
  readonly allowRemovals?: number;
  readonly allowCascade?: boolean;
  readonly maxAttempts?: number;
  readonly failedRows: boolean;
  readonly color: boolean;
}

/** Adds the options that a load and a plan of loads have in common. */
export function loadOptions(command: Command): Command {
  return environmentOptions(command)
    .addOption(userOption())
    .option('--dry-run', 'plan everything and write nothing')
    .option('--json', 'print the result as one JSON object')
    .addOption(new Option('--resume', 'carry on an unfinished run').conflicts('restart'))
    .option('--restart', 'start over although a run is unfinished')
    .option('--allow-removals <n>', 'let a sync remove up to this many records', wholeNumber(0))
    .option('--allow-cascade', 'let deletes take related records with them')
    .option(
      '--max-attempts <n>',
      'tries for a request that meets a temporary error',
      wholeNumber(1),
    )
    .option('--notify-url <url>', 'a webhook to tell of the outcome')
    .option('--no-failed-rows', 'write no failed-rows workbook')
    .option('--non-interactive', 'never prompt')
    .option('--no-color', 'print without colour');
}
