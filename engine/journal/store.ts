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
}

export interface JournalFile {
  /** Resolves once the lines would survive a crash. Calls do not overlap. */
  append(lines: readonly string[]): Promise<void>;
  close(): Promise<void>;
}

export async function latestFirst(store: JournalStore): Promise<string[]> {
  return (await store.list()).toSorted().toReversed();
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
