import { css, html } from 'lit';
import { customElement } from 'lit/decorators.js';
import type { Progress } from '../../engine/report/progress.ts';
import { count } from '../../engine/wording.ts';
import type { Content } from '../controls/element.ts';
import { message, warningList } from '../controls/messages.ts';
import '../controls/progress.ts';
import { StepElement } from '../controls/step-element.ts';
import type { NamedBlob } from '../host.ts';
import { icon } from '../look/icons.ts';
import { FileMaker } from './file-maker.ts';

function heading(latest: Progress | undefined): string {
  return latest && 'done' in latest
    ? `${count(latest.done, 'record')} read`
    : 'Asking for the first records';
}

/** An export that is under way, and then its files and what to do with them. */
@customElement('dv-made-files-view')
export class MadeFilesView extends StepElement {
  static override styles = [
    StepElement.styles,
    css`
      ol.stack {
        gap: 6px;
        padding-inline-start: 20px;
        list-style: decimal;
      }
      li.row {
        flex-wrap: nowrap;
      }
      li strong {
        flex: 0 1 320px;
        overflow-wrap: anywhere;
      }
      li button {
        flex: none;
      }
    `,
  ];

  override render(): Content {
    const { session } = this;
    const maker = session.part(FileMaker);
    const made = maker.attempt.value;
    const lead = `From ${maker.from}`;
    if (!made) {
      return this.frame(
        {
          ...{ title: maker.work?.title ?? '', lead },
          next: html`<button @click=${() => maker.cancel()}>Cancel</button>`,
        },
        html`<div class="card">
          <dv-progress .tracker=${maker.tracker} .heading=${heading}></dv-progress>
          <p class="muted">
            Dataverse is only read. You can use dvload's other pages meanwhile. Nothing is saved
            until the export is whole.
          </p>
        </div>`,
      );
    }
    const { files, summary, next, warnings } = made;
    const saveAll = html`<button
      class="primary"
      ?disabled=${session.action.pending}
      @click=${() => maker.save(files)}
    >
      ${icon('save')} Save all ${count(files.length, 'file')}
    </button>`;
    return this.frame(
      {
        title: files.length === 1 ? 'The file is ready' : 'The files are ready',
        lead,
        back: () => maker.close(),
        next: maker.savesAtOnce ? this.nextButton('source', 'Go to Import') : saveAll,
      },
      html`${message('success', summary)} ${warningList(warnings)}
        <ul class="card" aria-label="Files">
          ${files.map((file) => this.#file(file, maker))}
        </ul>
        <section class="card" aria-labelledby="next">
          <h2 id="next">What to do next</h2>
          <ol class="stack">
            ${next.map((step) => html`<li>${step}</li>`)}
          </ol>
        </section>`,
    );
  }

  #file(file: NamedBlob, maker: FileMaker): Content {
    const label = maker.savesAtOnce ? 'Save again' : 'Save';
    return html`<li class="row">
      ${icon('file')}
      <strong>${file.name}</strong>
      <button
        aria-label="${label}: ${file.name}"
        ?disabled=${this.session.action.pending}
        @click=${() => maker.save([file])}
      >
        ${label}
      </button>
    </li>`;
  }
}

declare global {
  interface HTMLElementTagNameMap {
    'dv-made-files-view': MadeFilesView;
  }
}
