import { html, nothing } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { queryFor } from '../../engine/powerquery/export-mapping.ts';
import type { Template } from '../../engine/powerquery/template.ts';
import { count, quote } from '../../engine/wording.ts';
import { SessionElement, type Content } from '../controls/element.ts';
import { warningList } from '../controls/messages.ts';
import { icon } from '../look/icons.ts';
import { mappingAsTemplate } from './query-files.ts';

/** Saves the mapping that Import holds as a template, and says what a template cannot hold. */
@customElement('dv-export-card')
export class ExportCard extends SessionElement {
  /** Open queries, to which the mapping is added. Unless it reads one of them, nothing is shown. */
  @property({ attribute: false }) accessor template: Template | undefined;

  @state() private accessor notes: readonly string[] = [];

  override render(): Content {
    const { session, template } = this;
    const mapping = session.draft.toSave;
    const query = template && mapping && queryFor(template, mapping);
    if (template && query === undefined) return nothing;
    const onto = query === undefined ? '' : ` on the query ${quote(query)}`;
    return html`<section class="card" aria-labelledby="title">
      <h2 id="title">From a mapping to a dataflow</h2>
      <p class="muted">
        ${
          mapping?.columns.length
            ? `Import maps ${count(mapping.columns.length, 'column')} into ${mapping.targetEntitySet}. A template (.pqt) takes that mapping to a Dataverse dataflow${onto}.`
            : 'Once you have mapped a file in Import, a template (.pqt) can take that mapping to a Dataverse dataflow.'
        }
      </p>
      <div class="row">
        <button
          ?disabled=${!mapping?.columns.length || session.action.pending}
          @click=${() => session.attend(() => this.#export())}
        >
          ${icon('save')} Export the mapping
        </button>
      </div>
      ${warningList(this.notes)}
    </section>`;
  }

  async #export(): Promise<string | void> {
    const { file, notes } = await mappingAsTemplate(this.session, this.template);
    this.notes = notes;
    return this.session.host.saveFile(file);
  }
}

declare global {
  interface HTMLElementTagNameMap {
    'dv-export-card': ExportCard;
  }
}
