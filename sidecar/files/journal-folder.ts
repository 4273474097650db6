import { createHash } from 'node:crypto';
import { mkdir, readdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Spool } from '../../engine/changes/spool.ts';
import type { JournalStore, RunIndex } from '../../engine/journal/store.ts';
import type { Mapping } from '../../engine/mapping/mapping.ts';
import { Refusal } from '../../engine/refusal.ts';
import { hasCode } from '../system/error-code.ts';
import { stemOf } from './file-names.ts';
import { fileSpool } from './file-spool.ts';
import { homePath } from './home.ts';
import { LineFolder } from './line-folder.ts';
import { makePrivateFolder } from './private-files.ts';
import { lockFolder } from './process-lock.ts';
import { homeIndex } from './run-index.ts';

const LOCK_TRIES = 4;
const IN_HOME = 'Set DVLOAD_HOME to a folder that you can write to.';

const OWNERS = {
  mapping: { code: 'MAPPING', advice: 'Set "logDir" to a folder that you can write to.' },
  'change set': {
    code: 'CHANGE_SET',
    advice: 'Move the change set to a folder that you can write to.',
  },
  plan: { code: 'PLAN', advice: 'Move the plan to a folder that you can write to.' },
  'opened run': { code: 'SAVED_RUNS', advice: IN_HOME },
  'inline mapping': { code: 'MAPPING', advice: IN_HOME },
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

/** A mapping with no file has no folder of its own, and shares that of its table in the home folder. */
export function loadJournals(mappingFile: string | undefined, mapping: Mapping): JournalFolder {
  if (mappingFile !== undefined) return mappingJournals(mappingFile, mapping);
  return new JournalFolder(homePath('inline'), mapping.targetEntitySet, 'inline mapping');
}

/** The journals of all mappings that had no file. */
export async function inlineJournals(): Promise<JournalFolder[]> {
  const logDir = homePath('inline');
  const entries = await readdir(path.join(logDir, 'journal'), { withFileTypes: true }).catch(
    (error: unknown) => {
      if (hasCode(error, 'ENOENT')) return [];
      throw error;
    },
  );
  const tables = entries.filter((entry) => entry.isDirectory());
  return tables.map(({ name }) => new JournalFolder(logDir, name, 'inline mapping'));
}

export function planJournals(planFile: string): JournalFolder {
  const logDir = logDirOf(planFile, { logDir: 'logs' });
  return JournalFolder.of(logDir, path.resolve(planFile), 'plan');
}

/**
 * The journals of a table's runs that have come from files of saved runs. They are not beside the
 * file, as every copy of that must lead to the same journal.
 */
export function openedJournals(table: string): JournalFolder {
  return new JournalFolder(homePath('opened'), table, 'opened run');
}

/** One mapping's or plan's journals, as files below its log folder that only their owner can read. */
export class JournalFolder extends LineFolder implements JournalStore {
  readonly logDir: string;
  readonly #owner: keyof typeof OWNERS;

  static of(logDir: string, file: string, owner?: keyof typeof OWNERS): JournalFolder {
    // Mappings can share a log folder and a stem. The path between the two survives moving both.
    const between = path.relative(logDir, file).replaceAll(path.sep, '/').toLowerCase();
    const mark = createHash('sha256').update(between).digest('hex').slice(0, 8);
    return new JournalFolder(logDir, `${stemOf(file)}-${mark}`, owner);
  }

  constructor(logDir: string, name: string, owner: keyof typeof OWNERS = 'mapping') {
    super(path.join(logDir, 'journal', name));
    this.logDir = logDir;
    this.#owner = owner;
  }

  get index(): RunIndex {
    const journalsAt = (folder: string): JournalFolder =>
      new JournalFolder(path.resolve(folder, '..', '..'), path.basename(folder));
    return { ...homeIndex(), place: this.folder, journalsAt };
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

  async #makeFolder(): Promise<void> {
    if (await makePrivateFolder(this.logDir)) {
      await writeFile(path.join(this.logDir, '.gitignore'), '*\n');
    }
    // In a log folder that several users share, each must be able to add a folder here.
    await mkdir(path.dirname(this.folder), { recursive: true });
    await makePrivateFolder(this.folder);
  }
}
