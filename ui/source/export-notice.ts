import { nothing } from 'lit';
import { quote } from '../../engine/wording.ts';
import type { Content } from '../controls/element.ts';
import { message } from '../controls/messages.ts';
import { exportedTable } from '../state/map/exported-table.ts';
import type { WindowSession } from '../state/session.ts';

/** Says that the chosen rows are a Dynamics 365 export, and of what. */
export function exportNotice({ sources, target }: WindowSession): Content {
  const note = sources.inspection?.exportNote;
  if (!note) return nothing;
  const table = exportedTable(sources, target);
  const what = `This is a Dynamics 365 export of the table ${quote(table?.displayName ?? note.table)}`;
  return table || !target.tables.value
    ? message('info', `${what}. It names its own columns, so there is nothing to map.`)
    : message('warning', `${what}, which ${target.environment?.name} does not have.`);
}
