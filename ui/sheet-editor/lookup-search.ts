import { html, nothing } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { keyed } from 'lit/directives/keyed.js';
import type { ListedRecord } from '../../engine/dataverse/metadata/directory.ts';
import { OriginalFormat } from '../../engine/export/original.ts';
import type { ColumnMapping } from '../../engine/mapping/mapping.ts';
import { findOriginalColumn } from '../../engine/source/own-export.ts';
import { SessionElement, type Content } from '../controls/element.ts';
import { selectField } from '../controls/fields.ts';
import { failure } from '../controls/messages.ts';
import '../controls/record-picker.ts';
import type { RecordEvent } from '../controls/record-picker.ts';
import { Attempt } from '../state/attempt.ts';
import { lookupText } from './lookup-text.ts';
import { SheetEditor, type Selected } from './sheet-editor.ts';

/** Searches for the record that the selected cell of a lookup is to name, and puts it there. */
@customElement('dv-lookup-search')
export class LookupSearch extends SessionElement {
  @property({ attribute: false }) accessor selected!: Selected;
  @property({ attribute: false }) accessor column!: ColumnMapping;
  /** The table that the user last chose to search in. */
  @state() private accessor entitySet = '';

  readonly #filling = new Attempt<void>(() => this.requestUpdate());

  get #entitySets(): string[] {
    const { column } = this;
    return [column, ...(column.alsoBindTo ?? [])].flatMap(
      ({ bindEntitySet }) => bindEntitySet ?? [],
    );
  }

  override render(): Content {
    const { connection, tables } = this.session.target;
    const { rowNumber, values, position = -1 } = this.selected.cell;
    const sets = this.#entitySets;
    const entitySet = sets.includes(this.entitySet) ? this.entitySet : (sets[0] ?? '');
    const nameOf = (set: string): string =>
      tables.value?.find((it) => it.entitySet === set)?.displayName ?? set;
    const table = selectField({
      label: 'Search in',
      value: entitySet,
      choices: sets.map((set) => [set, nameOf(set)] as const),
      onChange: (set) => (this.entitySet = set ?? ''),
    });
    // What was found for one cell must not be on offer for the next.
    const picker = keyed(
      `${entitySet} ${rowNumber} ${position}`,
      html`<dv-record-picker
        label="${this.column.source} in row ${rowNumber}"
        .connection=${connection}
        .entitySet=${entitySet}
        .chosen=${String(values[position] ?? '')}
        @dv-record=${({ detail }: RecordEvent) => this.#fill(detail)}
      ></dv-record-picker>`,
    );
    return html`<div class="stack">
      ${sets.length > 1 ? table : nothing} ${picker} ${failure(this.#filling.error)}
    </div>`;
  }

  #fill(record: ListedRecord): Promise<void> {
    const { session, selected, column } = this;
    const { connection } = session.target;
    const { headers, values } = selected.cell;
    const format = new OriginalFormat(Object.keys(selected.sheet.mapping.exportedColumns ?? {}));
    const original = format.decode(values[findOriginalColumn(headers)?.position ?? -1] ?? null);
    return this.#filling.run(async () => {
      if (!connection?.client) throw new Error('Searching for records needs a connection.');
      const found = await Promise.all(this.#entitySets.map((set) => connection.table(set)));
      const tables = found.filter((table) => table !== undefined);
      const text = await lookupText(
        connection.client,
        tables,
        record,
        original?.cells[column.target],
      );
      await session.part(SheetEditor).fill(selected, text);
    });
  }
}

declare global {
  interface HTMLElementTagNameMap {
    'dv-lookup-search': LookupSearch;
  }
}
