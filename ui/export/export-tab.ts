import { css, html } from 'lit';
import { customElement } from 'lit/decorators.js';
import { SessionElement, type Content } from '../controls/element.ts';
import type { NamedBlob } from '../host.ts';
import type { WindowSession } from '../state/session.ts';
import { FileMaker } from './file-maker.ts';
import './made-files-view.ts';
import { MappingChoice } from './mapping-choice.ts';
import './mapping-export-view.ts';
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
    if (pending || value)
      return html`<dv-made-files-view .session=${session}></dv-made-files-view>`;
    return session.part(MappingChoice).isInView
      ? html`<dv-mapping-export-view .session=${session}></dv-mapping-export-view>`
      : html`<dv-table-export-view .session=${session}></dv-table-export-view>`;
  }
}

export async function openFiles(
  session: WindowSession,
  files: readonly NamedBlob[],
): Promise<void> {
  const { attempt } = session.part(FileMaker);
  if (attempt.pending)
    throw new Error('Wait for this export, or cancel it. Then drop the files again.');
  attempt.reset();
  await session.part(MappingChoice).open(files);
}

declare global {
  interface HTMLElementTagNameMap {
    'dv-export-tab': ExportTab;
  }
}
