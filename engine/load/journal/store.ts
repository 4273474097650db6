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
