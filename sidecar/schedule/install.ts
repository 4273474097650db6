import { execFile } from 'node:child_process';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { Refusal } from '../../engine/refusal.ts';
import { quote } from '../../engine/wording.ts';
import { ensurePrivateFile, makePrivateFolder } from '../files/private-files.ts';
import { hasCode } from '../system/error-code.ts';
import type { Scheduler, TaskFile } from './scheduler.ts';
import { ownerMark, ownerMarkIn, type CommandLine, type Task } from './task.ts';

/** Resolves with what went wrong, or with `undefined` when the command succeeded. */
export type RunCommand = (command: CommandLine) => Promise<string | undefined>;

const runCommand: RunCommand = (command) =>
  new Promise((resolve) => {
    const [program, ...args] = command;
    const options = { timeout: 60_000, windowsHide: true, maxBuffer: 2 ** 26 };
    execFile(program, args, options, (error, _, stderr) => {
      if (!error) return resolve(undefined);
      if (hasCode(error, 'ENOENT')) return resolve(`${program} was not found.`);
      const why =
        stderr.replaceAll('\r', '').trim() || `it ended with ${error.signal ?? error.code}.`;
      resolve(`${showCommand(command)} failed: ${why}`);
    });
  });

export function showCommand(command: CommandLine): string {
  return command.map((word) => (/^[\w/\\:=.-]+$/.test(word) ? word : `"${word}"`)).join(' ');
}

export function bytesOf(file: TaskFile, task: Task): Buffer {
  const text = file.text(task);
  return file.utf16 ? Buffer.from(`\ufeff${text}`, 'utf16le') : Buffer.from(text);
}

/** Installs a task whole, or leaves things as they were. */
export async function installTask(
  scheduler: Scheduler,
  task: Task,
  run = runCommand,
): Promise<'added' | 'replaced'> {
  const wanted = new Map(scheduler.files.map((file) => [file.path, bytesOf(file, task)]));
  const earlier = await readFiles(scheduler);
  if (belongsToAnother(scheduler, earlier, task.name)) {
    throw new Refusal(
      'USAGE',
      `${quote(task.name)} would overwrite ${scheduler.files[0].path}, which belongs to a task with a similar name. Give another --name.`,
    );
  }
  const unchanged = 'The task was not installed, and nothing was changed.';
  await must(scheduler, scheduler.probe ? [scheduler.probe] : [], run, unchanged);
  await makePrivateFolder(path.dirname(task.log));
  // The scheduler would create it for everyone to read.
  await ensurePrivateFile(task.log);

  const replacing = [...earlier.values()].some(Boolean);
  const wasRegistered = replacing && (await run(scheduler.query)) === undefined;
  try {
    await putFiles(wanted);
    for (const command of scheduler.release) await run(command);
    const outcome = replacing ? 'The task was not replaced.' : unchanged;
    await must(scheduler, scheduler.register, run, outcome);
  } catch (error) {
    for (const command of scheduler.release) await run(command);
    await putFiles(earlier);
    if (scheduler.reload) await run(scheduler.reload);
    // Where nothing is released, the earlier task never left the scheduler.
    if (wasRegistered && scheduler.release.length > 0) {
      const lost = `${(error as Error).message}\nThe earlier task's files are back, but it could not be started again, and may not run.`;
      for (const command of scheduler.register) {
        if ((await run(command)) !== undefined) throw new Error(lost, { cause: error });
      }
    }
    throw error;
  }
  return replacing ? 'replaced' : 'added';
}

/** Only a task that has files here is removed: another program's may have the same name. */
export async function removeTask(
  scheduler: Scheduler,
  name: string,
  run = runCommand,
): Promise<void> {
  const files = await readFiles(scheduler);
  if (![...files.values()].some(Boolean) || belongsToAnother(scheduler, files, name)) {
    throw new Refusal(
      'USAGE',
      `No task of dvload's is called ${quote(name)} in ${path.dirname(scheduler.files[0].path)}. Give the --name that it was scheduled with.`,
    );
  }
  const outcome = 'The task was not removed.';
  await must(scheduler, scheduler.probe ? [scheduler.probe] : [], run, outcome);
  if ((await run(scheduler.query)) === undefined) {
    await must(scheduler, [scheduler.unregister], run, outcome);
  }
  for (const file of files.keys()) await rm(file, { force: true });
  if (scheduler.reload) await run(scheduler.reload);
}

async function must(
  scheduler: Scheduler,
  commands: readonly CommandLine[],
  run: RunCommand,
  outcome: string,
): Promise<void> {
  for (const command of commands) {
    const problem = await run(command);
    if (problem !== undefined) throw new Error(`${outcome} ${problem}\n${scheduler.remedy}`);
  }
}

/** By path; `undefined` stands for a file that does not exist. */
type Contents = ReadonlyMap<string, Buffer | undefined>;

async function readFiles({ files }: Scheduler): Promise<Contents> {
  const contents = new Map<string, Buffer | undefined>();
  for (const file of files) {
    const bytes = await readFile(file.path).catch((error: unknown) => {
      if (hasCode(error, 'ENOENT')) return undefined;
      throw error;
    });
    contents.set(file.path, bytes);
  }
  return contents;
}

async function putFiles(contents: Contents): Promise<void> {
  for (const [file, bytes] of contents) {
    if (bytes) {
      await mkdir(path.dirname(file), { recursive: true });
      // launchd refuses a file that others may write to.
      await writeFile(file, bytes, { mode: 0o644 });
    } else {
      await rm(file, { force: true });
    }
  }
}

function belongsToAnother({ files }: Scheduler, contents: Contents, name: string): boolean {
  const mark = ownerMarkIn(contents.get(files[0].path)?.toString() ?? '');
  return mark !== undefined && mark !== ownerMark(name);
}
