import { inMemory, overflowInto } from '../engine/changes/overflow.ts';
import { shareThread } from '../engine/event-loop.ts';
import type { Host } from './host.ts';
import './shell/app.ts';
import { WindowSession } from './state/session.ts';

/** Fills the page with dvload. Each host's entry point calls this once. */
export async function startApp(host: Host): Promise<void> {
  shareThread();
  overflowInto(() => inMemory);
  const app = document.createElement('dv-app');
  app.session = new WindowSession(host);
  document.body.style.margin = '0';
  // What takes the focus must not end up under the header or the footer.
  document.documentElement.style.scrollPaddingBlock = '56px 88px';
  document.body.replaceChildren(app);
  await app.session.start();
}
