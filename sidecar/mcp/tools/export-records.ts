import path from 'node:path';
import * as z from 'zod';
import type { Environment } from '../../../engine/dataverse/client.ts';
import { Refusal } from '../../../engine/refusal.ts';
import { exportByMapping, exportByPlan } from '../../jobs/export-mapping.ts';
import { exportTable, type ExportResult } from '../../jobs/export.ts';
import {
  entity,
  environmentArguments,
  mappingFile,
  planFile,
  selectionArguments,
} from '../arguments.ts';
import { someWarnings } from '../run-answer.ts';
import {
  CREATES_FILES,
  defineTool,
  QUOTES_DATA,
  READS_DATAVERSE,
  type Call,
  type Tool,
} from '../tool.ts';

const input = {
  entity: entity.optional(),
  mapping: mappingFile.optional(),
  plan: planFile.optional(),
  output: z
    .string()
    .min(1)
    .optional()
    .describe('Path of a new .xlsx or .csv file. A plan names its own'),
  ...selectionArguments,
  template: z.boolean().optional().describe('No records, and only columns that can be filled in'),
  ...environmentArguments,
};

type Input = z.output<z.ZodObject<typeof input>>;

const OF_TABLES = ['view', 'columns', 'timeZone', 'template'] as const;
const READ_ONLY =
  'This server is read-only, so it saves no file. query_records reads records, and the user can save them with "dvload export".';

export function exportRecords(readOnly: boolean): Tool {
  return defineTool({
    name: 'export_records',
    title: 'Export records to a file',
    description: readOnly
      ? READ_ONLY
      : `Saves records as new files, and replaces none. With entity and env or profile, it writes a workbook or CSV file for a person to edit, and beside it the mapping with which run_mapping loads only the edited cells back. With mapping or plan, it writes the files that those would load. To read records yourself, use query_records. ${QUOTES_DATA}`,
    annotations: readOnly ? READS_DATAVERSE : CREATES_FILES,
    input,
    async answer(given, call) {
      if (readOnly) throw new Refusal('USAGE', READ_ONLY);
      const warnings: string[] = [];
      const { total, files } = await exportAny(given, call, (text) => warnings.push(text));
      const paths = files.map((file) => path.resolve(file));
      return {
        fields: {
          total,
          files: call.excerpt.of('files', paths, { room: 8000 }),
          warnings: someWarnings(call.excerpt, warnings),
        },
      };
    },
  });
}

function exportAny(
  given: Input,
  { environments, loadSignal: signal, onProgress }: Call,
  onWarning: (warning: string) => void,
): Promise<ExportResult> {
  const { entity: entitySet, mapping, plan, output, filter } = given;
  const [file, other] = [entitySet, mapping, plan].filter((it) => it !== undefined);
  if (file === undefined || other !== undefined) {
    throw new Refusal('USAGE', 'Give one of `entity`, `mapping` and `plan`.');
  }
  const settings = { output, signal, onProgress, onWarning };
  if (entitySet !== undefined) {
    return exportTable({ ...given, entitySet }, settings, () => environments.open(given));
  }
  const unfit = OF_TABLES.find((name) => given[name] !== undefined && given[name] !== false);
  if (unfit) {
    throw new Refusal(
      'USAGE',
      `\`${unfit}\` goes with \`entity\`. A mapping has its own columns and time zone.`,
    );
  }
  const environmentOf = (url: string, user = given.user): Promise<Environment> =>
    environments.open({ ...given, user }, url);
  const exportBy = plan === undefined ? exportByMapping : exportByPlan;
  return exportBy(file, { ...settings, filter }, environmentOf);
}
