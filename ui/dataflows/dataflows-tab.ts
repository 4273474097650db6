import { css, html, nothing } from 'lit';
import { customElement } from 'lit/decorators.js';
import { portabilityNotes } from '../../engine/powerquery/export-mapping.ts';
import { mappedQueries } from '../../engine/powerquery/import-queries.ts';
import type { Template } from '../../engine/powerquery/template.ts';
import { count } from '../../engine/wording.ts';
import type { Content } from '../controls/element.ts';
import { failure, message, waiting, warningList } from '../controls/messages.ts';
import { saveButton } from '../controls/save-button.ts';
import { StepElement } from '../controls/step-element.ts';
import type { NamedBlob } from '../host.ts';
import { icon } from '../look/icons.ts';
import type { WindowSession } from '../state/session.ts';
import { dataflowList, obstacleNotice } from './dataflow-list.ts';
import './export-card.ts';
import { mappingCard, rowsCard } from './query-card.ts';
import { mFile, queryWorkbookFile, templateFile } from './query-files.ts';
import { QUERY_EXTENSIONS, QueryLibrary, type OpenQueries } from './query-library.ts';

/** Turns dataflows, templates, workbooks with queries and mappings into one another. */
@customElement('dv-dataflows-tab')
export class DataflowsTab extends StepElement {
  static override styles = [
    StepElement.styles,
    css`
      .sides {
        display: flex;
        flex-wrap: wrap;
        gap: 16px;
        align-items: start;
      }
      .sides > * {
        flex: 1 1 300px;
        min-width: 0;
      }
      .sides > :first-child {
        flex: 2 1 480px;
      }
      li.row {
        padding-block: 10px;
        border-top: 1px solid var(--colorNeutralStroke2);
      }
      li.row:last-child {
        padding-bottom: 0;
      }
      .pairs {
        display: grid;
        gap: 4px;
      }
      pre {
        max-height: 360px;
        margin: 0;
        padding: 8px;
        overflow: auto;
        border-radius: 4px;
        background: var(--colorNeutralBackground3);
        font: 12px/18px var(--fontFamilyMonospace);
      }
    `,
  ];

  #inView: OpenQueries | undefined;

  protected override willUpdate(): void {
    this.session.part(QueryLibrary).follow();
  }

  /** Opening or closing queries takes away the button that had the focus. */
  protected override updated(): void {
    const opened = this.session.part(QueryLibrary).opened.value;
    if (opened !== this.#inView) this.startAtTop();
    this.#inView = opened;
  }

  override render(): Content {
    const opened = this.session.part(QueryLibrary).opened.value;
    return opened ? this.#queries(opened) : this.#start();
  }

  #start(): Content {
    const { session } = this;
    const library = session.part(QueryLibrary);
    const pick = async (): Promise<void> => {
      const [file] = await session.host.pickFiles(QUERY_EXTENSIONS, false);
      if (file) await library.openFile(file);
    };
    return this.frame(
      {
        title: 'Dataflows',
        lead: 'Bring the queries and field mappings of a dataflow to dvload, or take a mapping to one.',
        hint: library.opened.pending ? 'Reading the queries…' : undefined,
        next: html`<button class="primary" @click=${() => session.attend(pick)}>
          Open a template or workbook
        </button>`,
      },
      html`${failure(library.opened.error)}
        <div class="sides">
          ${dataflowList(session)}
          <dv-export-card .session=${session}></dv-export-card>
        </div>`,
    );
  }

  #queries(opened: OpenQueries): Content {
    const { session } = this;
    const { template, origin, warnings, workbook } = opened;
    const [label, make] = workbook
      ? ['Save as a template', templateFile]
      : ['Save as a workbook', queryWorkbookFile];
    const save = async (): Promise<string | void> => session.host.saveFile(await make(template));
    return this.frame(
      {
        title: template.about.Name,
        lead: origin,
        back: () => session.part(QueryLibrary).close(),
        hint: workbook
          ? undefined
          : 'In Excel, load each query to a table from Data > Queries & Connections.',
        next: html`<button
          class="primary"
          ?disabled=${session.action.pending}
          @click=${() => session.attend(save)}
        >
          ${icon('save')} ${label}
        </button>`,
      },
      html`${warningList([...warnings, ...(workbook ? portabilityNotes(template) : [])])}
        <div class="sides">
          <div class="stack">${workbook ? this.#tables(template) : this.#mappings(template)}</div>
          <div class="stack">
            ${this.#text(opened)}
            <dv-export-card .session=${session} .template=${template}></dv-export-card>
          </div>
        </div>`,
    );
  }

  #tables({ tables = new Map<string, string>() }: Template): Content {
    if (tables.size === 0) return message('info', 'None of these queries fills a table yet.');
    return html`${[...tables].map(([query, table]) => rowsCard(this.session, query, table))}`;
  }

  #mappings(template: Template): Content {
    const { session } = this;
    const library = session.part(QueryLibrary);
    const { obstacle } = session.target;
    const { value: mappings, error } = library.mappings;
    if (mappedQueries(template).length === 0) {
      return message(
        'info',
        'None of these queries is mapped to a Dataverse table. Save them as a workbook, load them in Excel, and Import will suggest the mappings.',
      );
    }
    if (obstacle) {
      return obstacleNotice(session, `Mappings are made from the tables' metadata. ${obstacle}`);
    }
    if (error) return failure(error, () => library.makeMappings());
    if (!mappings) return waiting('Reading the tables that the queries load…');
    return html`${mappings.map((imported) => mappingCard(session, imported))}`;
  }

  #text({ template, workbook }: OpenQueries): Content {
    const { session } = this;
    const copy = async (): Promise<string> => {
      await session.host.copyText(template.m);
      return 'The M text was copied.';
    };
    return html`<section class="card" aria-labelledby="queries">
      <div>
        <h2 id="queries">${count(template.queries.length, 'query', 'queries')}</h2>
        <p class="muted">${template.queries.map(({ name }) => name).join(', ')}</p>
      </div>
      <details>
        <summary>M text</summary>
        <pre tabindex="0" role="group" aria-label="M text">${template.m}</pre>
      </details>
      <div class="row">
        ${saveButton(session, 'Save the M text', () => Promise.resolve(mFile(template)))}
        <button @click=${() => session.attend(copy)}>Copy it</button>
        ${workbook ? nothing : saveButton(session, 'Save as a template', () => templateFile(template))}
      </div>
    </section>`;
  }
}

export function openFile(session: WindowSession, file: NamedBlob): Promise<void> {
  return session.part(QueryLibrary).openFile(file);
}

declare global {
  interface HTMLElementTagNameMap {
    'dv-dataflows-tab': DataflowsTab;
  }
}
