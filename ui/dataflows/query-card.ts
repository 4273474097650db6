import { html, nothing } from 'lit';
import type { ColumnMapping } from '../../engine/mapping/mapping.ts';
import { isUsable, type ImportedQuery } from '../../engine/powerquery/import-queries.ts';
import { count } from '../../engine/wording.ts';
import type { Content } from '../controls/element.ts';
import { warningList } from '../controls/messages.ts';
import { saveButton } from '../controls/save-button.ts';
import { mappingFile } from '../state/run/downloads.ts';
import type { WindowSession } from '../state/session.ts';
import { QueryLibrary } from './query-library.ts';

/** A query that has field mappings, with the mapping that they became. */
export function mappingCard(session: WindowSession, imported: ImportedQuery): Content {
  const { query, mapping, notes, fileName } = imported;
  const { columns, targetEntitySet, upsertKey } = mapping;
  // Without its table, a mapping's lookups are incomplete, and Import could not open it.
  const isReady =
    isUsable(imported) &&
    session.target.tables.value?.some(({ entitySet }) => entitySet === targetEntitySet);
  const mode = upsertKey
    ? `Creates or updates ${targetEntitySet}, matched on ${upsertKey.join(', ')}.`
    : `Creates a record in ${targetEntitySet} for every row.`;
  const use = (): Promise<void> => session.part(QueryLibrary).useMapping(imported);
  const actions = html`<details>
      <summary>${count(columns.length, 'column')}</summary>
      <ul class="pairs">
        ${columns.map(pair)}
      </ul>
    </details>
    <div class="row">
      ${useButton(session, 'Use in Import', use)}
      ${saveButton(session, 'Save mapping', () => Promise.resolve(mappingFile(mapping, fileName)))}
    </div>`;
  return card(
    query,
    isReady ? mode : 'It gives no mapping for this environment.',
    html`${warningList(notes)} ${isReady ? actions : nothing}`,
  );
}

/** A workbook's query that has filled one of its tables. */
export function rowsCard(session: WindowSession, query: string, table: string): Content {
  const use = (): Promise<void> => session.part(QueryLibrary).useRows(query);
  return card(
    query,
    `Fills the table ${table}.`,
    html`<div class="row">${useButton(session, 'Use its rows in Import', use)}</div>`,
  );
}

function card(query: string, detail: string, content: Content): Content {
  return html`<section class="card" aria-label="Query ${query}">
    <div>
      <h2>${query}</h2>
      <p class="muted">${detail}</p>
    </div>
    ${content}
  </section>`;
}

function useButton(session: WindowSession, label: string, use: () => Promise<void>): Content {
  const isRunning = session.writing !== undefined;
  return html`<button
    ?disabled=${isRunning || session.action.pending}
    title=${isRunning ? 'A run is under way' : nothing}
    @click=${() => session.attend(use)}
  >
    ${label}
  </button>`;
}

function pair({ source, target, kind, bindEntitySet, keyAttribute }: ColumnMapping): Content {
  const how = bindEntitySet ? `${bindEntitySet} by ${keyAttribute ?? 'id'}` : kind;
  return html`<li>${source} → ${target} <span class="muted small">${how}</span></li>`;
}
