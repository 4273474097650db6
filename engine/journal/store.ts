import { memorySpool, type Spool } from '../changes/spool.ts';
import { Refusal } from '../refusal.ts';

/** Where the journals of one mapping are kept. Each is a list of lines that only grows. */
export interface JournalStore {
  /** Keeps other runs of the mapping out until the result is called, or throws a `Refusal`. */
  lock(): Promise<() => Promise<void>>;
  /** Names sort in the order that their runs started. */
  list(): Promise<string[]>;
  /** Whole lines only: one that a crash cut short is left out. */
  read(name: string): AsyncIterable<string>;
  /** Creates the journal, or reopens it and drops a last line that was cut short. */
  open(name: string): Promise<JournalFile>;
  remove(name: string): Promise<void>;
  /** Other mappings' journals, from which undo learns of later runs that loaded the same records. */
  others?(): Promise<readonly JournalStore[]>;
  /** Room for a change set while it is planned and applied. Without it, that is held in memory. */
  spool?(): Spool;
}

export interface JournalFile {
  /** Resolves once the lines would survive a crash. Calls do not overlap. */
  append(lines: readonly string[]): Promise<void>;
  close(): Promise<void>;
}

const CHANGES_SUFFIX = '_changes';

export async function locked<Result>(
  store: JournalStore,
  work: () => Promise<Result>,
): Promise<Result> {
  const unlock = await store.lock();
  try {
    return await work();
  } finally {
    await unlock();
  }
}

export function spoolIn(store: JournalStore): Spool {
  return store.spool?.() ?? memorySpool();
}

/** The name under which a reviewed run keeps its change set, until it has finished. */
export function changesName(journal: string): string {
  return journal + CHANGES_SUFFIX;
}

/** `undefined` for the name of a journal. */
export function journalOfChanges(name: string): string | undefined {
  return name.endsWith(CHANGES_SUFFIX) ? name.slice(0, -CHANGES_SUFFIX.length) : undefined;
}

/** The names of the runs' journals. */
export async function latestFirst(store: JournalStore): Promise<string[]> {
  const names = (await store.list()).filter((name) => journalOfChanges(name) === undefined);
  return names.sort().reverse();
}

/** One line of a journal, whose first has the format's version. `tells` is what it is needed for. */
export function parseLine<Entry extends object>(
  line: string,
  name: string,
  format: { readonly version: number; readonly tells: string },
): Entry {
  let entry: Entry & { version?: number };
  try {
    entry = JSON.parse(line) as Entry;
  } catch (cause) {
    throw new Refusal(
      'RESUME',
      `The journal ${name} is damaged, so dvload cannot tell ${format.tells}. Check the records, then run with --restart.`,
      { cause },
    );
  }
  if ((entry.version ?? 0) <= format.version) return entry;
  throw new Refusal('RESUME', `The journal ${name} was written by a newer dvload. Update dvload.`);
}
