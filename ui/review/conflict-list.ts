import { css, html, LitElement, nothing } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { live } from 'lit/directives/live.js';
import { lastChange, type Conflict } from '../../engine/changes/conflict.ts';
import { conflictOf, type ReviewLine } from '../../engine/report/review-lines.ts';
import { count, figure } from '../../engine/wording.ts';
import { sharedStyles, type Content } from '../controls/element.ts';
import { icon } from '../look/icons.ts';
import { comparisonStyles } from './comparison-styles.ts';

const SHOWN_AT_FIRST = 5;
const SHOWN_PER_PRESS = 25;

export interface RowConflict {
  readonly rowNumber: number;
  readonly conflict: Conflict;
}

export function conflictsAmong(lines: readonly ReviewLine[]): RowConflict[] {
  return lines.flatMap((line) => {
    const conflict = conflictOf(line);
    return conflict && line.row ? { rowNumber: line.row.number, conflict } : [];
  });
}

function knowsExported({ cells }: Conflict): boolean {
  return cells.some(({ exported }) => exported !== undefined);
}

function explanation(conflicts: readonly RowConflict[]): string {
  const records = count(conflicts.length, 'record has', 'records have');
  return conflicts.every(({ conflict }) => knowsExported(conflict))
    ? `${records} a cell that was changed both in the file and in Dataverse. Its row is left out unless you overwrite, which writes the cells that you edited.`
    : `${records} changed since the export. A row is left out unless you overwrite, which writes every cell below it, even one that you did not edit.`;
}

/**
 * An export's conflicts, each with the values of the cells that differ: on both sides, and as
 * exported where the file has kept that.
 *
 * @fires dv-overwrite - The user has changed which to overwrite. `detail` is their `version`s.
 */
@customElement('dv-conflict-list')
export class ConflictList extends LitElement {
  static override styles = [
    sharedStyles,
    comparisonStyles,
    css`
      label {
        display: flex;
        gap: 8px;
        align-items: center;
      }
      td.stays {
        background: var(--colorBrandBackground2);
        font-weight: 600;
      }
    `,
  ];

  @property({ attribute: false }) accessor conflicts: readonly RowConflict[] = [];
  /** The `version`s of those that are to be overwritten. */
  @property({ attribute: false }) accessor chosen: readonly string[] = [];
  @state() private accessor shown = SHOWN_AT_FIRST;

  override render(): Content {
    const { conflicts } = this;
    if (conflicts.length === 0) return nothing;
    const chosen = new Set(this.chosen);
    const all = conflicts.map(({ conflict }) => conflict.version);
    const ticked = all.filter((version) => chosen.has(version)).length;
    const hidden = conflicts.length - this.shown;
    return html`<section class="card" aria-labelledby="title">
      <div class="row">
        <h2 id="title" class="grow">Conflicts</h2>
        <div class="row" ?hidden=${all.length < 2}>
          <button ?disabled=${ticked === 0} @click=${() => this.#choose([])}>Overwrite none</button>
          <button ?disabled=${ticked === all.length} @click=${() => this.#choose(all)}>
            Overwrite all ${figure(all.length)}
          </button>
        </div>
      </div>
      <p>${explanation(conflicts)}</p>
      ${conflicts.slice(0, this.shown).map((one) => this.#conflict(one, chosen.has(one.conflict.version)))}
      <button
        class="quiet more"
        ?hidden=${hidden <= 0}
        @click=${() => (this.shown += SHOWN_PER_PRESS)}
      >
        ${icon('chevron')} ${count(Math.max(hidden, 0), 'more conflict')}
      </button>
    </section>`;
  }

  #conflict({ rowNumber, conflict }: RowConflict, overwrites: boolean): Content {
    const { version, name, id, cells } = conflict;
    const hasExported = knowsExported(conflict);
    const others = this.chosen.filter((other) => other !== version);
    const value = (text: string, stays: boolean): Content =>
      html`<td class=${stays ? 'stays' : 'muted'} .textContent=${text || '(blank)'}></td>`;
    return html`<div class="comparison">
      <div class="row">
        <p class="grow">
          <strong>Row ${rowNumber}, ${name ?? id}</strong>
          <span class="muted small">${lastChange(conflict)}</span>
        </p>
        <label>
          <input
            type="checkbox"
            aria-label="Overwrite row ${rowNumber}"
            .checked=${live(overwrites)}
            @change=${() => this.#choose(overwrites ? others : [...others, version])}
          />
          Overwrite
        </label>
      </div>
      <table aria-label="Row ${rowNumber}">
        <thead>
          <tr class="muted small">
            <th scope="col">Column</th>
            ${hasExported ? html`<th scope="col">Exported</th>` : nothing}
            <th scope="col">In the file${overwrites ? ' (written)' : ''}</th>
            <th scope="col">In Dataverse${overwrites ? ' (replaced)' : ' (kept)'}</th>
          </tr>
        </thead>
        ${cells.map(
          ({ column, exported = '', file, dataverse }) =>
            html`<tr>
              <th scope="row">${column}</th>
              ${hasExported ? value(exported, false) : nothing}
              ${value(file, overwrites)}${value(dataverse, !overwrites)}
            </tr>`,
        )}
      </table>
    </div>`;
  }

  #choose(versions: readonly string[]): void {
    this.dispatchEvent(new CustomEvent('dv-overwrite', { detail: versions }));
  }
}

declare global {
  interface HTMLElementTagNameMap {
    'dv-conflict-list': ConflictList;
  }
}
