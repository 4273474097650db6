import { Command, InvalidArgumentError } from 'commander';
import type { TableRequest } from '../../engine/export/selection.ts';
import { looksLikePlan } from '../../engine/mapping/json-file.ts';
import { Refusal } from '../../engine/refusal.ts';
import { count, listSome } from '../../engine/wording.ts';
import type { EnvironmentChoice } from '../auth/environment.ts';
import { peekJson } from '../files/input-files.ts';
import { exportByMapping, exportByPlan } from '../jobs/export-mapping.ts';
import { exportTable, type ExportResult, type ExportSettings } from '../jobs/export.ts';
import { say, sayJson } from '../terminal/output.ts';
import { watched, type Watch } from '../terminal/watch.ts';
import {
  chosenEnvironment,
  environmentOptions,
  stepEnvironments,
  userOption,
} from './options/environment.ts';

interface ExportOptions
  extends
    Omit<TableRequest, 'entitySet'>,
    Pick<ExportSettings, 'output' | 'force'>,
    EnvironmentChoice {
  readonly json?: boolean;
}

const OF_TABLES = ['view', 'columns', 'template', 'time-zone'];

export function exportCommand(): Command {
  const command = new Command('export')
    .description('write records to a workbook or a CSV file that can be edited and loaded back')
    .argument('<what>', "a table's entity set, such as contacts, or a mapping or a plan")
    .option('-o, --output <file>', 'the .xlsx or .csv file to write (default: <what>.xlsx)')
    .option('--view <name>', "a system or personal view, for the table's records and columns")
    .option('--columns <a,b>', 'the logical names of the columns', names)
    .option('--filter <odata>', 'only records that match, such as "statecode eq 0"', filled)
    .option('--template', 'write no records, and only the columns that can be filled in')
    .option('--time-zone <name>', 'the zone of times, such as Europe/Berlin (default: your own)')
    .option('--force', 'replace the files if they exist')
    .option('--json', 'print the result as JSON');
  return environmentOptions(command).addOption(userOption()).action(exportAny);
}

/** The option may be given more than once. */
function names(text: string, earlier: readonly string[] = []): string[] {
  return [
    ...earlier,
    ...filled(text)
      .split(',')
      .filter((name) => name.trim()),
  ];
}

/** A script's empty variable must not export everything. */
function filled(text: string): string {
  if (/[^\s,]/.test(text)) return text;
  throw new InvalidArgumentError('Give a value, or leave the option out.');
}

/** A table's name has no dot and no slash. */
function exportAny(what: string, options: ExportOptions, command: Command): Promise<void> {
  if (/\.(xls[xm]|csv|tsv|txt)$/i.test(what)) {
    throw new Refusal(
      'USAGE',
      `Name a table, a mapping or a plan first, and the file to write with -o: dvload export <what> -o "${what}"`,
    );
  }
  return /[./\\]/.test(what) ? exportFiles(what, options, command) : exportRecords(what, options);
}

async function exportFiles(file: string, options: ExportOptions, command: Command): Promise<void> {
  const unfit = command.options.find(
    (option) => OF_TABLES.includes(option.name()) && option.attributeName() in options,
  );
  if (unfit) {
    throw new Refusal(
      'USAGE',
      `${unfit.long} is for the export of a table. A mapping has its own columns and time zone.`,
    );
  }
  const isPlan = looksLikePlan(await peekJson(file)) || /\.dvplan\.json$/i.test(file);
  const exportBy = isPlan ? exportByPlan : exportByMapping;
  const result = await cancellable((watch) =>
    exportBy(file, { ...options, ...watch }, stepEnvironments(options)),
  );
  if (options.json) return sayJson(result);
  const { total, files } = result;
  say(`Wrote ${count(total, 'record')} to ${listSome(files, 10)}.`, 'green');
  const load = isPlan ? `run-all "${file}"` : `run "${file}" -w "${files[0]}"`;
  say(`To see what loading them would change: dvload ${load} --dry-run`);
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
