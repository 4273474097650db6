// What "Export to Excel" in Dynamics 365 says about its own workbook. Microsoft does not document it.
import { findHeader, headerKey } from '../headers.ts';
import type { ExportNote } from '../source.ts';

/** Very hidden. Its A1 is `<table>:<signature>:<logical name>=<percent-encoded header>&...`. */
export const EXPORT_SHEET = 'hiddenSheet';
export const CHECKSUM = 'checksumLogicalName';
export const MODIFIED_ON = 'modifiedon';

/** The id, the checksum and Modified On. */
const HIDDEN_COLUMNS = 3;

/** `undefined` for any other text, since anyone can call a sheet by that name. */
export function parseExportNote(text: string): ExportNote | undefined {
  const [, table, list] = /^(\w+):[^:]*:(.+)$/s.exec(text) ?? [];
  if (table === undefined || list === undefined) return undefined;
  const columns = list.split('&').flatMap((pair) => {
    const [, name, header] = /^([^=]+)=(.+)$/s.exec(pair) ?? [];
    return name && header ? { name, header: decoded(header) } : [];
  });
  return columns.some(({ name }) => name === CHECKSUM) ? { table, columns } : undefined;
}

function decoded(header: string): string {
  try {
    return decodeURIComponent(header);
  } catch {
    return header;
  }
}

/** Whether these are the exported rows, and not a sheet that the user has added beside them. */
export function describes({ columns }: ExportNote, headers: readonly string[]): boolean {
  return columns
    .slice(0, HIDDEN_COLUMNS)
    .some(({ header }) => findHeader(headers, header).kind !== 'missing');
}

/** For each header, the logical names that it may stand for: none if the user added it. */
export function namesOfHeaders({ columns }: ExportNote, headers: readonly string[]): string[][] {
  // Two exported headers can differ by a space alone, so one that is still there is spoken for.
  const respelled = columns.filter(({ header }) => !headers.includes(header));
  return headers.map((header) => {
    const exact = columns.filter((column) => column.header === header);
    const alike = respelled.filter((column) => headerKey(column.header) === headerKey(header));
    return [...new Set((exact.length > 0 ? exact : alike).map(({ name }) => name))];
  });
}

/** Of the file's headers for a column, the one that was exported first. */
export function firstHeader(
  { columns }: ExportNote,
  headers: readonly string[],
  name: string,
): string | undefined {
  const matches = columns.flatMap((column) =>
    column.name === name ? findHeader(headers, column.header) : [],
  );
  return headers[matches.find((match) => match.kind === 'found')?.index ?? -1];
}

/** A view can show Modified On too, but that copy is the user's to edit. */
export function hiddenHeader(
  note: ExportNote,
  headers: readonly string[],
  name: string,
): string | undefined {
  return firstHeader({ ...note, columns: note.columns.slice(0, HIDDEN_COLUMNS) }, headers, name);
}
