// The controls with which Review fixes a problem by editing Import's own mapping.
import { html, nothing } from 'lit';
import type { Problem } from '../../engine/changes/problem.ts';
import { targetColumn } from '../../engine/mapping/bind-mapping.ts';
import type { Content } from '../controls/element.ts';
import { valueField } from '../controls/value-field.ts';
import type { WindowSession } from '../state/session.ts';
import { columnFixes } from './column-fixes.ts';

/** For all the rows that hold one value. */
export function valueFix(
  { draft, target }: WindowSession,
  problem: Problem,
  value: string,
): Content {
  const name = problem.target ?? '';
  const mapped = draft.mapping?.columns.find((column) => column.target === name);
  const table = target.table.value;
  if (!mapped || !table) return nothing;
  const field = valueField({
    label: `Replace ${value} with`,
    mapped,
    column: targetColumn(table, name),
    connection: target.connection,
    shown: '',
    onChange: (replacement) => draft.replace(name, value, replacement),
  });
  return html`${field}
    <button aria-label="Treat ${value} as blank" @click=${() => draft.replace(name, value, null)}>
      Blank
    </button>`;
}

/** For all the rows of a column that fail for one cause. */
export function columnFix({ draft, target, review }: WindowSession, problem: Problem): Content {
  const { columns = [], upsertKey, conflictMode } = draft.mapping ?? {};
  // For this review alone. In the mapping it would also answer for the next round of edits.
  if (problem.code === 'REPEATED_ROW') {
    return html`<div class="row">
      <button @click=${() => review.start({ repeatedRows: 'create' })}>
        Create them as new records
      </button>
    </div>`;
  }
  const position = columns.findIndex((column) => column.target === problem.target);
  const [mapped, table] = [columns[position], target.table.value];
  if (!mapped || !table) return nothing;
  const buttons = columnFixes(problem, targetColumn(table, mapped.target), {
    isKey: conflictMode !== 'insert' && upsertKey?.includes(mapped.target) === true,
    year: new Date().getFullYear(),
  }).map(
    ({ label, edit }) =>
      html`<button @click=${() => draft.editColumn(position, edit)}>${label}</button>`,
  );
  if (buttons.length === 0) return nothing;
  return html`<div class="row" role="group" aria-label="For all of ${problem.column ?? ''}">
    ${buttons}
  </div>`;
}
