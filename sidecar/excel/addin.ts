import { execFile } from 'node:child_process';
import { mkdir, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { homePath } from '../files/home.ts';
import { replacePrivateFile } from '../files/private-files.ts';
import { sidecarSecret } from '../server/secret.ts';
import { windowsProgram } from '../system/powershell.ts';

export interface System {
  readonly platform: NodeJS.Platform;
  readonly home: string;
  /** Rejects when the program fails. */
  run(program: string, args: readonly string[]): Promise<unknown>;
}

const thisSystem: System = {
  platform: process.platform,
  home: homedir(),
  run: (program, args) => promisify(execFile)(program, args, { windowsHide: true }),
};

const MANIFEST = 'manifest.xml';
const REGISTRY_KEY = 'HKCU\\SOFTWARE\\Microsoft\\Office\\16.0\\Wef\\Developer';

function idOf(manifest: string): string {
  return /<Id>(.*?)<\/Id>/.exec(manifest)?.[1] ?? '';
}

/** In the query, to which Office adds its own. Office is reported to drop a fragment. */
export function withSecret(manifest: string, secret: string): string {
  return manifest.replaceAll('/excel.html"', `/excel.html?secret=${secret}"`);
}

function macFile({ home }: System): string {
  return path.join(home, 'Library/Containers/com.microsoft.Excel/Data/Documents/wef/dvload.xml');
}

/**
 * Tells this user's Excel of the add-in. The user's own manifest, with their secret, is kept in the
 * home folder, which outlasts an upgrade of dvload, and from where it can be uploaded to Excel on
 * the web.
 */
export async function registerAddin(
  manifest: string,
  system = thisSystem,
): Promise<{ file: string; registered: boolean }> {
  const file = homePath(MANIFEST);
  const own = withSecret(manifest, await sidecarSecret());
  await replacePrivateFile(file, own);
  if (system.platform === 'win32') {
    await system.run(windowsProgram('reg.exe'), [
      'add',
      REGISTRY_KEY,
      '/v',
      idOf(manifest),
      '/t',
      'REG_SZ',
      '/d',
      file,
      '/f',
    ]);
  } else if (system.platform === 'darwin') {
    await mkdir(path.dirname(macFile(system)), { recursive: true });
    await replacePrivateFile(macFile(system), own);
  } else return { file, registered: false };
  return { file, registered: true };
}

export async function removeAddin(manifest: string, system = thisSystem): Promise<void> {
  if (system.platform === 'win32') {
    const reg = (verb: string, ...more: string[]): Promise<unknown> =>
      system.run(windowsProgram('reg.exe'), [verb, REGISTRY_KEY, '/v', idOf(manifest), ...more]);
    // `reg delete` fails alike when there is nothing to delete and when it may not.
    await reg('query').then(
      () => reg('delete', '/f'),
      () => undefined,
    );
  } else if (system.platform === 'darwin') await rm(macFile(system), { force: true });
  await rm(homePath(MANIFEST), { force: true });
}
