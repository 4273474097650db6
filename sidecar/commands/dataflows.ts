import { Command, Option } from 'commander';
import path from 'node:path';
import { connectClient } from '../../engine/dataverse/client.ts';
import { LiveCatalog } from '../../engine/dataverse/metadata/catalog.ts';
import { formatMapping } from '../../engine/mapping/parse-mapping.ts';
import {
  findDataflow,
  listDataflows,
  readDataflow,
  STAYS_BEHIND,
} from '../../engine/powerquery/dataflows.ts';
import { fileStem } from '../../engine/powerquery/file-stems.ts';
import { importQueries, isUsable, loadedQueries } from '../../engine/powerquery/import-queries.ts';
import { writeQueryWorkbook } from '../../engine/powerquery/query-workbook.ts';
import { Refusal } from '../../engine/refusal.ts';
import { quote } from '../../engine/wording.ts';
import type { EnvironmentChoice } from '../auth/environment.ts';
import { writeNewFiles } from '../files/new-files.ts';
import { openFile } from '../system/open-browser.ts';
import { sayImported, sayWorkbook } from '../terminal/imported-queries.ts';
import { note, say, sayJson, warn } from '../terminal/output.ts';
import { chosenEnvironment, environmentOptions, userOption } from './options/environment.ts';

interface ListOptions extends EnvironmentChoice {
  readonly drafts?: boolean;
  readonly json?: boolean;
}

interface ImportOptions extends EnvironmentChoice {
  readonly output?: string;
  readonly xlsx: boolean;
  readonly mapping: boolean;
  readonly drafts?: boolean;
  readonly open?: boolean;
}

export function dataflowsCommand(): Command {
  const command = new Command('dataflows')
    .description("list an environment's dataflows")
    .option('--drafts', 'list drafts too')
    .option('--json', 'print them as one array');
  return environmentOptions(command).addOption(userOption()).action(list);
}

export function importDataflowCommand(): Command {
  const command = new Command('import-dataflow')
    .description('turn a dataflow into a workbook and mappings')
    .argument('<name or id>', 'as "dvload dataflows" lists it')
    .option('-o, --output <folder>', "where to write (default: a folder of the dataflow's name)")
    .option('--no-xlsx', 'write no workbook')
    .option('--no-mapping', 'write no mappings')
    .option('--drafts', 'take the draft of that name, where there is one')
    .addOption(new Option('--open', 'open the workbook afterwards').conflicts('xlsx'));
  return environmentOptions(command).addOption(userOption()).action(importDataflow);
}

async function list(options: ListOptions): Promise<void> {
  const dataflows = await listDataflows(connectClient(await chosenEnvironment(options)), options);
  if (options.json) return sayJson(dataflows);
  if (dataflows.length === 0) {
    say(`No ${options.drafts ? '' : 'published '}dataflow is visible to you in this environment.`);
  }
  for (const { id, name, state, queries, problem } of dataflows) {
    say(`${name}${state === 'draft' ? ' (draft)' : ''}  ${id}`, 'bold');
    for (const query of queries) say(`  ${query.name}${query.table ? ` -> ${query.table}` : ''}`);
    if (problem) warn(problem);
  }
}

async function importDataflow(nameOrId: string, options: ImportOptions): Promise<void> {
  if (!options.xlsx && !options.mapping) {
    throw new Refusal('USAGE', '--no-xlsx and --no-mapping leave nothing to write. Drop one.');
  }
  const environment = await chosenEnvironment(options);
  const client = connectClient(environment);
  const { id, name } = await findDataflow(client, nameOrId, options);
  const template = await readDataflow(client, id);
  const imported = await importQueries(template, options.mapping ? loadedQueries(template) : [], {
    environmentUrl: environment.url,
    catalog: new LiveCatalog(client),
  });

  const folder = options.output ?? fileStem(name);
  const workbook = path.join(folder, `${fileStem(name)}.xlsx`);
  const mappings = imported.filter(isUsable).map((one) => ({
    one,
    path: path.join(folder, one.fileName),
    content: formatMapping(one.mapping),
  }));
  for (const { query, notes } of imported.filter((one) => !isUsable(one))) {
    warn(`${quote(query)} gets no mapping. ${notes.join(' ')}`);
  }
  if (!options.xlsx && mappings.length === 0) {
    throw new Refusal(
      'SOURCE',
      `No query of ${quote(name)} maps columns to a Dataverse table. Drop --no-xlsx to get its queries.`,
    );
  }
  const book = options.xlsx && { path: workbook, content: await writeQueryWorkbook(template) };
  await writeNewFiles(book ? [book, ...mappings] : mappings);

  for (const { path: written, one } of mappings) sayImported(written, one);
  if (!book) return;
  sayWorkbook(workbook, template.queries.length);
  const [first] = mappings;
  if (first) {
    say(
      `Save it, and preview a load: dvload run ${quote(first.path)} -w ${quote(workbook)} --dry-run`,
    );
  }
  note(STAYS_BEHIND);
  if (options.open) openFile(path.resolve(workbook));
}
