import { html, nothing } from 'lit';
import type { ListedDataflow } from '../../engine/powerquery/dataflows.ts';
import { count, listSome } from '../../engine/wording.ts';
import type { Content } from '../controls/element.ts';
import { checkField } from '../controls/fields.ts';
import { failure, message, waiting } from '../controls/messages.ts';
import type { WindowSession } from '../state/session.ts';
import { QueryLibrary } from './query-library.ts';

/** The chosen environment's dataflows. */
export function dataflowList(session: WindowSession): Content {
  const library = session.part(QueryLibrary);
  const { environment, obstacle } = session.target;
  const { value: all, error } = library.dataflows;
  const shown = all?.filter(({ state }) => library.showsDrafts || state === 'published');
  const body = (): Content => {
    if (obstacle) return obstacleNotice(session, obstacle);
    if (error) return failure(error, () => library.list());
    if (!shown) return waiting('Listing the dataflows…');
    if (shown.length > 0) {
      return html`<ul>
        ${shown.map((dataflow) => line(library, dataflow))}
      </ul>`;
    }
    return html`<p class="muted">
      No ${library.showsDrafts ? '' : 'published'} dataflow is visible to you here.
    </p>`;
  };
  return html`<section class="card" aria-labelledby="listed">
    <div class="row">
      <h2 id="listed" class="grow">In ${environment?.name ?? 'an environment'}</h2>
      ${
        all
          ? html`<div class="row">
              ${checkField({ label: 'Show drafts', value: library.showsDrafts, onChange: (on) => library.showDrafts(on) })}
              <button @click=${() => library.list()}>Refresh</button>
            </div>`
          : nothing
      }
    </div>
    ${body()}
  </section>`;
}

/** Says why Dataverse cannot be asked, with the way to where that is mended. */
export function obstacleNotice(session: WindowSession, text: string): Content {
  const go = html`<button
    ?disabled=${!session.canOpen('target')}
    @click=${() => session.open('target')}
  >
    Go to Target
  </button>`;
  return message('info', text, session.host.accounts ? go : nothing);
}

function line(library: QueryLibrary, dataflow: ListedDataflow): Content {
  const { name, state, queries, modifiedOn, problem } = dataflow;
  const title = state === 'draft' ? `${name} (draft)` : name;
  const tables = [...new Set(queries.flatMap(({ table }) => table ?? []))];
  const facts = [
    !problem && count(queries.length, 'query', 'queries'),
    tables.length > 0 && `loads ${listSome(tables)}`,
    modifiedOn &&
      `changed ${new Date(modifiedOn).toLocaleDateString(undefined, { dateStyle: 'medium' })}`,
  ];
  return html`<li class="row">
    <div class="grow">
      <h3>${title}</h3>
      <p class="muted small">${facts.filter(Boolean).join(' · ')}</p>
      ${problem ? message('warning', problem) : nothing}
    </div>
    <button
      aria-label="Open ${title}"
      ?disabled=${problem !== undefined}
      @click=${() => library.openDataflow(dataflow)}
    >
      Open
    </button>
  </li>`;
}
