import { SECRET_PATTERN } from '../../engine/sidecar-api.ts';

const KEY = 'dvload:secret';
/** In the fragment of a link, or in the query of the pane, beside whatever Office adds to either. */
const IN_ADDRESS = new RegExp(`([?#&])secret=(${SECRET_PATTERN})[^?#&]*(&?)`);

/** The secret that this page was opened with, which is yet to be tried. */
export function offeredSecret(): string | undefined {
  return IN_ADDRESS.exec(location.href)?.[2];
}

/** Shared by all tabs and the installed app, so one link serves them all. */
export function keptSecret(): string | undefined {
  try {
    return localStorage.getItem(KEY) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Where the page may store nothing, the secret stays in the address, for the next reload. */
export function keepSecret(secret: string): void {
  try {
    localStorage.setItem(KEY, secret);
  } catch {
    return;
  }
  removeFromAddress(secret);
}

export function removeFromAddress(secret: string): void {
  // Another link may have been pasted while this one was tried.
  if (offeredSecret() !== secret) return;
  const address = location.href.replace(IN_ADDRESS, (_, before: string, __, after: string) =>
    after ? before : '',
  );
  // Office.js sets `history.replaceState` to null.
  History.prototype.replaceState.call(history, history.state, '', address);
}
