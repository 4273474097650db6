import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { mkdir, open, readdir, rm, truncate, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Spool } from '../../engine/changes/spool.ts';
import type { JournalFile, JournalStore } from '../../engine/journal/store.ts';
import type { Mapping } from '../../engine/mapping/mapping.ts';
import { Refusal } from '../../engine/refusal.ts';
import { hasCode } from '../system/error-code.ts';
import { stemOf } from './file-names.ts';
import { fileSpool } from './file-spool.ts';
import { ensurePrivateFile, makePrivateFolder } from './private-files.ts';
import { lockFolder } from './process-lock.ts';

const EXTENSION = '.journal';
const LOCK_TRIES = 4;

const OWNERS = {
  mapping: { code: 'MAPPING', advice: 'Set "logDir" to a folder that you can write to.' },
  'change set': {
    code: 'CHANGE_SET',
    advice: 'Move the change set to a folder that you can write to.',
  },
  plan: { code: 'PLAN', advice: 'Move the plan to a folder that you can write to.' },
} as const;

export function logDirOf(mappingFile: string, { logDir }: Pick<Mapping, 'logDir'>): string {
  return path.resolve(path.dirname(mappingFile), logDir);
}

export function mappingJournals(
  mappingFile: string,
  mapping: Pick<Mapping, 'logDir'>,
): JournalFolder {
  return JournalFolder.of(logDirOf(mappingFile, mapping), path.resolve(mappingFile));
}

export function planJournals(planFile: string): JournalFolder {
  const logDir = logDirOf(planFile, { logDir: 'logs' });
  return JournalFolder.of(logDir, path.resolve(planFile), 'plan');
}

/** One mapping's or plan's journals, as files below its log folder that only their owner can read. */
export class JournalFolder implements JournalStore {
  readonly logDir: string;
  readonly folder: string;
  readonly #owner: keyof typeof OWNERS;

  static of(logDir: string, file: string, owner?: keyof typeof OWNERS): JournalFolder {
    // Mappings can share a log folder and a stem. The path between the two survives moving both.
    const between = path.relative(logDir, file).replaceAll(path.sep, '/').toLowerCase();
    const mark = createHash('sha256').update(between).digest('hex').slice(0, 8);
    return new JournalFolder(logDir, `${stemOf(file)}-${mark}`, owner);
  }

  constructor(logDir: string, name: string, owner: keyof typeof OWNERS = 'mapping') {
    this.logDir = logDir;
    this.folder = path.join(logDir, 'journal', name);
    this.#owner = owner;
  }

  /** The journals of the other mappings that share its log folder. */
  async others(): Promise<JournalFolder[]> {
    const names = await readdir(path.dirname(this.folder));
    const folders = names.map((name) => new JournalFolder(this.logDir, name));
    return folders.filter(({ folder }) => folder !== this.folder);
  }

  spool(): Spool {
    return fileSpool();
  }

  async lock(): Promise<() => Promise<void>> {
    const attempt = await this.#makeFolder()
      .then(() => lockFolder(this.folder, LOCK_TRIES))
      .catch((cause: Error) => {
        const { code, advice } = OWNERS[this.#owner];
        throw new Refusal(
          code,
          `dvload does not write without a journal, and cannot keep one in ${this.folder} (${cause.message}). ${advice}`,
        );
      });
    if (attempt.kind === 'held') return attempt.release;
    throw new Refusal(
      'LOCKED',
      `This ${this.#owner} is already running, in process ${attempt.pid} on ${attempt.host}. Wait for that run to end. If there is none, delete ${attempt.file}.`,
    );
  }

  async list(): Promise<string[]> {
    const files = await readdir(this.folder).catch((error: unknown) => {
      if (hasCode(error, 'ENOENT') || hasCode(error, 'ENOTDIR')) return [];
      throw error;
    });
    return files.filter((file) => file.endsWith(EXTENSION)).map((file) => path.parse(file).name);
  }

  /** `readline` would give a last line that was cut short as if it were whole. */
  async *read(name: string): AsyncGenerator<string> {
    let rest = '';
    for await (const text of createReadStream(this.#file(name), 'utf8')) {
      const lines = (text as string).split('\n');
      lines[0] = rest + (lines[0] ?? '');
      rest = lines.pop() ?? '';
      yield* lines;
    }
  }

  async open(name: string): Promise<JournalFile> {
    const file = this.#file(name);
    await ensurePrivateFile(file);
    await truncate(file, await lengthOfWholeLines(file));
    const handle = await open(file, 'a');
    return {
      async append(lines) {
        await handle.appendFile(`${lines.join('\n')}\n`);
        await handle.datasync();
      },
      // Every line is on the disk already, and the run's result must not be lost for this.
      close: () => handle.close().catch(() => undefined),
    };
  }

  remove(name: string): Promise<void> {
    return rm(this.#file(name));
  }

  async #makeFolder(): Promise<void> {
    if (await makePrivateFolder(this.logDir)) {
      await writeFile(path.join(this.logDir, '.gitignore'), '*\n');
    }
    // In a log folder that several users share, each must be able to add a folder here.
    await mkdir(path.dirname(this.folder), { recursive: true });
    await makePrivateFolder(this.folder);
  }

  #file(name: string): string {
    return path.join(this.folder, name + EXTENSION);
  }
}

async function lengthOfWholeLines(file: string): Promise<number> {
  let [read, whole] = [0, 0];
  for await (const bytes of createReadStream(file) as AsyncIterable<Buffer>) {
    const lastBreak = bytes.lastIndexOf('\n');
    if (lastBreak >= 0) whole = read + lastBreak + 1;
    read += bytes.length;
  }
  return whole;
}
