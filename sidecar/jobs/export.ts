// An export to files, for the command, MCP and the library.
import path from 'node:path';
import type { Environment } from '../../engine/dataverse/client.ts';
import type { TableRequest } from '../../engine/export/selection.ts';
import { openTableExport, type ExportForm } from '../../engine/jobs/export-table.ts';
import type { Job } from '../../engine/jobs/job.ts';
import { isLoadBack } from '../../engine/mapping/mapping.ts';
import { formatMapping } from '../../engine/mapping/parse-mapping.ts';
import { Refusal } from '../../engine/refusal.ts';
import { checkExportFiles, writeExportFiles } from '../files/export-files.ts';
import { mappingBeside } from '../files/file-names.ts';
import { readMappingFile } from '../files/input-files.ts';

export interface ExportSettings extends Omit<Job, 'environment' | 'journals'> {
  /** A `.xlsx` or `.csv` file. */
  readonly output?: string;
  /** Replace the files if they exist. */
  readonly force?: boolean;
}

export interface ExportResult {
  /** The records written. */
  readonly total: number;
  readonly files: readonly string[];
}

const FORMS: Readonly<Record<string, ExportForm>> = { '.xlsx': 'xlsx', '.csv': 'csv' };

/**
 * Writes a table's records, and then beside them the mapping that loads them back.
 *
 * @param openEnvironment Called once the files' names have passed, since it may ask for a sign-in.
 */
export async function exportTable(
  request: TableRequest,
  settings: ExportSettings,
  openEnvironment: () => Environment | Promise<Environment>,
): Promise<ExportResult> {
  const { output = `${request.entitySet}.xlsx`, force } = settings;
  const form = FORMS[path.extname(output).toLowerCase()];
  if (!form) throw new Refusal('USAGE', `The name ${output} must end in .xlsx or .csv.`);
  const mappingFile = mappingBeside(output);
  const files = [output, mappingFile];
  if (!force) await keepOwnMapping(mappingFile);
  await checkExportFiles(files, force);

  const environment = await openEnvironment();
  const opened = await openTableExport({ ...settings, environment, request, form });
  await writeExportFiles(
    [
      { path: output, content: opened.bytes() },
      { path: mappingFile, content: formatMapping(opened.sheet.mapping) },
    ],
    force,
  );
  return { total: opened.total, files };
}

/** Told only that accounts.xlsx exists, someone would force it, and lose their own accounts.dvmap.json. */
async function keepOwnMapping(file: string): Promise<void> {
  const mapping = await readMappingFile(file).catch(() => undefined);
  if (!mapping || isLoadBack(mapping)) return;
  throw new Refusal(
    'USAGE',
    `${file} exists already, and is a mapping of your own, which this export's would replace. For the file that it loads, export it in place of the table. Give another name, or replace it with --force.`,
  );
}
