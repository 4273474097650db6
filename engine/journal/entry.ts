import { yieldToEventLoop } from '../event-loop.ts';
import type { Flaws, RequestRecord } from '../dataverse/gateway.ts';
import type { Fields } from '../dataverse/records/record.ts';
import type { Cell, SourceRow } from '../source/source.ts';
import type { Change, Fate } from '../changes/change.ts';
import type { Allowances } from '../jobs/job.ts';
import type { Problem } from '../changes/problem.ts';
import type { Counts } from '../report/result.ts';
import type { Stop } from '../apply/run-control.ts';
import { parseLine, type JournalStore } from './store.ts';

export const JOURNAL_VERSION = 1;
const FORMAT = { version: JOURNAL_VERSION, tells: 'what its run wrote' };

/** The first entry of every journal. */
export interface RunEntry extends Allowances {
  readonly type: 'run';
  readonly version: number;
  readonly runId: string;
  readonly startedAt: string;
  readonly environmentUrl: string;
  /** The name of the loaded table's id column. */
  readonly primaryId: string;
  /** Those of the gateway that read the old values. */
  readonly flaws?: Flaws;
  /** As it ran, but for the webhook's address, which is a secret. */
  readonly mapping: Readonly<Record<string, unknown>>;
  readonly source: {
    readonly name: string;
    readonly fingerprint: string;
    readonly total: number;
    /** A file of failed rows. Its run neither waits for the run that they came from, nor ends it. */
    readonly partial?: boolean;
    readonly headers: readonly string[];
    readonly conventions: Readonly<Record<string, unknown>>;
  };
}

export interface EndEntry {
  readonly type: 'end';
  readonly finishedAt: string;
  /** Absent when all the work is done. */
  readonly stop?: Stop;
  readonly retries: number;
  readonly warnings: readonly string[];
  /** For a list of runs, which can then pass over the rows. */
  readonly counts?: Counts;
}

export interface UndoEndEntry extends Pick<EndEntry, 'finishedAt' | 'stop'> {
  readonly type: 'undo-end';
  readonly deleted: number;
  readonly restored: number;
  readonly left: number;
  readonly failed: number;
}

/** One line of a journal. */
export type Entry =
  | RunEntry
  | { readonly type: 'resume'; readonly at: string }
  | { readonly type: 'request'; readonly request: RequestRecord }
  /** Rows that need no write, by index, and rows that fail without one. */
  | {
      readonly type: 'decided';
      readonly unchanged: readonly number[];
      readonly exists: readonly number[];
      /** The records of `unchanged`, and then those of `exists`. */
      readonly ids: readonly string[];
      readonly failed: readonly {
        readonly row: SourceRow;
        readonly problems: readonly Problem[];
      }[];
    }
  /** On disk before the changes are sent. */
  | { readonly type: 'intent'; readonly changes: readonly Change[] }
  /** By `changeKey`. A change that has an intent and no fate may have been written. */
  | {
      readonly type: 'fates';
      readonly written: readonly (number | string)[];
      readonly others: readonly (readonly [number | string, Fate])[];
    }
  /** The ETags of new records, and what one of them holds in the columns that it was not given. */
  | {
      readonly type: 'versions';
      readonly table: string;
      readonly ids: readonly string[];
      readonly etags: readonly string[];
      readonly untouched?: Fields;
    }
  | EndEntry
  /** The entries after it are the undo's. */
  | { readonly type: 'undo'; readonly at: string }
  | UndoEndEntry;

/** JSON would turn a date cell into text, which it then could not be told from. */
function mapRows(entry: Entry, mapCell: (cell: Cell) => unknown): Entry {
  const mapRow = (row: SourceRow): SourceRow => ({
    ...row,
    cells: row.cells.map(mapCell) as Cell[],
  });
  switch (entry.type) {
    case 'intent':
      return {
        ...entry,
        changes: entry.changes.map((change) => ({
          ...change,
          row: change.row && mapRow(change.row),
        })),
      };
    case 'decided':
      return {
        ...entry,
        failed: entry.failed.map((failure) => ({ ...failure, row: mapRow(failure.row) })),
      };
    default:
      return entry;
  }
}

/** `type` comes first in each line, so that a reader can pass over lines without parsing them. */
export function formatEntry(entry: Entry): string {
  const { type, ...rest } = mapRows(entry, (cell) =>
    cell instanceof Date ? { date: cell.toISOString() } : cell,
  );
  return JSON.stringify({ type, ...rest });
}

function reviveCell(cell: unknown): unknown {
  const { date } = (cell ?? {}) as { date?: string };
  return date === undefined ? cell : new Date(date);
}

/** The entries of one journal, or only those of some types. */
export async function* readEntries(
  store: JournalStore,
  name: string,
  types?: readonly Entry['type'][],
): AsyncGenerator<Entry> {
  const starts = types?.map((type) => `{"type":"${type}"`);
  for await (const line of store.read(name)) {
    await yieldToEventLoop();
    if (starts && !starts.some((start) => line.startsWith(start))) continue;
    yield mapRows(parseLine<Entry>(line, name, FORMAT), reviveCell);
  }
}
