import * as z from 'zod';
import { Refusal } from '../refusal.ts';
import { isGuid } from '../values/guid.ts';
import { quote } from '../wording.ts';
import { type FittedRow, keepRows } from './grid.ts';
import { headerKey, headerText } from './headers.ts';
import { type Cell, isBlank } from './cell.ts';
import type { ReadRow, ReadSource } from './read-source.ts';
import type { FailedRowsMark } from './source.ts';

export const FAILED_ROWS_SHEET = 'Failed rows';
/** Very hidden. Its first column holds the mark as JSON, in pieces that fit a cell. */
export const MARK_SHEET = 'dvload mark';
export const ERROR_HEADER = 'dvload error';
export const RECORD_ID_HEADER = 'dvload record id';
/** Ends the reason of a malformed row. It is in plain sight so that it survives any re-saving. */
export const HOLD_NOTICE = `This row's values may be under the wrong headers: correct them, then clear its "${ERROR_HEADER}" cell to let it load.`;

const MARK_VERSION = 2;
const markSchema = z.object({
  version: z.literal([1, MARK_VERSION]),
  conventions: z.record(z.string(), z.unknown()),
  origin: z
    .object({
      run: z.string().optional(),
      environmentUrl: z.url(),
      table: z.string(),
      mode: z.string(),
      mapping: z.record(z.string(), z.unknown()).optional(),
    })
    .optional(),
});

export function serialiseMark({ conventions, origin }: FailedRowsMark): string {
  return JSON.stringify({ version: MARK_VERSION, conventions, origin });
}

/** Nothing when the text was altered, or is of a later version. */
export function parseMark(json: string): FailedRowsMark | undefined {
  try {
    const { conventions, origin } = markSchema.parse(JSON.parse(json));
    return { conventions, ...(origin && { origin }) };
  } catch {
    return undefined;
  }
}

/** Turns dvload's own columns, where a source has them, into its mark and its rows' fields. */
export function withoutOwnColumns(
  source: ReadSource,
  expected: readonly string[] = [],
): ReadSource {
  const keys = source.headers.map(headerKey);
  // dvload adds its columns after the source's, which may have the same names.
  const ownColumn = (header: string): number => {
    const key = headerKey(header);
    const last = keys.lastIndexOf(key);
    const isMapped = expected.some((wanted) => headerKey(wanted) === key);
    return isMapped && keys.indexOf(key) === last ? -1 : last;
  };
  const [errorAt, idAt] = [ownColumn(ERROR_HEADER), ownColumn(RECORD_ID_HEADER)];
  const markAt = source.headers.findIndex((header) => header.startsWith(`${MARK_SHEET} {`));
  if (errorAt < 0 && idAt < 0 && markAt < 0) return source;
  const inHeader = parseMark(source.headers[markAt]?.slice(MARK_SHEET.length) ?? '');
  if (markAt >= 0 && !inHeader) {
    throw new Refusal(
      'SOURCE',
      `${source.name} holds failed rows, but its last header, ${quote(MARK_SHEET)}, was altered or comes from a newer dvload. Update dvload, or delete that column.`,
    );
  }

  const isData = (_: unknown, index: number): boolean => ![errorAt, idAt, markAt].includes(index);
  const textOf = (cell: Cell = null): string => (isBlank(cell) ? '' : headerText(cell, 0).trim());

  const fit = (row: ReadRow): FittedRow => {
    const reason = textOf(row.cells[errorAt]);
    const id = textOf(row.cells[idAt]);
    let malformed = row.malformed ?? (reason.includes(HOLD_NOTICE) ? reason : undefined);
    if (id !== '' && !isGuid(id)) {
      malformed ??= `Its ${quote(RECORD_ID_HEADER)} is ${quote(id)}, which is no record id. Put back the id that dvload wrote there.`;
    }
    return {
      number: row.number,
      cells: row.cells.filter(isData),
      ...(row.hidden && { hidden: true }),
      ...(row.hints?.leftOut && { hints: { leftOut: row.hints.leftOut } }),
      ...(malformed !== undefined && { malformed }),
      ...(isGuid(id) && { recordId: id.toLowerCase() }),
    };
  };

  return {
    ...source,
    headers: source.headers.filter(isData),
    columnNumbers: source.columnNumbers?.filter(isData),
    mark: source.mark ?? inHeader ?? { conventions: {} },
    rows: () => keepRows(source.rows(), fit),
  };
}
