import { html, nothing } from 'lit';
import { customElement } from 'lit/decorators.js';
import type { Content } from '../controls/element.ts';
import { failure } from '../controls/messages.ts';
import '../controls/picker.ts';
import type { PickEvent } from '../controls/picker.ts';
import { StepElement } from '../controls/step-element.ts';
import '../target/environment-card.ts';
import { hostActions } from './host-actions.ts';
import { RecordChoice } from './record-choice.ts';

/** Gets a table's records into a file that can be edited and loaded back. */
@customElement('dv-export-tab')
export class ExportTab extends StepElement {
  protected override willUpdate(): void {
    this.session.part(RecordChoice).follow();
  }

  override render(): Content {
    const { session } = this;
    const choice = session.part(RecordChoice);
    const tables = session.target.tables.value ?? [];
    return this.frame(
      { title: 'Export records', next: html`<div class="row">${hostActions(session)}</div>` },
      html`<dv-environment-card .session=${session}></dv-environment-card>
        <dv-picker
          label="Table to export"
          .chosen=${choice.table.value?.displayName ?? ''}
          .options=${tables.map((one) => ({ value: one.entitySet, label: one.displayName, detail: one.logicalName }))}
          @dv-pick=${({ detail }: PickEvent) => choice.chooseTable(detail.value)}
        ></dv-picker>
        ${choice.table.error ? failure(choice.table.error) : nothing}`,
    );
  }
}

declare global {
  interface HTMLElementTagNameMap {
    'dv-export-tab': ExportTab;
  }
}
