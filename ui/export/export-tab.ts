import { css, html } from 'lit';
import { customElement } from 'lit/decorators.js';
import { SessionElement, type Content } from '../controls/element.ts';
import { FileMaker } from './file-maker.ts';
import './made-files-view.ts';
import './table-export-view.ts';

/** Gets records into files: the choice of them, or the export that has been started. */
@customElement('dv-export-tab')
export class ExportTab extends SessionElement {
  static override styles = css`
    :host {
      display: flex;
      flex: 1;
      flex-direction: column;
    }
  `;

  override render(): Content {
    const { session } = this;
    const { pending, value } = session.part(FileMaker).attempt;
    return pending || value
      ? html`<dv-made-files-view .session=${session}></dv-made-files-view>`
      : html`<dv-table-export-view .session=${session}></dv-table-export-view>`;
  }
}

declare global {
  interface HTMLElementTagNameMap {
    'dv-export-tab': ExportTab;
  }
}
