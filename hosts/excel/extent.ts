import type { Place } from '../../ui/workbook.ts';

/** Where a place's cells are. Rows and columns count from 0, as Office.js does. */
export interface Extent {
  readonly sheet: Excel.Worksheet;
  /** A table's data rows, without its header and totals; or all that a sheet has values in. */
  readonly top: number;
  readonly left: number;
  readonly height: number;
  readonly width: number;
  readonly table?: {
    readonly proxy: Excel.Table;
    readonly hasHeaderRow: boolean;
    readonly columnNames: string[];
  };
}

export async function extentOf(context: Excel.RequestContext, place: Place): Promise<Extent> {
  const sheet = context.workbook.worksheets.getItem(place.sheet);
  const proxy =
    place.table === undefined ? undefined : sheet.tables.getItem(place.table).load('showHeaders');
  const columns = proxy?.columns.load('items/name');
  const range = (proxy?.getDataBodyRange() ?? sheet.getUsedRange(true)).load(
    'rowIndex,columnIndex,rowCount,columnCount',
  );
  await context.sync().catch((cause: { code?: string }) => {
    if (cause.code !== 'ItemNotFound') throw cause as Error;
    throw new Error(
      `${place.table ?? place.sheet} is no longer in this workbook under that name.`,
      { cause },
    );
  });
  const columnNames = columns?.items.map(({ name }) => name) ?? [];
  return {
    sheet,
    top: range.rowIndex,
    left: range.columnIndex,
    height: range.rowCount,
    width: range.columnCount,
    table: proxy && { proxy, hasHeaderRow: proxy.showHeaders, columnNames },
  };
}
