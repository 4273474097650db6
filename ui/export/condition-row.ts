import { css, html, LitElement, nothing } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { live } from 'lit/directives/live.js';
import type { ListedTable } from '../../engine/dataverse/metadata/directory.ts';
import type { Column } from '../../engine/dataverse/metadata/table.ts';
import { sharedStyles, type Content } from '../controls/element.ts';
import { selectField } from '../controls/fields.ts';
import '../controls/record-picker.ts';
import type { RecordEvent } from '../controls/record-picker.ts';
import { icon } from '../look/icons.ts';
import type { Connection } from '../state/target/connection.ts';
import { inputFor, TEST_NAMES, testsFor, type Condition } from './conditions.ts';

/**
 * One condition of a filter: its test, and the value in the form that its column calls for.
 *
 * @fires dv-edit - `detail` is the condition as it now is, or `null` when it was removed.
 */
@customElement('dv-condition-row')
export class ConditionRow extends LitElement {
  static override styles = [
    sharedStyles,
    css`
      .row {
        align-items: end;
      }
      .row > :not(button) {
        flex: 1 1 150px;
        min-width: 0;
      }
    `,
  ];

  @property({ attribute: false }) accessor condition!: Condition;
  /** Absent when this environment's table lacks it. */
  @property({ attribute: false }) accessor column: Column | undefined;
  @property({ attribute: false }) accessor connection: Connection | undefined;
  @property({ attribute: false }) accessor tables: readonly ListedTable[] = [];

  override render(): Content {
    const { condition, column } = this;
    const name = column?.displayName ?? condition.column;
    const test = selectField({
      label: name,
      value: condition.test,
      choices: (column ? testsFor(column) : [condition.test]).map((it) => [it, TEST_NAMES[it]]),
      onChange: (chosen = condition.test) => {
        const isSameInput = inputFor(chosen) === inputFor(condition.test);
        this.#edit({ test: chosen, ...(!isSameInput && { value: undefined, name: undefined }) });
      },
    });
    return html`<div class="row">
      ${test} ${column ? this.#value(column, `Value for ${name}`) : nothing}
      <button
        class="quiet"
        aria-label="Remove the condition on ${name}"
        @click=${() => this.dispatchEvent(new CustomEvent('dv-edit'))}
      >
        ${icon('close')}
      </button>
    </div>`;
  }

  #value(column: Column, label: string): Content {
    const { test, value = '' } = this.condition;
    const input = inputFor(test);
    if (!input) return nothing;
    if (column.type === 'lookup') return this.#record(column, label);
    const changed = (event: Event): void =>
      this.#edit({ value: (event.target as HTMLInputElement).value });
    if ('options' in column) {
      const options = column.options.map(
        ({ value: number, labels }) =>
          html`<option value=${number} .selected=${live(String(number) === value)}>
            ${labels[0] ?? number}
          </option>`,
      );
      return html`<select aria-label=${label} @change=${changed}>
        <option value="" .selected=${live(value === '')}>Pick a value</option>
        ${options}
      </select>`;
    }
    const isNumber = input === 'days' || 'precision' in column;
    return html`<input
      type=${input === 'day' ? 'date' : isNumber ? 'number' : 'text'}
      step=${isNumber ? 'any' : nothing}
      aria-label=${label}
      placeholder=${input === 'days' ? 'Number of days, with today' : 'Type a value'}
      .value=${live(value)}
      @input=${changed}
    />`;
  }

  #record({ targets }: Column & { type: 'lookup' }, label: string): Content {
    const { table: chosen, name = '' } = this.condition;
    const tables = targets.flatMap((to) => this.tables.filter((it) => it.logicalName === to.table));
    const table = tables.find(({ logicalName }) => logicalName === chosen) ?? tables[0];
    const which = selectField({
      label: 'In the table',
      value: table?.logicalName,
      choices: tables.map(({ logicalName, displayName }) => [logicalName, displayName]),
      onChange: (other) => this.#edit({ table: other, value: undefined, name: undefined }),
    });
    return html`${tables.length > 1 ? which : nothing}
      <dv-record-picker
        bare
        .label=${label}
        .connection=${this.connection}
        .entitySet=${table?.entitySet ?? ''}
        .chosen=${name}
        @dv-record=${({ detail }: RecordEvent) => this.#edit({ value: detail.id, name: detail.name })}
      ></dv-record-picker>`;
  }

  #edit(fields: Partial<Condition>): void {
    this.dispatchEvent(new CustomEvent('dv-edit', { detail: { ...this.condition, ...fields } }));
  }
}

declare global {
  interface HTMLElementTagNameMap {
    'dv-condition-row': ConditionRow;
  }
}
