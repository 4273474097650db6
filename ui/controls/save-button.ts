import { html } from 'lit';
import type { NamedBlob } from '../host.ts';
import { icon } from '../look/icons.ts';
import type { WindowSession } from '../state/session.ts';
import type { Content } from './element.ts';

export function saveButton(
  session: WindowSession,
  label: string,
  make: () => Promise<NamedBlob>,
): Content {
  return html`<button
    ?disabled=${session.action.pending}
    @click=${() => session.attend(async () => session.host.saveFile(await make()))}
  >
    ${icon('save')} ${label}
  </button>`;
}
