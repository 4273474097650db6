import { html, nothing } from 'lit';
import { customElement } from 'lit/decorators.js';
import { SECURED } from '../../engine/export/export-cell.ts';
import { describeCount } from '../../engine/export/records/count.ts';
import { Refusal } from '../../engine/refusal.ts';
import type { Cell } from '../../engine/source/cell.ts';
import { cellText } from '../../engine/values/cell-text.ts';
import { count } from '../../engine/wording.ts';
import { SessionElement, type Content } from '../controls/element.ts';
import '../controls/grid.ts';
import type { GridCell } from '../controls/grid.ts';
import { failure, message, waiting, warningList } from '../controls/messages.ts';
import { typeName } from '../map/column-options.ts';
import { RecordChoice, type Preview } from './record-choice.ts';

const LONGEST_SHOWN = 300;

/** The choices that a refusal can be about, each with the button that takes it back. */
const WAYS_OUT = [
  { field: 'odata', about: /\bfilter\b/, label: 'Remove the OData filter' },
  { field: 'columns', about: /\bcolumns\b/, label: 'Reset the columns' },
  { field: 'view', about: /\bview\b/, label: 'Use no view' },
] as const;

function gridCell(cell: Cell): GridCell {
  const text = cellText(cell).slice(0, LONGEST_SHOWN);
  return {
    text: cell instanceof Date ? text.replace('T', ' ') : text,
    tone: cell === SECURED ? 'muted' : undefined,
  };
}

/** How many records an export would have, and the first of them. */
@customElement('dv-record-preview')
export class RecordPreview extends SessionElement {
  override render(): Content {
    const choice = this.session.part(RecordChoice);
    const { value: preview, error } = choice.preview;
    const { unfinished } = choice;
    return html`<section class="card" aria-labelledby="title">
      <div class="row">
        <h2 id="title" class="grow">
          ${choice.kind === 'template' ? 'Its columns' : 'First rows'}
        </h2>
        ${this.#size(choice)}
      </div>
      ${unfinished ? html`<p class="muted">${unfinished}.</p>` : nothing}
      ${error ? this.#failure(choice, error) : nothing} ${preview ? this.#rows(preview) : nothing}
    </section>`;
  }

  #size({ preview, count: counted }: RecordChoice): Content {
    if (preview.pending) return waiting('Reading…');
    if (counted.pending) return waiting('Counting…');
    if (!preview.value) return nothing;
    const records = counted.error ? 'Not counted' : counted.value && describeCount(counted.value);
    const columns = count(preview.value.selection.columns.length, 'column');
    return html`<p class="muted" role="status">${records ? `${records}, ${columns}` : columns}</p>`;
  }

  #failure(choice: RecordChoice, error: unknown): Content {
    if (!(error instanceof Refusal)) return failure(error, () => this.session.target.refresh());
    const ways = WAYS_OUT.filter(
      ({ field, about }) => choice.chosen[field] && about.test(error.message),
    ).map(
      ({ field, label }) =>
        html`<button @click=${() => choice.edit({ [field]: undefined })}>${label}</button>`,
    );
    return message('error', error.message, html`${ways}`);
  }

  #rows({ selection: { columns, warnings, isTemplate }, rows }: Preview): Content {
    if (isTemplate) {
      const tags = columns.map(({ displayName }) => html`<li>${displayName}</li>`);
      return html`${warningList(warnings)}
        <ul class="tags row">
          ${tags}
        </ul>`;
    }
    const described = columns.map((it) => ({
      label: it.displayName,
      detail: typeName(it),
      width: 160,
    }));
    const grid = html`<dv-grid
      label="First rows"
      mostInView="10"
      .columns=${[{ label: 'Row', width: 56 }, ...described]}
      .rows=${rows}
      .cellsOf=${(at: number) => [{ text: String(at + 2) }, ...(rows[at] ?? []).map(gridCell)]}
    ></dv-grid>`;
    const none = 'There are no such records. The file would have only its headers.';
    return html`${warningList(warnings)} ${rows.length > 0 ? grid : message('info', none)}`;
  }
}

declare global {
  interface HTMLElementTagNameMap {
    'dv-record-preview': RecordPreview;
  }
}
