import { headersRead, type Mapping } from '../../../engine/mapping/mapping.ts';
import { FAILED_ROWS_SHEET } from '../../../engine/source/failed-rows-mark.ts';
import { placeToName } from '../../../engine/source/place.ts';
import type { SourceFile, SourcePlace } from '../../../engine/source/source.ts';
import type { WorkbookListing } from '../../workbook.ts';
import type { SourceDocument } from './documents.ts';

/** A file that was added or, with no `document`, the workbook that the host has open. */
export interface SourceHolder {
  readonly name: string;
  readonly document?: SourceDocument;
}

/** A table, a sheet or a text file that can be loaded. */
export interface SourceEntry extends SourcePlace {
  readonly holder: SourceHolder;
  /** What a mapping has to say to get these rows. */
  readonly toName: SourcePlace;
  /** A sheet that is read although it has a table. */
  readonly wholeSheet?: true;
  readonly isHidden?: boolean;
  /** The rows in use on a plain sheet of the open workbook. */
  readonly height?: number;
}

/** Tables come first, since a mapping would read them, and their sheets last. */
export function entriesOf(
  holder: SourceHolder,
  listing: SourceFile | WorkbookListing,
): SourceEntry[] {
  const { tables, sheets, hiddenSheets = [] } = listing;
  if (sheets.length === 0) return [{ holder, toName: {} }];
  const entry = (sheet: string, table?: string): SourceEntry => ({
    ...{ holder, table, sheet },
    toName: placeToName(listing, { table, sheet }),
    isHidden: hiddenSheets.includes(sheet),
    height: 'heights' in listing && !table ? listing.heights.get(sheet) : undefined,
  });
  const hasTable = (name: string): boolean => tables.some(({ sheet }) => sheet === name);
  return [
    ...tables.map(({ name, sheet }) => entry(sheet, name)),
    ...sheets.filter((name) => !hasTable(name)).map((name) => entry(name)),
    ...sheets
      .filter((name) => hasTable(name) && name !== FAILED_ROWS_SHEET)
      .map((name): SourceEntry => ({ ...entry(name), wholeSheet: true })),
  ];
}

/** The same place under the same file name, though the file may be a newer one. */
export function isSame({ holder, table, sheet }: SourceEntry, other?: SourceEntry): boolean {
  return holder.name === other?.holder.name && table === other.table && sheet === other.sheet;
}

/** The same place in the same copy of a file, and not in another file of its name. */
export function isSameCopy(entry: SourceEntry | undefined, other?: SourceEntry): boolean {
  return !!entry && isSame(entry, other) && entry.holder.document === other?.holder.document;
}

/** Excel's names are unique whatever their case. */
export function alike(name: string | undefined, wanted: string | undefined): boolean {
  return name !== undefined && name.toLowerCase() === wanted?.toLowerCase();
}

export function namedEntry(
  entries: readonly SourceEntry[],
  mapping: Mapping | undefined,
): SourceEntry | undefined {
  const { sourceTable, sourceSheet } = mapping ?? {};
  const named = entries.find(({ table, sheet }) =>
    sourceTable ? alike(table, sourceTable) : alike(sheet, sourceSheet),
  );
  return asMappingReads(entries, named, mapping);
}

/** The entry for all of the sheet that a table is on. */
export function wholeSheetOf(
  entries: readonly SourceEntry[],
  entry: SourceEntry | undefined,
): SourceEntry | undefined {
  return entries.find(
    ({ holder, sheet, wholeSheet }) =>
      wholeSheet && holder === entry?.holder && sheet === entry.sheet,
  );
}

function asMappingReads(
  entries: readonly SourceEntry[],
  entry: SourceEntry | undefined,
  mapping: Mapping | undefined,
): SourceEntry | undefined {
  return (mapping?.wholeSheet && wholeSheetOf(entries, entry)) || entry;
}

/** The rows that a mapping names, or else those that a load would read in the first of the files. */
export async function entryFor(
  entries: readonly SourceEntry[],
  mapping: Mapping | undefined,
): Promise<SourceEntry | undefined> {
  const named = namedEntry(entries, mapping);
  if (named) return named;
  const holder = entries[0]?.holder;
  const visible = entries.filter((entry) => entry.holder === holder && !entry.isHidden);
  const request = { expectedHeaders: mapping && headersRead(mapping) };
  // Whatever is wrong with the file is said once its rows are read.
  const place = await holder?.document?.file.locate?.(request).catch(() => undefined);
  // Under a mapping, a lone header row is an empty export, and no reason to read another sheet.
  const hasRows = ({ height = Infinity }: SourceEntry): boolean => height > (mapping ? 0 : 1);
  const usual =
    visible.find(({ table, sheet }) => table === place?.table && sheet === place?.sheet) ??
    visible.find(hasRows) ??
    visible[0] ??
    entries[0];
  return asMappingReads(entries, usual, mapping);
}
