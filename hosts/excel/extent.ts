import type { Place } from '../../ui/workbook.ts';
import { BOUNDS, boundsOf, type Bounds } from './bounds.ts';

/** A table's data rows, without its header and totals; or all that a sheet has values in. */
export interface Extent extends Bounds {
  readonly sheet: Excel.Worksheet;
  readonly table?: {
    readonly proxy: Excel.Table;
    readonly hasHeaderRow: boolean;
    readonly hasTotalsRow: boolean;
    readonly columnNames: string[];
  };
}

export async function extentOf(context: Excel.RequestContext, place: Place): Promise<Extent> {
  const sheet = context.workbook.worksheets.getItem(place.sheet);
  const proxy =
    place.table === undefined
      ? undefined
      : sheet.tables.getItem(place.table).load('showHeaders,showTotals');
  const columns = proxy?.columns.load('items/name');
  const range = (proxy?.getDataBodyRange() ?? sheet.getUsedRange(true)).load(BOUNDS);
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
    ...boundsOf(range),
    table: proxy && {
      proxy,
      hasHeaderRow: proxy.showHeaders,
      hasTotalsRow: proxy.showTotals,
      columnNames,
    },
  };
}
