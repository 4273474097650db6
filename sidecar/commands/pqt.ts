// The commands that turn Power Query templates, workbooks and mappings into one another.
import { Command, InvalidArgumentError, Option } from 'commander';
import path from 'node:path';
import { mappingSchema } from '../../engine/mapping/mapping.ts';
import { formatMapping } from '../../engine/mapping/parse-mapping.ts';
import {
  exportMapping,
  portabilityNotes,
  requireQueryFor,
} from '../../engine/powerquery/export-mapping.ts';
import {
  findQuery,
  importQueries,
  isUsable,
  loadedQueries,
} from '../../engine/powerquery/import-queries.ts';
import { writeQueryWorkbook } from '../../engine/powerquery/query-workbook.ts';
import {
  readTemplate,
  withoutExtension,
  writeTemplate,
  type Template,
} from '../../engine/powerquery/template.ts';
import { readWorkbookQueries } from '../../engine/powerquery/workbook-queries.ts';
import { count, listSome, quote } from '../../engine/wording.ts';
import { chosenAddress, type EnvironmentChoice } from '../auth/environment.ts';
import { readMappingFile } from '../files/input-files.ts';
import { writeNewFiles } from '../files/new-files.ts';
import { copyOf } from '../files/source-copy.ts';
import { openFile } from '../system/open-browser.ts';
import { sayImported, sayWorkbook } from '../terminal/imported-queries.ts';
import { note, say, warn } from '../terminal/output.ts';
import { atTerminal } from '../terminal/prompts.ts';
import { environmentOptions } from './options/environment.ts';

interface ExtractOptions {
  readonly output?: string;
  readonly name?: string;
  readonly description?: string;
  readonly version?: string;
  readonly locale?: string;
  readonly mapping?: string;
}

interface ImportOptions extends EnvironmentChoice {
  readonly output?: string;
  readonly query?: string;
  readonly entity?: string;
  readonly emitM?: boolean;
  readonly allQueries?: boolean;
}

export function extractPqtCommand(): Command {
  return new Command('extract-pqt')
    .description("write a workbook's queries as a Power Query template")
    .argument('<workbook>', 'a workbook that holds queries')
    .option('-o, --output <pqt>', 'the template to write (default: beside the workbook)')
    .option('--name <text>', "the template's name (default: the workbook's)")
    .option('--description <text>', "the template's description")
    .option('--version <text>', "the template's version (default: 1.0.0.0)")
    .option('--locale <tag>', "the queries' locale (default: the workbook's)", checked('locale'))
    .option('--mapping <file>', 'add the columns of this mapping to the query that it reads')
    .action(extractPqt);
}

export function importPqtCommand(): Command {
  const command = new Command('import-pqt')
    .description("write a mapping from a template's field mappings")
    .argument('<pqt>', 'a Power Query template')
    .option('--query <name>', 'the query to take (default: the first that loads)')
    .option(
      '--entity <set>',
      "the table's entity set, in place of the query's",
      checked('targetEntitySet'),
    )
    .addOption(new Option('--all-queries', 'take every query that loads').conflicts('query'))
    .option('-o, --output <path>', 'the mapping to write, or with --all-queries their folder')
    .option('--emit-m', 'write the M text too, as a .pq file');
  return environmentOptions(command).action(importPqt);
}

export function pqtToXlsxCommand(): Command {
  return new Command('pqt-to-xlsx')
    .description("write a workbook that holds a template's queries")
    .argument('<pqt>', 'a Power Query template')
    .option('-o, --output <xlsx>', 'the workbook to write (default: beside the template)')
    .option('--open', 'open it afterwards (default: when run at a terminal)')
    .option('--no-open', 'do not open it')
    .action(pqtToXlsx);
}

/** Holds an option to the rule of the mapping field that it stands for. */
function checked(field: 'locale' | 'targetEntitySet'): (text: string) => string {
  return (text) => {
    const [issue] = mappingSchema.shape[field].safeParse(text).error?.issues ?? [];
    if (issue) throw new InvalidArgumentError(`It ${issue.message}.`);
    return text;
  };
}

function beside(file: string, extension: string): string {
  return path.join(path.dirname(file), withoutExtension(path.basename(file)) + extension);
}

async function readTemplateAt(file: string): Promise<Template> {
  return readTemplate(path.basename(file), await copyOf(file));
}

async function extractPqt(workbook: string, options: ExtractOptions): Promise<void> {
  const read = await readWorkbookQueries(path.basename(workbook), await copyOf(workbook));
  const { about, settings, queries } = read.template;
  let template: Template = {
    ...read.template,
    about: {
      Name: options.name ?? about.Name,
      Description: options.description,
      Version: options.version,
    },
    settings: { ...settings, DocumentLocale: options.locale ?? settings.DocumentLocale },
  };
  const notes = [...read.warnings, ...portabilityNotes(template)];
  if (options.mapping !== undefined) {
    const mapping = await readMappingFile(options.mapping);
    const exported = exportMapping(template, requireQueryFor(read.template, mapping), mapping);
    template = exported.template;
    notes.push(...exported.notes);
  }
  const output = options.output ?? beside(workbook, '.pqt');
  await writeNewFiles([{ path: output, content: await writeTemplate(template) }]);
  say(`Wrote ${output}: ${listSome(queries.map(({ name }) => quote(name)))}.`, 'green');
  notes.forEach(warn);
}

async function importPqt(file: string, options: ImportOptions): Promise<void> {
  const template = await readTemplateAt(file);
  const loaded = loadedQueries(template);
  const candidates = loaded.length > 0 ? loaded : template.queries.map(({ name }) => name);
  let queries = options.allQueries ? candidates : candidates.slice(0, 1);
  if (options.query !== undefined) queries = [findQuery(template, options.query)];
  const imported = await importQueries(template, queries, {
    environmentUrl: await chosenAddress(options),
    entitySet: options.entity,
  });

  const { output, allQueries } = options;
  const folder = (allQueries ? output : output && path.dirname(output)) ?? path.dirname(file);
  const mappings = imported.map((one) => ({
    one,
    path: output && !allQueries ? output : path.join(folder, one.fileName),
    content: formatMapping(one.mapping),
  }));
  // The M text holds every query, so it takes a mapping's name only where the user chose that.
  const namesake = path.basename(output && !allQueries ? output : file);
  const mFile = path.join(folder, `${withoutExtension(namesake).replace(/\.dvmap$/i, '')}.pq`);
  await writeNewFiles([
    ...mappings,
    ...(options.emitM ? [{ path: mFile, content: template.m }] : []),
  ]);

  for (const { path: written, one } of mappings) sayImported(written, one);
  if (options.emitM) say(`Wrote ${mFile}: the M text.`, 'green');
  if (!imported.every(isUsable)) {
    warn(
      'A mapping with no table or no columns cannot run yet. Fill them in, or load the query in Excel and let "dvload init" suggest them.',
    );
  } else {
    note(
      'The environment was not asked, and a template may give a logical name (contact) for the entity set (contacts). Check with "dvload validate", or open the template in the Dataflows tab, which completes tables, lookups and keys.',
    );
  }
  if (!allQueries && options.query === undefined && loaded.length > 1) {
    const others = count(loaded.length - 1, 'more query', 'more queries');
    note(`The template loads ${others}. Choose with --query, or take all with --all-queries.`);
  }
}

async function pqtToXlsx(
  file: string,
  options: { output?: string; open?: boolean },
): Promise<void> {
  const template = await readTemplateAt(file);
  const output = options.output ?? beside(file, '.xlsx');
  await writeNewFiles([{ path: output, content: await writeQueryWorkbook(template) }]);
  sayWorkbook(output, template.queries.length);
  if (options.open ?? atTerminal()) openFile(path.resolve(output));
}
