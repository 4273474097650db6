import * as z from 'zod';
import { problemLines } from '../../../engine/report/problem-groups.ts';
import { checkMapping, describeCellCheck } from '../../jobs/check-mapping.ts';
import { executeRun } from '../../jobs/execute-run.ts';
import { environmentArguments, sourceFile } from '../arguments.ts';
import {
  givenMapping,
  givenSource,
  mappingArgument,
  mappingFileOf,
  rowsArgument,
  unreadWarnings,
} from '../inline.ts';
import { runAnswer, someCauses, someWarnings } from '../run-answer.ts';
import { defineTool, QUOTES_DATA, READS_DATAVERSE } from '../tool.ts';

export const validateMapping = defineTool({
  name: 'validate_mapping',
  title: 'Check a mapping',
  description: `Checks a mapping against its table's metadata, and with workbook or rows checks every cell too. A mapping that cannot run gives an error that lists its faults. env or profile overrides the mapping's environment. It writes nothing. ${QUOTES_DATA}`,
  annotations: READS_DATAVERSE,
  input: {
    mapping: mappingArgument,
    workbook: sourceFile.optional(),
    rows: rowsArgument.optional(),
    remote: z
      .boolean()
      .default(true)
      .describe('false asks Dataverse nothing, so choices, lookups and limits go unchecked'),
    ...environmentArguments,
  },
  async answer(input, { environments, excerpt, signal, loadSignal, onProgress }) {
    const mapping = await givenMapping(input);
    const request = { remote: input.remote, workbook: givenSource(input, mapping.conflictMode) };
    const warnings = unreadWarnings(input, mapping);
    const { verdict, dryRun, cells } = await checkMapping(mapping, mappingFileOf(input), request, {
      open: (ofMapping) => environments.open(input, ofMapping),
      run: (fileRun) => executeRun({ ...fileRun, signal: loadSignal, onProgress }),
      warn: (warning) => warnings.push(warning),
      signal,
    });
    if (dryRun) {
      const { fields, failed } = await runAnswer(dryRun, excerpt, { warnings });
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
