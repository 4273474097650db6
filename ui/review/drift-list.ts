import { css, html, LitElement, nothing } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import type { Drift } from '../../engine/changes/drift.ts';
import type { Layout } from '../../engine/changes/layout.ts';
import { problemMessage, type Problem } from '../../engine/changes/problem.ts';
import { nameIn } from '../../engine/dataverse/records/record.ts';
import type { RunState } from '../../engine/journal/run-state.ts';
import { count, figure } from '../../engine/wording.ts';
import { sharedStyles, type Content } from '../controls/element.ts';
import { inScreenWords } from '../controls/messages.ts';
import { comparisonStyles } from './comparison-styles.ts';

const SHOWN_AT_FIRST = 5;
const SHOWN_PER_PRESS = 25;

export interface DriftedRecord {
  readonly title: string;
  readonly cause: string;
  readonly drift: Drift;
}

export function driftedIn(
  { failedRows, failedRemovals }: RunState,
  layout?: Layout,
): DriftedRecord[] {
  const listed = (title: string, problem: Problem | undefined): DriftedRecord | [] => {
    if (!problem?.drift) return [];
    const { drift } = problem;
    // The table has the values.
    return {
      title,
      drift,
      cause: problemMessage(drift.cells.length > 0 ? { ...problem, detail: undefined } : problem),
    };
  };
  const [table] = layout?.tables ?? [];
  const rows = failedRows.toSorted((a, b) => a.row.index - b.row.index);
  return [
    ...rows.flatMap(({ row, problems }) => listed(`Row ${row.number}`, problems[0])),
    ...[...failedRemovals].flatMap(([id, { change, problem }]) =>
      listed(`Removal of ${(table && nameIn(table, change.old)) ?? id}`, problem),
    ),
  ];
}

export function driftList(records: readonly DriftedRecord[], reviewAgain?: () => unknown): Content {
  if (records.length === 0) return nothing;
  return html`<dv-drift-list .records=${records}>
    ${reviewAgain ? html`<button @click=${reviewAgain}>Review these again</button>` : nothing}
  </dv-drift-list>`;
}

/**
 * Records that were not written because they changed after Review, with both values of each cell.
 *
 * @slot - The way on, beside the heading.
 */
@customElement('dv-drift-list')
export class DriftList extends LitElement {
  static override styles = [
    sharedStyles,
    comparisonStyles,
    css`
      td.found {
        background: var(--colorBrandBackground2);
        font-weight: 600;
      }
    `,
  ];

  @property({ attribute: false }) accessor records: readonly DriftedRecord[] = [];
  @state() private accessor shown = SHOWN_AT_FIRST;

  override render(): Content {
    const { records, shown } = this;
    const more = Math.min(records.length - shown, SHOWN_PER_PRESS);
    return html`<section class="card" aria-labelledby="heading">
      <div class="row">
        <div class="grow">
          <h2 id="heading">${count(records.length, 'change')} not written</h2>
          <p class="muted">Dataverse is no longer as Review showed it. What is there now stays.</p>
        </div>
        <slot></slot>
      </div>
      ${records.slice(0, shown).map(record)}
      ${more > 0 ? html`<button class="more" @click=${() => (this.shown += more)}>Show ${figure(more)} more</button>` : nothing}
    </section>`;
  }
}

function record({ title, cause, drift: { cells } }: DriftedRecord): Content {
  const hasPlanned = cells.some(({ planned }) => planned !== undefined);
  const table = html`<table>
    <thead class="muted small">
      <tr>
        <th scope="col">Column</th>
        <th scope="col">At Review</th>
        <th scope="col">Now</th>
        ${hasPlanned ? html`<th scope="col">Not written</th>` : nothing}
      </tr>
    </thead>
    <tbody>
      ${cells.map(
        ({ displayName, expected, found, planned }) =>
          html`<tr>
            <th scope="row">${displayName}</th>
            <td .textContent=${expected || '–'}></td>
            <td class="found" .textContent=${found || '–'}></td>
            ${hasPlanned ? html`<td .textContent=${planned || '–'}></td>` : nothing}
          </tr>`,
      )}
    </tbody>
  </table>`;
  return html`<div class="comparison">
    <p><strong>${title}</strong> <span class="muted">${inScreenWords(cause)}</span></p>
    ${cells.length > 0 ? table : nothing}
  </div>`;
}

declare global {
  interface HTMLElementTagNameMap {
    'dv-drift-list': DriftList;
  }
}
