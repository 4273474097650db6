// What the screen shows only for rows of the workbook that the host has open.
import { html, nothing } from 'lit';
import { findHeader } from '../../engine/source/headers.ts';
import { findOriginalColumn } from '../../engine/source/own-export.ts';
import type { Content } from '../controls/element.ts';
import type { WindowSession } from '../state/session.ts';
import type { SourceDocument } from '../state/source/documents.ts';
import type { Place } from '../workbook.ts';

/** Takes the user to a cell, or without a header to the start of its row. */
export type Locate = (rowNumber: number, header?: string) => void;

export function readAgainButton({ sources }: WindowSession): Content {
  return sources.areLive
    ? html`<button @click=${() => sources.readAgain()}>Read again</button>`
    : nothing;
}

export function locator(
  session: WindowSession,
  document: SourceDocument | undefined,
  headers: readonly string[] = [],
): Locate | undefined {
  const { sources, host } = session;
  const { workbook } = host;
  if (!workbook || !document?.place) return undefined;
  // An export's table is read as its sheet.
  const place: Place = findOriginalColumn(headers)
    ? { sheet: document.place.sheet }
    : document.place;
  const positionOf = async (header: string): Promise<number> => {
    const match = findHeader(headers, header);
    if (match.kind !== 'found') return 0;
    if (place.table !== undefined) return match.index;
    // A sheet's long runs of empty columns are not among the headers.
    const inspected = sources.document === document ? sources.inspection : undefined;
    const { columnNumbers } = inspected ?? (await document.file.open({ expectedHeaders: headers }));
    return (columnNumbers?.[match.index] ?? match.index + 1) - 1;
  };
  return (rowNumber, header = '') =>
    void session.attend(async () =>
      workbook.selectCell(place, rowNumber, await positionOf(header)),
    );
}
