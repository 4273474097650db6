import type { FileHandle } from 'node:fs/promises';
import type { Spool } from '../../engine/changes/spool.ts';
import { notKept, openNameless } from './nameless-file.ts';

/** Most loads stay below this, and never touch the disk. */
const CHARACTERS_IN_MEMORY = 8_000_000;

/**
 * Keeps what does not fit in memory in a temporary file.
 *
 * @param what For the message when the file cannot be written.
 */
export function fileSpool(what = 'The changes', inMemory = CHARACTERS_IN_MEMORY): Spool {
  const lines: (string | { position: number; length: number })[] = [];
  let [characters, size] = [0, 0];
  let file: Promise<FileHandle> | undefined;
  return {
    async append(line) {
      characters += line.length;
      if (characters <= inMemory) return void lines.push(line);
      const bytes = Buffer.from(line);
      lines.push({ position: size, length: bytes.length });
      size += bytes.length;
      await (file ??= openNameless())
        .then((handle) => handle.appendFile(bytes))
        .catch((cause: Error) => {
          throw new Error(notKept(what, cause), { cause });
        });
    },

    async *read() {
      for (const line of lines) {
        if (typeof line === 'string') yield line;
        else {
          const bytes = Buffer.allocUnsafe(line.length);
          await (await file)?.read(bytes, 0, line.length, line.position);
          yield bytes.toString();
        }
      }
    },

    close: async () => file?.then((handle) => handle.close()).catch(() => undefined),
  };
}
