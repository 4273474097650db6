import { html, nothing } from 'lit';
import { mappingLost } from '../../engine/suggest/suggest.ts';
import { quote } from '../../engine/wording.ts';
import type { Content } from '../controls/element.ts';
import { failure, message } from '../controls/messages.ts';
import { switchButton } from '../review/guards.ts';
import { exportedTable } from '../state/map/exported-table.ts';
import type { WindowSession } from '../state/session.ts';

/** Says that the chosen rows are an export, and of what. */
export function exportNotice({ sources, target, draft, step }: WindowSession): Content {
  const { exportNote, ownExport, origin } = sources.inspection ?? {};
  const named = exportNote?.table ?? ownExport?.mapping?.targetEntitySet;
  if (typeof named !== 'string') {
    const isLost = ownExport && !origin && !draft.mapping?.exportedColumns && step === 'source';
    return isLost ? message('warning', mappingLost().message) : nothing;
  }
  const table = exportedTable(sources, target);
  const own = ownExport?.isTemplate ? "dvload's template for" : "dvload's export of";
  const what = `This is ${exportNote ? 'a Dynamics 365 export of' : own} the table ${quote(table?.displayName ?? named)}`;
  if (!table && target.tables.value)
    return message('warning', `${what}, which ${target.environment?.name} does not have.`);
  return html`${message('info', `${what}. It names its own columns, so there is nothing to map.`)}
  ${step === 'source' ? failure(draft.suggesting.error) : nothing}`;
}

/** Says that an export of dvload's own came from another environment than the chosen one. */
export function otherEnvironmentNotice(session: WindowSession): Content {
  const { ownExport, sources, target, host, tab, step, review } = session;
  const url = ownExport.elsewhere;
  if (!url || tab !== 'import' || step === 'run' || review.other) return nothing;
  const there = new URL(url).host;
  const way = host.accounts ? '' : ` To load it there, change the connection to ${there}.`;
  // A template holds nothing of its environment's records, so it serves in any.
  const loadHere = html`<button
    ?hidden=${!sources.inspection?.ownExport?.isTemplate || step === 'review'}
    ?disabled=${!session.canOpen('review')}
    @click=${() => session.open('review')}
  >
    Review it for ${target.environment?.name}
  </button>`;
  return message(
    'warning',
    `This file came from ${there}, but the environment is ${target.environment?.name}.${way}`,
    html`${switchButton(session, url)} ${loadHere}`,
  );
}
