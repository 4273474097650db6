import { spawn } from 'node:child_process';
import { rm } from 'node:fs/promises';
import { homePath } from '../files/home.ts';
import { replacePrivateFile } from '../files/private-files.ts';
import { windowsProgram } from './powershell.ts';

/** Long enough for a browser to start on a slow machine. */
const KEEP_REDIRECT_MS = 120_000;

/** No shell is involved, so the `&` in an address stays a part of it. */
function systemOpener(): string[] {
  if (process.platform === 'win32') {
    return [windowsProgram('rundll32.exe'), 'url.dll,FileProtocolHandler'];
  }
  return [process.platform === 'darwin' ? 'open' : 'xdg-open'];
}

/** Failing is harmless: whoever calls this has shown the address too. */
export function openBrowser(url: string): void {
  open(url, process.env.BROWSER ? [process.env.BROWSER] : systemOpener());
}

/**
 * For a link with a secret. Every user can read a program's arguments, so the browser is given a
 * file that only this user can read, and which leads on to the link.
 */
export async function openPrivateLink(link: string): Promise<void> {
  if (process.env.BROWSER === 'none') return;
  const file = homePath(`open-${new URL(link).port}.html`);
  await replacePrivateFile(
    file,
    `<!doctype html>
<meta charset="utf-8" />
<meta http-equiv="refresh" content="0; url=${link}" />
<title>dvload</title>
<a href="${link}">Open dvload</a>
`,
  );
  setTimeout(() => void rm(file).catch(() => undefined), KEEP_REDIRECT_MS).unref();
  openBrowser(file);
}

/** With the program that the system has for it, which is not the user's browser. */
export function openFile(file: string): void {
  open(file, systemOpener());
}

function open(url: string, [program = '', ...options]: string[]): void {
  if (process.env.BROWSER === 'none') return;
  spawn(program, [...options, url], { stdio: 'ignore', detached: true })
    .on('error', () => undefined)
    .unref();
}
