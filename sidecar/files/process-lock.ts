import { randomInt, randomUUID } from 'node:crypto';
import { readdir, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { hostname, uptime } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from '../system/error-code.ts';

export type LockAttempt =
  | { readonly kind: 'held'; readonly release: () => Promise<void> }
  | { readonly kind: 'taken'; readonly pid: number; readonly host: string; readonly file: string };

export interface LockOptions {
  /**
   * Take the lock from a process on this machine whose heartbeat has stopped, since its id may
   * have been reused. Not for a lock that is held for long: its holder may only be suspended.
   */
  readonly heldBriefly?: boolean;
  /** Letters and digits. Locks on other subjects in the same folder are no rivals. */
  readonly subject?: string;
}

const HEARTBEAT_MS = 5000;
const SILENCE_MS = 60_000;
const THIS_HOST = hostname().replace(/[^\w.-]/g, '_');
const heldHere = new Set<string>();

/**
 * Takes the lock on a folder. Each contender writes a file of its own and then looks for others,
 * so two can never both win, and the lock of a killed process is free at once: libraries that go
 * by a file's age would make a resume wait.
 */
export async function lockFolder(
  folder: string,
  tries: number,
  options: LockOptions = {},
): Promise<LockAttempt> {
  const { subject = '' } = options;
  const own = path.join(folder, `${process.pid}~${THIS_HOST}~${subject}${randomUUID()}.lock`);
  const remove = async (): Promise<void> => {
    await discard(own);
    heldHere.delete(own);
  };
  for (let tried = 1; ; tried++) {
    heldHere.add(own);
    await writeFile(own, '', { mode: 0o600 });
    const rival = await findRival(folder, own, options);
    if (!rival) break;
    await remove();
    if (tried >= tries) return rival;
    // Two that started together have both stepped back; chance lets one go first.
    await sleep(randomInt(10, 90));
  }
  const beat = (): void => void utimes(own, new Date(), new Date()).catch(() => undefined);
  const heartbeat = setInterval(beat, HEARTBEAT_MS).unref();
  return {
    kind: 'held',
    release: () => {
      clearInterval(heartbeat);
      return remove();
    },
  };
}

/** A file that is left behind goes stale, and the work done under the lock must not fail for it. */
function discard(file: string): Promise<void> {
  return rm(file, { force: true }).catch(() => undefined);
}

async function findRival(
  folder: string,
  own: string,
  options: LockOptions,
): Promise<LockAttempt | undefined> {
  for (const name of await readdir(folder)) {
    const file = path.join(folder, name);
    const [, pid, host = '', mark = ''] = /^(\d+)~(.*)~(.*)\.lock$/.exec(name) ?? [];
    if (pid === undefined || file === own || !mark.startsWith(options.subject ?? '')) continue;
    if (await isLive(file, Number(pid), host, options))
      return { kind: 'taken', pid: +pid, host, file };
    await discard(file);
  }
  return undefined;
}

async function isLive(
  file: string,
  pid: number,
  host: string,
  { heldBriefly }: LockOptions,
): Promise<boolean> {
  const touched = (await stat(file).catch(() => undefined))?.mtimeMs;
  if (touched === undefined) return false;
  const silence = Date.now() - touched;
  if (host !== THIS_HOST) return silence < SILENCE_MS;
  if (pid === process.pid) return heldHere.has(file);
  if (heldBriefly && silence >= SILENCE_MS) return false;
  // After a restart, the id belongs to some other process.
  if (silence > uptime() * 1000 + SILENCE_MS) return false;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return !hasCode(error, 'ESRCH');
  }
}
