// What the Export tab offers beside its files where a workbook is open.
import { html, nothing } from 'lit';
import type { Content } from '../controls/element.ts';
import { icon } from '../look/icons.ts';
import { SheetEditor } from '../sheet-editor/sheet-editor.ts';
import type { WindowSession } from '../state/session.ts';
import { RecordChoice } from './record-choice.ts';

/** A button for the tab's footer. */
export function hostActions(session: WindowSession, isReady: boolean): Content {
  if (!session.host.workbook) return nothing;
  const editor = session.part(SheetEditor);
  const get = (): void => {
    const { request } = session.part(RecordChoice);
    if (request) void editor.get(request);
    // Its progress shows at the top.
    scrollTo(0, 0);
  };
  return html`<button class="primary" ?disabled=${!isReady || editor.outcome.pending} @click=${get}>
    ${icon('table')} Get into a sheet
  </button>`;
}
