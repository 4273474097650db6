// What the Export tab offers beside its files where a workbook is open.
import { nothing } from 'lit';
import type { Content } from '../controls/element.ts';
import type { WindowSession } from '../state/session.ts';

/** Buttons at the end of the tab's footer. They act on `session.part(RecordChoice).request`. */
export function hostActions(_session: WindowSession): Content {
  return nothing;
}
