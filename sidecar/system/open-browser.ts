import { spawn } from 'node:child_process';
import { windowsProgram } from './powershell.ts';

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
