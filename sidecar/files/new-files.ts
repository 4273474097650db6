import { mkdir, open, rm, rmdir } from 'node:fs/promises';
import path from 'node:path';
import { Refusal } from '../../engine/refusal.ts';

export interface NewFile {
  readonly path: string;
  readonly content: string | Uint8Array;
}

/** The steps that take back what has been done so far. */
export type Undo = (() => Promise<void>)[];

/** Writes all of the files or none, with their folders, and replaces nothing. */
export async function writeNewFiles(files: readonly NewFile[]): Promise<void> {
  const undo: Undo = [];
  for (const file of files) {
    try {
      await makeFolderOf(file.path, undo);
      // `wx` also refuses a link, wherever it points.
      const handle = await open(file.path, 'wx');
      undo.push(() => rm(file.path));
      await handle.writeFile(file.content).finally(() => handle.close());
    } catch (cause) {
      await undoAll(undo);
      const { code, syscall, message } = cause as NodeJS.ErrnoException;
      const why =
        code === 'EEXIST' && syscall === 'open'
          ? 'exists already'
          : `cannot be written (${message})`;
      throw new Refusal(
        'USAGE',
        `${file.path} ${why}, so nothing was written. Name another place with -o.`,
        { cause },
      );
    }
  }
}

export async function makeFolderOf(file: string, undo: Undo): Promise<void> {
  const folder = path.resolve(path.dirname(file));
  const firstMade = await mkdir(folder, { recursive: true });
  if (firstMade) undo.push(() => removeEmpty(folder, firstMade));
}

export async function undoAll(undo: Undo): Promise<void> {
  for (const step of undo.toReversed()) await step().catch(() => undefined);
}

/** From `folder` up to `top`. It stops at one that someone else has put a file into. */
async function removeEmpty(folder: string, top: string): Promise<void> {
  await rmdir(folder);
  if (path.toNamespacedPath(folder) !== path.toNamespacedPath(top)) {
    await removeEmpty(path.dirname(folder), top);
  }
}
