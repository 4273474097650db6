import { openSync, rmSync } from 'node:fs';
import { open, rm, type FileHandle } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';

/**
 * A temporary file that loses its name before it holds anything. So nobody else can open it, and it
 * is gone when it is closed or the program ends, however that ends.
 */
export async function openNameless(): Promise<FileHandle> {
  const name = newName();
  const handle = await open(name, 'ax+', 0o600);
  await rm(name);
  return handle;
}

/** The same as a descriptor, for a caller that cannot wait. */
export function openNamelessSync(): number {
  const name = newName();
  const descriptor = openSync(name, 'ax+', 0o600);
  rmSync(name);
  return descriptor;
}

function newName(): string {
  return path.join(tmpdir(), `dvload-${crypto.randomUUID()}`);
}

/** The message for something that the temporary folder would not take. */
export function notKept(what: string, cause: Error): string {
  return `${what} cannot be kept in ${tmpdir()} (${cause.message}). Make room there, or name another folder in TMPDIR (TEMP on Windows).`;
}
