import { html, nothing } from 'lit';
import { customElement } from 'lit/decorators.js';
import { isLoadBack } from '../../engine/mapping/mapping.ts';
import { count, quote } from '../../engine/wording.ts';
import type { Content } from '../controls/element.ts';
import { selectField, textField } from '../controls/fields.ts';
import { message } from '../controls/messages.ts';
import { icon } from '../look/icons.ts';
import { ExportPage } from './export-page.ts';
import { FileMaker } from './file-maker.ts';
import { MappingChoice, type MappedFile } from './mapping-choice.ts';
import { mappingFiles } from './mapping-files.ts';
import { RecordChoice } from './record-choice.ts';

/** Exports the files that a mapping or a plan would load. */
@customElement('dv-mapping-export-view')
export class MappingExportView extends ExportPage {
  get #choice(): MappingChoice {
    return this.session.part(MappingChoice);
  }

  override render(): Content {
    const { session, lead } = this;
    const choice = this.#choice;
    const { files, unfinished, chosen } = choice;
    const loadBack = files.find(({ mapping }) => isLoadBack(mapping));
    const impersonates = files.some(({ mapping }) => mapping.impersonateUserId);
    const lacking = impersonates ? session.host.lacks.impersonation : undefined;
    const hint = session.target.obstacle ?? unfinished ?? lacking;
    const start = (): Promise<void> =>
      session.part(FileMaker).start({
        title: `Exporting by ${chosen === 'plan' ? choice.plan.plan.name : chosen?.name}`,
        make: mappingFiles(files),
      });
    const total = new Set(files.map(({ file }) => file)).size;
    return this.frame(
      {
        ...{ title: 'Export by a mapping or a plan', lead, hint },
        tools: this.environmentButton(),
        back: () => this.showMappings(false),
        next: html`<button class="primary" ?disabled=${!!hint || !!loadBack} @click=${start}>
          Export ${total > 1 ? count(total, 'file') : 'the file'}
        </button>`,
      },
      html`${this.lastExport()} ${this.environmentCard()}
        <div class="card">
          <p>
            This writes the files that a mapping or a plan would load: with its headers, with
            lookups by their keys, and with rows in the order of their key.
          </p>
          ${this.#sources()}
        </div>
        ${loadBack ? this.#loadBack(loadBack) : nothing} ${chosen ? this.#chosen() : nothing}`,
    );
  }

  #sources(): Content {
    const { session } = this;
    const choice = this.#choice;
    const { toSave, fileName } = session.draft;
    const imported = toSave?.columns.length && !isLoadBack(toSave) ? toSave : undefined;
    const useImported = (): void =>
      imported && choice.useMapping(fileName ?? `${imported.targetEntitySet}.dvmap.json`, imported);
    const open = async (): Promise<void> =>
      choice.open(await session.host.pickFiles(['json'], true));
    return html`<div class="row">
      <button @click=${() => session.attend(open)}>
        ${icon('upload')} Open a mapping or a plan
      </button>
      <button ?hidden=${!imported} @click=${useImported}>Use the mapping of Import</button>
      <button
        ?hidden=${choice.plan.plan.steps.length === 0 || choice.chosen === 'plan'}
        @click=${() => choice.choose('plan')}
      >
        Use the plan of Run plan
      </button>
    </div>`;
  }

  #loadBack({ mapping }: MappedFile): Content {
    const exportTable = (): void => {
      void this.session.part(RecordChoice).chooseTable(mapping.targetEntitySet);
      this.showMappings(false);
    };
    return message(
      'error',
      `The mapping ${quote(mapping.name)} loads an edited export back. For a new such file, export its table.`,
      html`<button @click=${exportTable}>Export its table</button>`,
    );
  }

  #chosen(): Content {
    const choice = this.#choice;
    const { chosen, files, unfinished } = choice;
    const line = ({ file, mapping }: MappedFile): Content =>
      html`<li>
        <strong>${file}</strong>
        <span class="muted"
          >${mapping.targetEntitySet}, ${count(mapping.columns.length, 'column')}</span
        >
      </li>`;
    const toPlan = html`<button @click=${() => this.session.openTab('plan')}>
      Go to Run plan
    </button>`;
    return html`<section class="card" aria-labelledby="title">
      <h2 id="title">${chosen === 'plan' ? choice.plan.plan.name : chosen?.name}</h2>
      ${unfinished ? message('warning', unfinished, toPlan) : nothing}
      <ul class="field">
        ${files.map(line)}
      </ul>
      ${this.#settings()}
    </section>`;
  }

  #settings(): Content {
    const choice = this.#choice;
    const { chosen } = choice;
    if (typeof chosen !== 'object') return nothing;
    return html`<div class="fields">
      ${selectField({
        label: 'File',
        value: chosen.extension,
        choices: [
          ['xlsx', 'Workbook'],
          ['csv', 'CSV file'],
        ],
        onChange: (extension = 'xlsx') => choice.choose({ ...chosen, extension }),
      })}
      ${textField({
        label: 'Only records where',
        hint: 'An OData filter.',
        placeholder: 'Any record',
        value: chosen.filter,
        onChange: (filter) => choice.choose({ ...chosen, filter }),
      })}
    </div>`;
  }
}

declare global {
  interface HTMLElementTagNameMap {
    'dv-mapping-export-view': MappingExportView;
  }
}
