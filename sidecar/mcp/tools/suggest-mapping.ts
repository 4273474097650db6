import path from 'node:path';
import * as z from 'zod';
import { Refusal } from '../../../engine/refusal.ts';
import { draftMapping, saveNewMapping } from '../../jobs/draft-mapping.ts';
import { entity, environmentArguments, sourceArguments, sourceFile } from '../arguments.ts';
import { readableJson } from '../excerpt.ts';
import { givenSource, rowsArgument } from '../inline.ts';
import { CREATES_FILES, defineTool, QUOTES_DATA, READS_DATAVERSE, type Tool } from '../tool.ts';

const ROOM = 16_000;

export function suggestMapping(readOnly: boolean): Tool {
  const saving = readOnly
    ? 'This server is read-only, so it cannot save the mapping: leave out output.'
    : 'With output it saves the mapping as a new file, for validate_mapping and run_mapping.';
  return defineTool({
    name: 'suggest_mapping',
    title: 'Suggest a mapping',
    description: `Suggests a mapping from a file, or from rows, to a Dataverse table: which header fills which column, how lookups are matched, and the key. notes lists what needs a look, such as headers that were not mapped. An export needs no entity. Give env or profile. ${saving} ${QUOTES_DATA}`,
    annotations: readOnly ? READS_DATAVERSE : CREATES_FILES,
    input: {
      workbook: sourceFile.optional(),
      rows: rowsArgument.optional(),
      entity: entity.optional(),
      output: z
        .string()
        .regex(/\.dvmap\.json$/, { error: 'Give a name that ends in .dvmap.json' })
        .optional()
        .describe('Path of a .dvmap.json file to create. An existing file is never replaced'),
      ...sourceArguments,
      ...environmentArguments,
    },
    async answer(input, { environments, excerpt, signal }) {
      const { output } = input;
      if (readOnly && output !== undefined) throw new Refusal('USAGE', saving);
      const workbook = givenSource(input);
      if (workbook === undefined) throw new Refusal('USAGE', 'Give `workbook` or `rows`.');
      const { mapping, notes } = await draftMapping(
        { ...input, workbook },
        (ofExport) => environments.open(input, ofExport),
        signal,
      );
      if (output !== undefined) await saveNewMapping(output, mapping);

      // Part of a mapping would be taken for all of it, and would load without the other columns.
      const json = readableJson(mapping);
      const fits = json.length <= ROOM && json === readableJson(mapping, Infinity);
      if (!fits) {
        const how = readOnly ? '"dvload init" saves it.' : 'output saves it.';
        excerpt.leftOut.push(`mapping: it is too long. ${output ? 'It is in mappingFile.' : how}`);
      }
      return {
        fields: {
          mappingFile: output === undefined ? null : path.resolve(output),
          mapping: fits ? mapping : null,
          notes: excerpt.of('notes', notes, { room: 5000 }),
        },
      };
    },
  });
}
