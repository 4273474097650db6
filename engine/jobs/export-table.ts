// Exports a table's records as a file that can be edited and loaded back. It only reads.
import { connectClient } from '../dataverse/client.ts';
import { LiveCatalog } from '../dataverse/metadata/catalog.ts';
import { recordsIn } from '../dataverse/records/find-records.ts';
import { yieldToEventLoop } from '../event-loop.ts';
import { asWritten, writeCsv } from '../export/csv.ts';
import { openExportSheet, type ExportSheet } from '../export/export-sheet.ts';
import { exportWorkbook } from '../export/export-workbook.ts';
import { openSelection, type Selection, type TableRequest } from '../export/selection.ts';
import { Refusal } from '../refusal.ts';
import { inBlocks } from '../size.ts';
import type { Cell } from '../source/cell.ts';
import { SHEET_LIMITS } from '../source/workbook/writing/sheet-to-write.ts';
import { figure } from '../wording.ts';
import type { Job } from './job.ts';

export type ExportForm = 'xlsx' | 'csv';

export interface TableExportJob extends Omit<Job, 'journals'> {
  readonly request: TableRequest;
  readonly form: ExportForm;
}

export interface TableExport {
  readonly selection: Selection;
  readonly sheet: ExportSheet;
  /** The file. Records are read as its bytes are taken. If it throws, keep none of them. */
  bytes(): AsyncIterable<Uint8Array>;
  /** In place of `bytes()`: the rows alone, in blocks. */
  rows(): AsyncIterable<readonly (readonly Cell[])[]>;
  /** The records in the file, once `bytes()` has ended. */
  readonly total: number;
}

const MOST_IN_SHEET = SHEET_LIMITS.rows - 1;
/** Few enough for a page to stay responsive while they become rows. */
const ROWS_PER_BLOCK = 250;

/** Refuses what it can before any record is read. A cancel throws the signal's reason. */
export async function openTableExport(job: TableExportJob): Promise<TableExport> {
  const { environment, request, form, maxAttempts, signal, onProgress, onWarning } = job;
  const onWait = (until: number): void => onProgress?.({ phase: 'waiting', until });
  const client = connectClient(environment, {}, { maxAttempts, signal, onWait });
  const organizationId = await client.organizationId();
  const catalog = new LiveCatalog(client);
  const selection = await openSelection(request, { client, catalog, onWarning });
  const { table, columns, timeZone, isTemplate } = selection;
  const laidOut = await openExportSheet({
    ...{ catalog, table, columns, timeZone, isTemplate },
    environment: { environmentUrl: environment.url, organizationId },
    ...(form === 'csv' && { asWritten }),
  });
  const chosen = isTemplate ? undefined : { view: selection.view?.id, filter: request.filter };
  const sheet = { ...laidOut, note: { ...laidOut.note, records: chosen } };

  // The table's size is a day old and knows no filter, so it only says when to count.
  const mayOverflow =
    form === 'xlsx' && !isTemplate && ((await recordsIn({ client, table })) ?? 0) > MOST_IN_SHEET;
  if (mayOverflow && (await selection.count(MOST_IN_SHEET + 1)).count > MOST_IN_SHEET) {
    throw tooManyForSheet();
  }

  let total = 0;
  async function* rows(): AsyncGenerator<Cell[][]> {
    total = 0;
    for await (const records of selection.records()) {
      if (form === 'xlsx' && total + records.length > MOST_IN_SHEET) throw tooManyForSheet();
      for (const some of inBlocks(records, ROWS_PER_BLOCK)) {
        signal?.throwIfAborted();
        yield some.map((record) => sheet.rowOf(record));
        total += some.length;
        onProgress?.({ phase: 'reading', done: total });
        await yieldToEventLoop();
      }
    }
  }
  return {
    selection,
    sheet,
    rows,
    bytes: () => (form === 'csv' ? writeCsv(sheet.headers, rows()) : exportWorkbook(sheet, rows())),
    get total() {
      return total;
    },
  };
}

function tooManyForSheet(): Refusal {
  return new Refusal(
    'USAGE',
    `There are more records than the ${figure(MOST_IN_SHEET)} that a sheet holds. Export them as CSV, or choose fewer with a filter.`,
  );
}
