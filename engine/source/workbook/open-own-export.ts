import { listSome, quote } from '../../wording.ts';
import { sampleRows, type GridRow } from '../grid.ts';
import { countHeld } from '../header-row.ts';
import { findHeader, headerText } from '../headers.ts';
import { asOwnExport, findOriginalColumn, parseNotes, type OwnNotes } from '../own-export.ts';
import type { ReadSource } from '../read-source.ts';
import type { SourceRequest } from '../source.ts';
import { openSheet, type SampledSheet } from './open-sheet.ts';
import { sheetRows } from './sheet-rows.ts';
import type { Sheet, Table, Workbook } from './workbook-structure.ts';

/**
 * Opens the rows that have been found, if dvload exported them. They are read as a sheet: only Excel
 * stretches a table over the rows that are typed below it.
 */
export async function openOwnExport(
  workbook: Workbook,
  found: Table | SampledSheet,
  request: SourceRequest,
  noteSheet: Sheet | undefined,
): Promise<ReadSource | undefined> {
  const { sheet } = found;
  const isTable = 'area' in found;
  // Any other table is spared a second look at its sheet.
  if (isTable && !noteSheet && !findOriginalColumn(found.columnNames)) return undefined;
  const sample = isTable ? await sampleRows(sheetRows(workbook, sheet)) : found.sample;
  const notes = noteSheet && (await readNotes(workbook, noteSheet));
  const header = sample.find((row) => findOriginalColumn(headersIn(row)));
  const isLost = !header && notes && (await exportedSheets(workbook, {})).length === 0;
  const lost = isLost ? lostColumns(sample, notes) : undefined;
  const headerRow = header?.number ?? lost?.headerRow;
  if (headerRow === undefined || (isTable && found.area.top > headerRow)) return undefined;

  const read = await openSheet(workbook, { sheet, sample }, { ...request, headerRow });
  const source = { ...read, layout: { ...read.layout, ...(isTable && { table: found.name }) } };
  if (!lost) return asOwnExport(source, notes);
  return { ...source, ownExport: { ...notes?.[lost.tag], tag: lost.tag, isTemplate: false } };
}

/** Of the visible sheets that dvload exported, the first that has most of the expected headers. */
export async function exportedSheet(
  workbook: Workbook,
  request: SourceRequest,
): Promise<Sheet | undefined> {
  const all = await exportedSheets(workbook, request);
  const [best] = all.toSorted((a, b) => b.held - a.held);
  // One may be a backup, whose old values would hide the edits or take them back.
  const copies = all.filter(({ tag }) => tag === best?.tag).map(({ sheet }) => quote(sheet.name));
  if (copies.length < 2) return best?.sheet;
  throw workbook.parts.file.refusal(
    `has the same export on the sheets ${listSome(copies)}, and nothing tells which has the edits. Hide or delete all but the one to load.`,
  );
}

async function exportedSheets(
  workbook: Workbook,
  { expectedHeaders }: SourceRequest,
): Promise<{ sheet: Sheet; tag: string; held: number }[]> {
  const found = [];
  for (const sheet of workbook.sheets.filter(({ hidden }) => !hidden)) {
    const sample = await sampleRows(sheetRows(workbook, sheet));
    const columns = sample.map((row) => findOriginalColumn(headersIn(row)));
    const index = columns.findIndex(Boolean);
    const tag = columns[index]?.tag;
    if (tag) found.push({ sheet, tag, held: countHeld(sample, index, expectedHeaders) });
  }
  return found;
}

function headersIn({ cells }: GridRow): string[] {
  return cells.map((cell, at) => headerText(cell, at + 1));
}

/** An export whose hidden columns have been deleted must not pass for an ordinary file. */
function lostColumns(
  [first]: readonly GridRow[],
  notes: OwnNotes,
): { tag: string; headerRow: number } | undefined {
  const headers = first ? headersIn(first) : [];
  const [tag] =
    Object.entries(notes).find(([, { mapping }]) => {
      const exported = Object.values(mapping.exportedColumns ?? {}).map(String);
      const kept = exported.filter((header) => findHeader(headers, header).kind !== 'missing');
      return kept.length * 2 > Math.max(exported.length, headers.length - 1);
    }) ?? [];
  return first && tag !== undefined ? { tag, headerRow: first.number } : undefined;
}

async function readNotes(workbook: Workbook, sheet: Sheet): Promise<OwnNotes | undefined> {
  const rows: string[] = [];
  for await (const block of sheetRows(workbook, sheet)) {
    for (const { cells } of block) rows.push(typeof cells[0] === 'string' ? cells[0] : '');
  }
  return parseNotes(rows);
}
