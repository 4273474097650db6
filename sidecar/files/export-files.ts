// The files of one export. They take their places together, or not at all.
import { rmSync } from 'node:fs';
import { lstat, open, realpath, rename, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { Refusal } from '../../engine/refusal.ts';
import { hasCode } from '../system/error-code.ts';
import { makeFolderOf, undoAll, type Undo } from './new-files.ts';
import { createPrivateFile, type FileContent } from './private-files.ts';

export interface ExportFile {
  readonly path: string;
  /** Each is read to its end before the next is begun. */
  readonly content: FileContent;
}

/** Refuses before the work, which can take long. */
export async function checkExportFiles(files: readonly string[], force = false): Promise<void> {
  for (const file of files) {
    if (!(await lstat(file).catch(() => undefined))) continue;
    if (!(await stat(file).catch(() => undefined))?.isFile()) {
      throw new Refusal('USAGE', `${file} exists, and is not a file. Give another name.`);
    }
    if (!force) throw taken(file);
    const handle = await open(file, 'r+').catch(() => {
      throw new Refusal(
        'USAGE',
        `${file} is read-only, or open in another program. Close it there, or give another name.`,
      );
    });
    await handle.close();
  }
}

/** A failure leaves the files that were there as they were, and no new file or folder. */
export async function writeExportFiles(files: readonly ExportFile[], force = false): Promise<void> {
  const names = files.map((file) => file.path);
  await checkExportFiles(names, force);
  const suffix = crypto.randomUUID();
  const places = await Promise.all(
    files.map(async ({ path: name, content }, at) => {
      const file = await realpath(name).catch(() => name);
      const aside = path.join(path.dirname(file), `dvload-${suffix}-${at}`);
      return { name, content, file, unfinished: `${aside}.tmp`, old: `${aside}.old` };
    }),
  );
  // A second Ctrl+C ends the program where it stands.
  const removeUnfinished = (): void => {
    for (const { unfinished } of places) rmSync(unfinished, { force: true });
  };
  process.on('exit', removeUnfinished);
  const undo: Undo = [];
  try {
    for (const { name, content, file, unfinished } of places) {
      await writing(name, async () => {
        await makeFolderOf(file, undo);
        await createPrivateFile(unfinished, content);
        undo.push(() => rm(unfinished));
      });
    }
    await checkExportFiles(names, force);
    for (const { name, file, unfinished, old } of places) {
      await writing(name, async () => {
        if (force && (await lstat(file).catch(() => undefined))) {
          await rename(file, old);
          undo.push(() => rename(old, file));
        }
        // A rename would replace a file that someone has saved here just now.
        await (await open(file, 'wx')).close();
        undo.push(() => rm(file));
        await rename(unfinished, file);
      });
    }
  } catch (error) {
    await undoAll(undo);
    throw error;
  } finally {
    process.off('exit', removeUnfinished);
  }
  for (const { old } of places) await rm(old, { force: true });
}

/** Words the file system's errors. Those of reading the records pass as they are. */
async function writing(name: string, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (cause) {
    const { syscall, code } = cause as NodeJS.ErrnoException;
    if (!syscall) throw cause;
    if (syscall === 'open' && hasCode(cause, 'EEXIST')) throw taken(name);
    const message = `${name} cannot be written (${code}), so nothing was. Check its folder and the free space, or give another name.`;
    throw new Refusal('USAGE', message, { cause });
  }
}

function taken(file: string): Refusal {
  return new Refusal(
    'USAGE',
    `${file} exists already. Give another name, or replace it with --force.`,
  );
}
