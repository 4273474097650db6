import { addTo } from '../../../engine/collections.ts';
import { openMappedSource } from '../../../engine/plan/open-source.ts';
import { rowOutcomes } from '../../../engine/report/row-outcomes.ts';
import { FAILED_ROWS_SHEET } from '../../../engine/source/failed-rows-mark.ts';
import { columnNames } from '../../../engine/source/headers.ts';
import { evenBlocks } from '../../../engine/source/blocks.ts';
import type { Source, SourceRow } from '../../../engine/source/source.ts';
import { count, quote } from '../../../engine/wording.ts';
import type { Host } from '../../host.ts';
import { RESULT_HEADERS, type OpenWorkbook, type SheetResult } from '../../workbook.ts';
import { copyDocument } from '../source/documents.ts';
import type { Ended } from './ended.ts';
import { mappingKey } from './load.ts';

const ROWS_AT_ONCE = 1000;

/** Whether the rows are those of an export in the open workbook, which gets its results unasked. */
export function isPublished({ document, mapping, state }: Ended): boolean {
  return !!document?.place && !!mapping.exportedColumns && !state.run.source.partial;
}

/** A source's rows, each with a text that stands for the user's own cells in it. */
async function* rowsByContent(
  source: Source,
  headers: readonly string[],
  written: ReadonlySet<unknown> = new Set(),
): AsyncGenerator<[string, SourceRow]> {
  const own: readonly string[] = RESULT_HEADERS;
  const names = columnNames(source.headers);
  const positions = columnNames(headers)
    .filter((header) => !own.includes(header))
    .map((header) => names.indexOf(header));
  for await (const rows of evenBlocks(source, ROWS_AT_ONCE)) {
    for (const row of rows) {
      const cells = positions.map((at) => (written.has(row.cells[at]) ? null : row.cells[at]));
      yield [JSON.stringify(cells), row];
    }
  }
}

/**
 * Writes each row's result beside it, and says what it did. The sheet may have been sorted or
 * edited since it was read, so rows are known by their cells and not by their places.
 */
export async function writeResults(
  host: Host,
  workbook: OpenWorkbook,
  ended: Ended,
): Promise<string> {
  const { mapping, document, state, journal: name = '' } = ended;
  // A run can be resumed from the pane of any workbook.
  if (!document?.place || document.name !== (await workbook.list()).name) {
    throw new Error(`These rows came from ${state.run.source.name}, which is not this workbook.`);
  }
  const outcomes = await rowOutcomes(host.journals(mappingKey(mapping)), { name, state });
  const loaded = await openMappedSource(mapping, document.file);
  // A Dynamics 365 export's next round knows an added row by the id in its own hidden column.
  const idHeader =
    mapping.exportModifiedOn &&
    mapping.columns.find(({ target }) => target === mapping.upsertKey?.[0])?.source;
  const added = [...outcomes.values()].flatMap(({ status, id }) =>
    idHeader && status === 'Created' ? id : [],
  );
  const written = new Set(added);
  const indexes = new Map<string, number[]>();
  for await (const [content, { index }] of rowsByContent(loaded, loaded.headers, written))
    addTo(indexes, content, index);

  const now = await openMappedSource(
    mapping,
    (await copyDocument(workbook, document.name, document.place)).file,
  );
  const results: SheetResult[] = [];
  let strangers = 0;
  for await (const [content, { number }] of rowsByContent(now, loaded.headers, written)) {
    const index = indexes.get(content)?.shift();
    if (index === undefined) strangers++;
    const unloaded = { status: index === undefined ? 'Edited since' : 'Not reached' };
    results.push({ number, ...(outcomes.get(index ?? -1) ?? unloaded) });
  }
  await workbook.writeResults(document.place, now.layout.headerRow, results, idHeader);
  const edited =
    strangers > 0
      ? ` ${count(strangers, 'row')} had been edited since the run, and got no result.`
      : '';
  return `The results are beside the rows in ${quote(document.place.sheet)}.${edited}`;
}

export async function addFailedRowsSheet(
  workbook: OpenWorkbook,
  { state }: Ended,
): Promise<string> {
  const { failedRowsOfRun } = await import('../../../engine/report/failed-rows-workbook.ts');
  const { failedRowsSheet } = await import('../../../engine/source/failed-rows.ts');
  const name = await workbook.addSheet(FAILED_ROWS_SHEET, failedRowsSheet(failedRowsOfRun(state)));
  return `The failed rows are in the new sheet ${quote(name)}. Fix them there, and load that sheet.`;
}
