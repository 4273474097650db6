// What the screen shows only for rows of the workbook that the host has open.
import { html, nothing } from 'lit';
import { findHeader } from '../../engine/source/headers.ts';
import type { Content } from '../controls/element.ts';
import type { WindowSession } from '../state/session.ts';
import type { SourceDocument } from '../state/source/documents.ts';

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
  const [{ workbook }, place] = [session.host, document?.place];
  if (!workbook || !place) return undefined;
  return (rowNumber, header = '') => {
    const match = findHeader(headers, header);
    void session.attend(() =>
      workbook.selectCell(place, rowNumber, match.kind === 'found' ? match.index : 0),
    );
  };
}
