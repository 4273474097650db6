import { randomUUID } from 'node:crypto';
import { readFile, rename, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { hasCode } from '../system/error-code.ts';
import { makePrivateFolder } from './private-files.ts';
import { lockFolder } from './process-lock.ts';

/** Covers the files here that have no room for a version of their own. */
const FORMAT = { file: 'format.json', version: 1 };
/** About a minute, which outlasts the slowest thing done under the lock: renewing a token. */
const LOCK_TRIES = 1200;
const RENAME = { tries: 20, pauseMs: 50 };

/** A path below the folder where dvload keeps a user's sign-ins and settings. */
export function homePath(...names: string[]): string {
  return path.resolve(process.env.DVLOAD_HOME || path.join(homedir(), '.dvload'), ...names);
}

/** A stored file that is there but cannot be used. Taking it for an empty one would lose it. */
export class DamagedFile extends Error {
  override readonly name = 'DamagedFile';

  constructor(name: string, remedy: string) {
    super(`${homePath(name)} is damaged or cannot be read, and was left as it is. ${remedy}`);
  }
}

/** `undefined` when the file does not exist. */
export async function readHomeFile(name: string): Promise<Buffer | undefined> {
  if (name !== FORMAT.file) await storedFormat();
  return readFile(homePath(name)).catch((error: unknown) => {
    if (hasCode(error, 'ENOENT')) return undefined;
    throw new DamagedFile(name, `Check it: ${(error as Error).message}`);
  });
}

/** The parser's own message is dropped, since it may quote a secret. */
export function parseHomeJson<Schema extends z.ZodType>(
  name: string,
  bytes: Uint8Array,
  schema: Schema,
  remedy: string,
): z.output<Schema> {
  try {
    return schema.parse(JSON.parse(new TextDecoder().decode(bytes)));
  } catch {
    throw new DamagedFile(name, remedy);
  }
}

/** Replaces a file in one step, with one that only its owner can read. */
export async function writeHomeFile(name: string, content: string | Uint8Array): Promise<void> {
  const file = homePath(name);
  const temporary = `${file}.${randomUUID()}.tmp`;
  await makePrivateFolder(path.dirname(file));
  try {
    await writeFile(temporary, content, { flag: 'wx', mode: 0o600, flush: true });
    await replace(temporary, file);
  } finally {
    await rm(temporary, { force: true });
  }
}

/** Windows refuses while a reader or a virus scanner has either file open. */
async function replace(from: string, to: string): Promise<void> {
  for (let tried = 1; ; tried++) {
    try {
      return await rename(from, to);
    } catch (error) {
      const inUse = ['EPERM', 'EACCES', 'EBUSY'].some((code) => hasCode(error, code));
      if (!inUse || tried >= RENAME.tries) throw error;
      await sleep(RENAME.pauseMs);
    }
  }
}

/** Keeps every other dvload process from changing the folder while `change` reads and writes. */
export async function withHomeLock<Result>(change: () => Promise<Result>): Promise<Result> {
  await makePrivateFolder(homePath());
  const lock = await lockFolder(homePath(), LOCK_TRIES, { heldBriefly: true });
  if (lock.kind === 'taken') {
    throw new Error(
      `Process ${lock.pid} on ${lock.host} has held ${homePath()} for a minute. If it has ended, delete ${lock.file}.`,
    );
  }
  try {
    if ((await storedFormat()) === undefined) {
      await writeHomeFile(FORMAT.file, `${JSON.stringify({ version: FORMAT.version })}\n`);
    }
    return await change();
  } finally {
    await lock.release();
  }
}

async function storedFormat(): Promise<number | undefined> {
  const bytes = await readHomeFile(FORMAT.file);
  if (!bytes) return undefined;
  const schema = z.object({ version: z.int() });
  const { version } = parseHomeJson(FORMAT.file, bytes, schema, 'Delete it.');
  if (version <= FORMAT.version) return version;
  throw new Error(`${homePath()} was written by a newer dvload. Update dvload.`);
}
