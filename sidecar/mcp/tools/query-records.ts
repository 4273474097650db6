import * as z from 'zod';
import { connectClient, PAGE_SIZE } from '../../../engine/dataverse/client.ts';
import { LiveCatalog } from '../../../engine/dataverse/metadata/catalog.ts';
import type { StoredRecord } from '../../../engine/dataverse/records/record.ts';
import type { RecordCount } from '../../../engine/export/records/count.ts';
import { openSelection, type Selection } from '../../../engine/export/selection.ts';
import type { JsonRow } from '../../../engine/source/json-rows.ts';
import { count, figure, listSome } from '../../../engine/wording.ts';
import { entity, environmentArguments, offset, selectionArguments } from '../arguments.ts';
import { itemsThatFit, LONGEST_TEXT, readableJson } from '../excerpt.ts';
import { noteKey } from '../inline.ts';
import { recordRows } from '../record-rows.ts';
import { someWarnings } from '../run-answer.ts';
import { defineTool, QUOTES_DATA, READS_DATAVERSE } from '../tool.ts';

const ROOM = 22_000;
const MAPPING_ROOM = 8000;
/** Dataverse counts one page. Beyond that, every id has to be read. */
const MOST_COUNTED = 100_000;

export const queryRecords = defineTool({
  name: 'query_records',
  title: 'Query records',
  description: `Counts and reads a table's records, by a view, or by columns and a filter. Rows have logical names as keys, choices as labels, and a lookup as its id, with its name under "<column>@name". Keys with @ are never loaded. To fix records, give run_mapping the result's mapping, and as rows each record's id with the keys to change. Fixed records may then no longer match, so query again from offset 0. Give env or profile. ${QUOTES_DATA}`,
  annotations: READS_DATAVERSE,
  input: {
    entity,
    ...selectionArguments,
    limit: z.int().min(0).max(500).default(50).describe('The most rows to give; 0 only counts'),
    offset: offset.describe('How many records to skip'),
    longestText: z
      .int()
      .min(LONGEST_TEXT)
      .max(15_000)
      .default(LONGEST_TEXT)
      .describe('Text with more characters is cut'),
    ...environmentArguments,
  },
  async answer(input, { environments, excerpt, signal }) {
    const { limit, offset, longestText } = input;
    const environment = await environments.open(input);
    const client = connectClient(environment, {}, { signal });
    const catalog = new LiveCatalog(client);
    const request = { ...input, entitySet: input.entity };
    const selection = await openSelection(request, { client, catalog });
    const about = ({ count, is }: RecordCount): Record<string, unknown> => ({
      ...{ environmentUrl: environment.url, view: selection.view?.name, count, countIs: is },
      warnings: someWarnings(excerpt, selection.warnings),
    });
    if (limit === 0) return { fields: about(await selection.count(MOST_COUNTED)) };

    const hasLookups = selection.columns.some(({ type }) => type === 'lookup');
    const tables = hasLookups ? await catalog.tableNames() : [];
    const { rowOf, mapping: columns } = recordRows(selection, tables, longestText);
    const mapping = { environmentUrl: environment.url, ...columns };
    const mappingSize = readableJson(mapping).length;
    // Part of a mapping would be taken for all of it.
    const fits = mappingSize <= MAPPING_ROOM;
    if (!fits) excerpt.leftOut.push('mapping: it is too long. Name fewer `columns`.');

    const { records, seen, isLast } = await pageOf(selection, offset, limit);
    const room = ROOM - (fits ? mappingSize : 0);
    const rows = itemsThatFit(records.map(rowOf), room, longestText);
    if (!isLast || rows.length < records.length) {
      // A row that is too large alone is stepped over, or paging would never get past it.
      const next = `offset: ${offset + Math.max(rows.length, 1)} gives the next.`;
      const wider = rows.length < records.length ? ' Fewer `columns` let more rows fit.' : '';
      excerpt.leftOut.push(`rows: ${figure(rows.length)} are shown. ${next}${wider}`);
    }
    excerpt.leftOut.push(...notesOn(rows, selection));
    const counted = isLast ? undefined : await selection.count();
    return {
      longestText,
      fields: {
        ...about(counted ?? { count: seen, is: 'exact' }),
        rows,
        mapping: fits ? mapping : null,
      },
    };
  },
});

/** `seen` counts the records that were read for it, which are all there are if it is the last. */
async function pageOf(
  selection: Selection,
  offset: number,
  limit: number,
): Promise<{ records: StoredRecord[]; seen: number; isLast: boolean }> {
  const end = offset + limit;
  const blocks = end < PAGE_SIZE ? [await selection.first(end + 1)] : selection.records();
  const records: StoredRecord[] = [];
  let seen = 0;
  for await (const block of blocks) {
    records.push(...block.slice(Math.max(0, offset - seen), end - seen));
    if ((seen += block.length) > end) break;
  }
  return { records, seen, isLast: seen <= end };
}

function notesOn(rows: readonly JsonRow[], { columns }: Selection): string[] {
  const notes = {
    shown:
      'A value there is cut, or would not load back as it is. `longestText` gives more of a text.',
    secured: 'Dataverse may have hidden or masked such a value.',
  };
  return (['shown', 'secured'] as const).flatMap((note) => {
    const keys = columns
      .map(({ name }) => noteKey(name, note))
      .filter((key) => rows.some((row) => key in row));
    if (keys.length === 0) return [];
    return `${count(keys.length, 'key')} will not be loaded: ${listSome(keys)}. ${notes[note]}`;
  });
}
