import { Command } from 'commander';
import type { TableRequest } from '../../engine/export/selection.ts';
import { count } from '../../engine/wording.ts';
import type { EnvironmentChoice } from '../auth/environment.ts';
import { exportTable, type ExportResult, type ExportSettings } from '../jobs/export.ts';
import { say, sayJson } from '../terminal/output.ts';
import { watched, type Watch } from '../terminal/watch.ts';
import { chosenEnvironment, environmentOptions, userOption } from './options/environment.ts';

interface ExportOptions
  extends
    Omit<TableRequest, 'entitySet'>,
    Pick<ExportSettings, 'output' | 'force'>,
    EnvironmentChoice {
  readonly json?: boolean;
}

export function exportCommand(): Command {
  const command = new Command('export')
    .description('write records to a workbook or a CSV file that can be edited and loaded back')
    .argument('<what>', "a table's entity set, such as contacts, or a mapping or a plan")
    .option('-o, --output <file>', 'the .xlsx or .csv file to write (default: <set>.xlsx)')
    .option('--view <name>', "a system or personal view, for the table's records and columns")
    .option('--columns <a,b>', 'the logical names of the columns', names)
    .option('--filter <odata>', 'only records that match, such as "statecode eq 0"')
    .option('--template', 'write no records, and only the columns that can be filled in')
    .option('--time-zone <name>', 'the zone of times, such as Europe/Berlin (default: your own)')
    .option('--force', 'replace the files if they exist')
    .option('--json', 'print the result as JSON');
  return environmentOptions(command).addOption(userOption()).action(exportRecords);
}

/** The option may be given more than once. */
function names(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, ...text.split(',').filter((name) => name.trim())];
}

async function exportRecords(entitySet: string, options: ExportOptions): Promise<void> {
  const result = await cancellable((watch) =>
    exportTable({ ...options, entitySet }, { ...options, ...watch }, () =>
      chosenEnvironment(options),
    ),
  );
  if (options.json) return sayJson(result);
  const [file = '', mapping = ''] = result.files;
  const what = options.template ? 'a template' : count(result.total, 'record');
  say(`Wrote ${what} to ${file}, and its mapping to ${mapping}.`, 'green');
  const then = options.template ? 'Once it is filled in, load it' : 'After editing, load it back';
  say(`${then} with: dvload run "${mapping}" -w "${file}"`);
}

function cancellable(work: (watch: Watch) => Promise<ExportResult>): Promise<ExportResult> {
  return watched((watch) =>
    work(watch).catch((cause: unknown) => {
      throw watch.signal.aborted ? new Error('Cancelled. No file was written.', { cause }) : cause;
    }),
  );
}
