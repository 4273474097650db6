import { css, html } from 'lit';
import { customElement } from 'lit/decorators.js';
import { SessionElement, type Content } from '../controls/element.ts';
import type { WindowSession } from '../state/session.ts';
import './run-list.ts';
import './undo-view.ts';
import { Undo, type RunToUndo } from './undo.ts';

/** The list of past runs, or the undo of one. */
@customElement('dv-history-tab')
export class HistoryTab extends SessionElement {
  static override styles = css`
    :host {
      display: flex;
      flex: 1;
      flex-direction: column;
    }
  `;

  override render(): Content {
    const { session } = this;
    return session.part(Undo).run
      ? html`<dv-undo-view .session=${session}></dv-undo-view>`
      : html`<dv-run-list .session=${session}></dv-run-list>`;
  }
}

export function openUndo(session: WindowSession, run: RunToUndo): Promise<void> {
  return session.part(Undo).preview(run);
}

declare global {
  interface HTMLElementTagNameMap {
    'dv-history-tab': HistoryTab;
  }
}
