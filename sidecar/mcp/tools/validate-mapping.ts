import * as z from 'zod';
import { problemLines } from '../../../engine/report/problem-groups.ts';
import { checkMapping, describeCellCheck } from '../../jobs/check-mapping.ts';
import { executeRun } from '../../jobs/execute-run.ts';
import { environmentArguments, mappingFile, sourceFile } from '../arguments.ts';
import { runAnswer, someCauses, someWarnings } from '../run-answer.ts';
import { defineTool, QUOTES_DATA, READS_DATAVERSE } from '../tool.ts';

export const validateMapping = defineTool({
  name: 'validate_mapping',
  title: 'Check a mapping',
  description: `Checks a mapping file against its table's metadata, and with workbook checks every cell of that file too. A mapping that cannot run gives an error that lists its faults. env or profile overrides the mapping's environment. It writes nothing. ${QUOTES_DATA}`,
  annotations: READS_DATAVERSE,
  input: {
    mapping: mappingFile,
    workbook: sourceFile.optional(),
    remote: z
      .boolean()
      .default(true)
      .describe('false asks Dataverse nothing, so choices, lookups and limits go unchecked'),
    ...environmentArguments,
  },
  async answer(input, { environments, excerpt, signal, loadSignal, onProgress }) {
    const warnings: string[] = [];
    const { verdict, dryRun, cells } = await checkMapping(input.mapping, input, {
      open: (ofMapping) => environments.open(input, ofMapping),
      run: (fileRun) => executeRun({ ...fileRun, signal: loadSignal, onProgress }),
      warn: (warning) => warnings.push(warning),
      signal,
    });
    if (dryRun) {
      const { fields, failed } = await runAnswer(dryRun, excerpt);
      // A run that was cancelled may not have come as far as checking the mapping.
      return { failed, fields: dryRun.result.cancelled ? fields : { verdict, ...fields } };
    }
    const fields = { verdict, warnings: someWarnings(excerpt, warnings) };
    if (!cells) return { fields };
    const { total, failedRows } = cells;
    const causes = someCauses(excerpt, await problemLines(failedRows));
    return {
      failed: failedRows.length > 0,
      fields: {
        ...fields,
        summary: describeCellCheck(cells),
        total,
        failed: failedRows.length,
        causes,
      },
    };
  },
});
