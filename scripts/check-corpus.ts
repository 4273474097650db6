// Reads each file of a folder and compares it with the folder's expected.json.
// Usage: npx tsx scripts/check-corpus.ts <folder>
import { createHash } from 'node:crypto';
import { openAsBlob } from 'node:fs';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { writeQueryWorkbook } from '../engine/powerquery/query-workbook.ts';
import { readTemplate, writeTemplate, type Template } from '../engine/powerquery/template.ts';
import { readWorkbookQueries } from '../engine/powerquery/workbook-queries.ts';
import { Refusal } from '../engine/refusal.ts';
import { openSourceFile } from '../engine/source/source-file.ts';
import { storedCell, type Cell } from '../engine/source/cell.ts';

/** What the message must say for each kind of refusal. */
const REFUSALS: Readonly<Record<string, RegExp>> = {
  encrypted: /is encrypted/,
  xls: /\(\.xls\)/,
  xlsb: /\(\.xlsb\)/,
  'too-few-rows': /too few rows|no rows/,
};

const rowSchema = z.array(z.unknown());
const entrySchema = z.object({
  file: z.string(),
  tables: z.array(z.object({ name: z.string(), sheet: z.string() })).optional(),
  refusal: z.string().optional(),
  read: z
    .object({
      request: z.object({ table: z.string().optional(), sheet: z.string().optional() }),
      sheet: z.string().nullish(),
      table: z.string().nullish(),
      headers: z.array(z.string()),
      rowCount: z.number(),
      firstRows: z.array(rowSchema),
      lastRow: rowSchema.optional(),
    })
    .optional(),
  powerQuery: z
    .object({
      part: z.string().optional(),
      queriesMetadataShape: z.string().optional(),
      queryNames: z.array(z.string()),
      mSha256: z.string(),
      mBytes: z.number(),
    })
    .optional(),
});
type Entry = z.infer<typeof entrySchema>;

function asExpected(given: Cell): unknown {
  const cell = storedCell(given);
  return cell instanceof Date ? { date: cell.toISOString() } : cell;
}

function comparer(found: string[]): (what: string, actual: unknown, expected: unknown) => void {
  return (what, actual, expected) => {
    if (isDeepStrictEqual(actual, expected)) return;
    found.push(`${what}: read ${JSON.stringify(actual)}, expected ${JSON.stringify(expected)}`);
  };
}

/** The queries as they are read, and again after a trip through a workbook and a template. */
async function queryDifferences(folder: string, { file, powerQuery }: Entry): Promise<string[]> {
  if (!powerQuery) return [];
  const { part, queriesMetadataShape, ...expected } = powerQuery;
  const found: string[] = [];
  const compare = comparer(found);
  const facts = ({ queries, m }: Template): typeof expected => ({
    queryNames: queries.map(({ name }) => name),
    mSha256: createHash('sha256').update(m).digest('hex'),
    mBytes: Buffer.byteLength(m),
  });
  const rewritten = async (template: Template): Promise<Template> =>
    readTemplate(file, new Blob([await writeTemplate(template)]));

  try {
    const blob = await openAsBlob(path.join(folder, file));
    const workbook = part === undefined ? undefined : await readWorkbookQueries(file, blob);
    const template = workbook?.template ?? (await readTemplate(file, blob));
    compare('queries', facts(template), expected);
    compare('part', workbook?.part, part);
    compare('warnings', workbook?.warnings ?? [], []);
    const isListed = Array.isArray(template.settings.QueriesMetadata);
    if (!workbook) compare('is an array', isListed, queriesMetadataShape === 'array');
    compare('settings written back', (await rewritten(template)).settings, template.settings);
    const back = await readWorkbookQueries(file, new Blob([await writeQueryWorkbook(template)]));
    compare('queries after a round trip', facts(await rewritten(back.template)), expected);
    return found;
  } catch (error) {
    return [`its queries threw ${String(error)}`];
  }
}

/** expected.json has no word for a row that fails, so those go to `notes`. */
async function differences(
  folder: string,
  entry: Entry,
  headerRow?: number,
  notes: string[] = [],
): Promise<string[]> {
  const { read, refusal } = entry;
  if (!read && !refusal) return [];
  const found: string[] = [];
  const compare = comparer(found);

  try {
    const file = await openSourceFile(entry.file, await openAsBlob(path.join(folder, entry.file)));
    const source = await file.open({ ...read?.request, headerRow });
    const rows: unknown[][] = [];
    for await (const block of source.storedRows?.() ?? source.rows()) {
      for (const { cells, number, malformed } of block) {
        rows.push(cells.map(asExpected));
        if (malformed !== undefined) notes.push(`row ${number} fails: ${malformed}`);
      }
    }
    if (!read) return [`was read, but should be refused as ${refusal}`];

    if (entry.tables) compare('tables', file.tables, entry.tables);
    compare('sheet', source.layout.sheet, read.sheet ?? undefined);
    compare('table', source.layout.table, read.table ?? undefined);
    compare('headers', source.headers, read.headers);
    compare('row count', rows.length, read.rowCount);
    read.firstRows.forEach((row, index) => compare(`data row ${index + 1}`, rows[index], row));
    if (read.lastRow) compare('last row', rows.at(-1), read.lastRow);
    return found;
  } catch (error) {
    if (!(error instanceof Refusal)) return [`threw ${String(error)}`];
    const wanted = refusal !== undefined && (REFUSALS[refusal]?.test(error.message) ?? true);
    return wanted ? [] : [`refused: ${error.message}`];
  }
}

async function checkFolder(folder: string): Promise<boolean> {
  const json: unknown = JSON.parse(await readFile(path.join(folder, 'expected.json'), 'utf8'));
  const { files } = z.object({ files: z.array(entrySchema) }).parse(json);
  const entries = files.filter(({ read, refusal, powerQuery }) => read ?? refusal ?? powerQuery);
  let failed = 0;
  for (const entry of entries) {
    const notes: string[] = [];
    const problems = await differences(folder, entry, 1, notes);
    problems.push(...(await queryDifferences(folder, entry)));
    console.log(`${problems.length === 0 ? 'ok  ' : 'FAIL'} ${entry.file}`);
    for (const problem of problems) console.log(`       ${problem}`);
    if (problems.length > 0) failed++;
    else if ((await differences(folder, entry)).length > 0) {
      notes.push('without headerRow, another row is taken for the header');
    }
    for (const note of notes) console.log(`       note: ${note}`);
  }
  console.log(
    `${entries.length - failed} of ${entries.length} files read as expected; ${files.length - entries.length} have nothing to check.`,
  );
  return failed === 0 && entries.length > 0;
}

const [folder] = process.argv.slice(2);
if (folder === undefined) {
  console.error('Usage: npx tsx scripts/check-corpus.ts <folder with expected.json>');
  process.exitCode = 2;
} else if (!(await checkFolder(folder))) {
  process.exitCode = 1;
}
