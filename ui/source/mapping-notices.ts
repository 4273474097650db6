import { html, nothing } from 'lit';
import { quote } from '../../engine/wording.ts';
import type { Content } from '../controls/element.ts';
import { message } from '../controls/messages.ts';
import type { WindowSession } from '../state/session.ts';
import type { SourceEntry } from '../state/source/entries.ts';

const nameOf = ({ table, sheet }: SourceEntry): string => quote(table ?? sheet ?? '');

/** Says where a mapping and the chosen rows have parted, and offers to join them. */
export function mappingNotices({ tab, step, review, sources, draft }: WindowSession): Content {
  if (tab !== 'import' || step === 'run' || review.other) return nothing;
  const { selected, passedOver } = sources;
  const { leftBehind } = draft;
  if (draft.origin === 'carried' && draft.mapping) {
    const { name, conflictMode, targetEntitySet } = draft.mapping;
    return message(
      'info',
      `These failed rows load with the mapping that they came from: ${quote(name)} (${conflictMode} into ${targetEntitySet}).`,
    );
  }
  if (leftBehind && step !== 'source' && !sources.inspection?.ownExport?.mapping) {
    return message(
      'info',
      `The mapping ${quote(leftBehind.name)} (${leftBehind.conflictMode}) was for a source with other headers, so it is not used for this one.`,
      html`<button @click=${() => draft.goBack()}>Use it for these rows</button>`,
    );
  }
  if (!selected || !passedOver || !draft.own) return nothing;
  return message(
    'info',
    `The mapping names ${nameOf(passedOver)}. It will read ${nameOf(selected)}, and be saved for that.`,
    html`<button @click=${() => sources.select(passedOver)}>Read ${nameOf(passedOver)}</button>`,
  );
}
