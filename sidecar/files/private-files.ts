// Files and folders that only their owner can read. Windows ignores a mode, and gets an ACL.
import { mkdir, open, rename, rm, rmdir, writeFile, type FileHandle } from 'node:fs/promises';
import { hasCode } from '../system/error-code.ts';
import { grantOnlyUser } from '../system/windows-acl.ts';

export type FileContent = string | Uint8Array | AsyncIterable<string | Uint8Array>;

/**
 * Creates a file, which is private before it holds anything. Fails with `EEXIST` if the name is
 * taken, also by a link.
 */
export async function createPrivateFile(file: string, content: FileContent = ''): Promise<void> {
  const handle = await open(file, 'wx', 0o600);
  try {
    await fill(handle, file, content).finally(() => handle.close());
  } catch (error) {
    await rm(file, { force: true });
    throw error;
  }
}

async function fill(handle: FileHandle, file: string, content: FileContent): Promise<void> {
  if (process.platform === 'win32') await grantOnlyUser(file, 'file');
  await writeFile(handle, content);
}

/** For a file that is added to. One that exists stays as it is. */
export async function ensurePrivateFile(file: string): Promise<void> {
  await createPrivateFile(file).catch((error: unknown) => {
    if (!hasCode(error, 'EEXIST')) throw error;
  });
}

/** Puts a private file in place of whatever has its name, in one step. A failure leaves that. */
export async function replacePrivateFile(file: string, content: FileContent): Promise<void> {
  const unfinished = `${file}.${crypto.randomUUID()}.tmp`;
  await createPrivateFile(unfinished, content);
  await rename(unfinished, file).finally(() => rm(unfinished, { force: true }));
}

/** Creates a folder and those above it, and says whether it is new. One that exists stays as it is. */
export async function makePrivateFolder(folder: string): Promise<boolean> {
  if ((await mkdir(folder, { recursive: true, mode: 0o700 })) === undefined) return false;
  if (process.platform !== 'win32') return true;
  await grantOnlyUser(folder, 'folder').catch(async (error: unknown) => {
    // The next run would take it for one of the user's own, and leave it open.
    await rmdir(folder).catch(() => undefined);
    throw error;
  });
  return true;
}
