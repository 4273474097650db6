import { html, nothing } from 'lit';
import { customElement } from 'lit/decorators.js';
import { findColumn } from '../../engine/dataverse/metadata/table.ts';
import { SessionElement, type Content } from '../controls/element.ts';
import { selectField, textField } from '../controls/fields.ts';
import '../controls/picker.ts';
import type { PickEvent } from '../controls/picker.ts';
import { exportableOptions } from './column-chooser.ts';
import './condition-row.ts';
import { testsFor, type Condition } from './conditions.ts';
import { RecordChoice } from './record-choice.ts';

/** Narrows an export's records by conditions, and by OData for what those cannot say. */
@customElement('dv-filter-editor')
export class FilterEditor extends SessionElement {
  override render(): Content {
    const { target } = this.session;
    const choice = this.session.part(RecordChoice);
    const table = choice.opened.value?.table;
    if (!table) return nothing;
    const { conditions, matchesAny, odata } = choice.chosen;
    const add = ({ detail: { value: name } }: PickEvent): void => {
      const column = findColumn(table, name);
      const [test] = column ? testsFor(column) : [];
      if (test) choice.edit({ conditions: [...conditions, { column: name, test }] });
    };
    const edit = (at: number, edited: Condition | null): void =>
      choice.edit(
        { conditions: edited ? conditions.with(at, edited) : conditions.toSpliced(at, 1) },
        edited?.value !== conditions[at]?.value,
      );
    const match = selectField({
      label: 'Records must meet',
      value: matchesAny ? 'any' : 'all',
      choices: [
        ['all', 'All of these conditions'],
        ['any', 'Any of these conditions'],
      ],
      onChange: (which) => choice.edit({ matchesAny: which === 'any' }),
    });
    return html`<div class="stack">
      <h3>Filter</h3>
      ${conditions.length > 1 ? match : nothing}
      ${conditions.map(
        (condition, at) =>
          html`<dv-condition-row
            .condition=${condition}
            .column=${findColumn(table, condition.column)}
            .connection=${target.connection}
            .tables=${target.tables.value ?? []}
            @dv-edit=${({ detail }: CustomEvent<Condition | null>) => edit(at, detail)}
          ></dv-condition-row>`,
      )}
      <dv-picker
        label="Filter by a column"
        placeholder="Type to search"
        .options=${exportableOptions(table)}
        @dv-pick=${add}
      ></dv-picker>
      <details ?open=${!!odata}>
        <summary>Filter with OData</summary>
        ${textField({
          label: 'OData filter',
          hint: 'With logical names. Records must also meet any conditions above. Press Enter to apply it.',
          placeholder: `startswith(${table.primaryName ?? 'name'},'A')`,
          value: odata,
          onChange: (filter) => choice.edit({ odata: filter }),
        })}
      </details>
    </div>`;
  }
}

declare global {
  interface HTMLElementTagNameMap {
    'dv-filter-editor': FilterEditor;
  }
}
