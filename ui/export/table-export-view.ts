import { css, html, nothing } from 'lit';
import { customElement } from 'lit/decorators.js';
import { describeCount } from '../../engine/export/records/count.ts';
import type { View } from '../../engine/export/views.ts';
import { explainFault } from '../../engine/dataverse/explain-fault.ts';
import { count } from '../../engine/wording.ts';
import type { Content } from '../controls/element.ts';
import { choiceCard, selectField } from '../controls/fields.ts';
import { failure, message, waiting } from '../controls/messages.ts';
import '../controls/picker.ts';
import type { PickEvent } from '../controls/picker.ts';
import { zoneChoices } from '../controls/regional-fields.ts';
import './column-chooser.ts';
import { ExportPage } from './export-page.ts';
import { FileMaker } from './file-maker.ts';
import './filter-editor.ts';
import { hostActions } from './host-actions.ts';
import { RecordChoice, type FileKind } from './record-choice.ts';
import './record-preview.ts';
import { tableFiles } from './table-files.ts';

const KINDS: Readonly<Record<FileKind, readonly [string, string]>> = {
  xlsx: ['Workbook', 'To edit in Excel and load back.'],
  csv: ['CSV file', 'Also for more rows than a sheet holds. Its mapping is saved beside it.'],
  template: ['Blank template', 'For someone to fill with new records.'],
};

const ZONES = zoneChoices().map(([value, label]) => ({ value, label }));

/** Chooses a table's records and columns, shows the first of them, and starts their export. */
@customElement('dv-table-export-view')
export class TableExportView extends ExportPage {
  static override styles = [
    ExportPage.styles,
    css`
      @media (min-width: 860px) {
        .sides {
          grid-template-columns: 420px minmax(0, 1fr);
          align-items: start;
        }
        dv-record-preview {
          position: sticky;
          top: 64px;
          grid-area: 1 / 2 / span 2;
        }
      }
      .sides {
        grid-template-rows: auto 1fr;
        gap: 16px;
      }
    `,
  ];

  protected override willUpdate(): void {
    super.willUpdate();
    this.#choice.follow();
  }

  get #choice(): RecordChoice {
    return this.session.part(RecordChoice);
  }

  override render(): Content {
    const { session, lead } = this;
    const { obstacle, environment } = session.target;
    const { opened, preview, count: counted, kind, unfinished } = this.#choice;
    const isReady = !obstacle && preview.state === 'done';
    const records = counted.value?.is === 'at-least' ? undefined : counted.value;
    const label = `Export ${records && isReady ? describeCount(records) : 'the records'}`;
    const refused = preview.error ? 'The records could not be read' : undefined;
    return this.frame(
      {
        ...{ title: 'Export records', lead },
        tools: html`<div class="row">
          ${this.environmentButton()}
          <button @click=${() => this.showMappings(true)}>Export by a mapping or a plan</button>
        </div>`,
        hint: obstacle ?? (opened.pending ? undefined : (unfinished ?? refused)),
        next: html`<div class="row">
          <button
            class=${session.host.workbook ? '' : 'primary'}
            ?disabled=${!isReady}
            @click=${() => this.#export(kind)}
          >
            ${kind === 'template' ? 'Make the template' : label}
          </button>
          ${hostActions(session, isReady)}
        </div>`,
      },
      html`${this.lastExport((reason) => this.#wayOut(reason))} ${this.environmentCard()}
        <div class="stack sides" ?hidden=${!environment || !!obstacle}>
          <section class="card" aria-labelledby="records">
            <h2 id="records">Records</h2>
            ${this.#table()} ${this.#details()}
          </section>
          <dv-record-preview .session=${session} ?hidden=${!opened.value}></dv-record-preview>
          ${opened.value ? this.#file() : nothing}
        </div>`,
    );
  }

  #table(): Content {
    const { target } = this.session;
    const choice = this.#choice;
    const { value: tables, error } = target.tables;
    if (error) return failure(error, () => target.refresh());
    if (!tables) return waiting('Listing the tables…');
    return html`<dv-picker
      label="Table to export"
      placeholder="Type to search ${count(tables.length, 'table')}"
      .chosen=${tables.find(({ entitySet }) => entitySet === choice.entitySet)?.displayName ?? ''}
      .options=${tables.map((one) => ({ value: one.entitySet, label: one.displayName, detail: one.logicalName }))}
      @dv-pick=${({ detail }: PickEvent) => choice.chooseTable(detail.value)}
    ></dv-picker>`;
  }

  #details(): Content {
    const { session } = this;
    const choice = this.#choice;
    const { value: opened, pending, error } = choice.opened;
    const retry = (): Promise<void> => session.target.refresh();
    if (!opened) return pending ? waiting('Reading its columns and views…') : failure(error, retry);
    const { views, viewsError } = opened;
    const labelOf = ({ name, kind }: View): string =>
      kind === 'personal' ? `${name} (personal)` : name;
    const view = selectField({
      label: 'View',
      value: choice.view?.id ?? choice.chosen.view?.name,
      choices: [
        ['', choice.kind === 'template' ? 'No view' : 'No view: all records'],
        ...views.map((it) => [it.id, labelOf(it)] as const),
      ],
      onChange: (id) => choice.edit({ view: views.find((it) => it.id === id) }),
    });
    const unlisted = `The views could not be listed. ${explainFault(viewsError)}`;
    return html`${view}
      ${viewsError ? message('warning', unlisted, html`<button @click=${retry}>Try again</button>`) : nothing}
      <dv-column-chooser .session=${session}></dv-column-chooser>
      <dv-filter-editor
        .session=${session}
        ?hidden=${choice.kind === 'template'}
      ></dv-filter-editor>`;
  }

  #file(): Content {
    const choice = this.#choice;
    const cards = (Object.keys(KINDS) as FileKind[]).map((kind) =>
      choiceCard({
        group: 'kind',
        title: KINDS[kind][0],
        detail: KINDS[kind][1],
        checked: kind === choice.kind,
        onChoose: () => choice.chooseKind(kind),
      }),
    );
    return html`<section class="card" aria-labelledby="file">
      <h2 id="file">File</h2>
      <div class="field" role="radiogroup" aria-labelledby="file">${cards}</div>
      <div class="field">
        <dv-picker
          label="Time zone"
          .chosen=${choice.timeZone.replaceAll('_', ' ')}
          .options=${ZONES}
          @dv-pick=${({ detail }: PickEvent) => choice.chooseZone(detail.value)}
        ></dv-picker>
        <span class="muted small">Of the times in the file, and of the days in a filter.</span>
      </div>
    </section>`;
  }

  #wayOut(reason: string): Content {
    const { kind, preview } = this.#choice;
    const asCsv = reason.includes('as CSV');
    return html`<button
      ?disabled=${preview.state !== 'done'}
      @click=${() => this.#export(asCsv ? 'csv' : kind)}
    >
      ${asCsv ? 'Export as CSV' : 'Try again'}
    </button>`;
  }

  #export(kind: FileKind): void {
    const { request, opened, count: counted } = this.#choice;
    if (!request) return;
    void this.session.part(FileMaker).start({
      title: `Exporting ${opened.value?.table.displayName}`,
      total: counted.value?.is === 'at-least' ? undefined : counted.value?.count,
      make: tableFiles(request, kind),
    });
  }
}

declare global {
  interface HTMLElementTagNameMap {
    'dv-table-export-view': TableExportView;
  }
}
