import { execFile } from 'node:child_process';
import path from 'node:path';
import { windowsProgram } from './powershell.ts';

/** Windows takes a longer path only with the prefix `\\?\`. */
const LONGEST_PLAIN_PATH = 247;

let sid: string | undefined;

function run(program: string, ...args: string[]): Promise<string> {
  return new Promise((resolve, reject) => {
    const options = { timeout: 60_000, windowsHide: true };
    execFile(windowsProgram(program), args, options, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      const why = stderr.trim() || `it ended with ${error.signal ?? error.code}`;
      reject(new Error(`${program} could not keep other users out: ${why}`, { cause: error }));
    });
  });
}

/** A name can be translated or belong to two domains, and a SID cannot. */
async function userSid(): Promise<string> {
  sid ??= /"(S-1-[\d-]+)"\s*$/.exec(await run('whoami.exe', '/user', '/fo', 'csv', '/nh'))?.[1];
  if (sid === undefined) throw new Error('whoami.exe did not say who this user is');
  return sid;
}

/** Replaces the permissions that a file or folder inherited with full control for this user. */
export async function grantOnlyUser(target: string, kind: 'file' | 'folder'): Promise<void> {
  const full = path.resolve(target);
  const name = full.length > LONGEST_PLAIN_PATH ? path.toNamespacedPath(full) : full;
  const rights = kind === 'folder' ? '(OI)(CI)F' : 'F';
  await run('icacls.exe', name, '/inheritance:r', '/grant:r', `*${await userSid()}:${rights}`);
}
