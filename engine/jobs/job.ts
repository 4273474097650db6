import type { Environment } from '../dataverse/client.ts';
import type { Column, Table } from '../dataverse/metadata/table.ts';
import type { Foresight } from '../dataverse/records/foresight.ts';
import type { Mapping } from '../mapping/mapping.ts';
import type { SourceFile } from '../source/source.ts';
import type { Change, Decision } from '../changes/change.ts';
import type { StoredRun } from '../journal/earlier-run.ts';
import type { JournalStore } from '../journal/store.ts';

export type Progress =
  | { readonly phase: 'reading'; readonly done: number }
  | { readonly phase: 'matching' }
  | {
      readonly phase: 'loading';
      readonly done: number;
      readonly total: number;
      readonly failed: number;
      /** Every row before this index has been dealt with. */
      readonly frontier: number;
    }
  | { readonly phase: 'removing' | 'undoing'; readonly done: number; readonly total: number }
  /** Dataverse has asked for a pause until this time on the clock. */
  | { readonly phase: 'waiting'; readonly until: number };

/** What it takes to show a plan's changes. */
export interface Layout {
  /** By logical name: the table that is loaded, and those that its lookups point at. */
  readonly tables: ReadonlyMap<string, Table>;
  /** The columns that the plan can write, with the headers and cells that feed each. */
  readonly columns: readonly {
    readonly column: Column;
    readonly labels: readonly string[];
    readonly positions: readonly number[];
    readonly isKey: boolean;
  }[];
}

/** Sees the plan as it is made. A row that is planned again is shown again. */
export interface PlanObserver {
  start(layout: Layout): void;
  rows(decisions: readonly Decision[]): void;
  /** Records for `createIfMissing`, and sync's removals. */
  others(changes: readonly Change[]): void;
}

/** What the user has said of removals and conflicts. It holds for a resume too. */
export interface Allowances {
  /** Sync may remove this many records, whatever its guards say of that number. */
  readonly allowRemovals?: number;
  readonly allowCascade?: boolean;
  /** The ids that a preview showed. No other record is removed. */
  readonly reviewedRemovals?: readonly string[];
  /** Write an export's conflicts all the same: every one, or those with these `version`s. */
  readonly overwriteConflicts?: boolean | readonly string[];
}

/** Everything that one load needs. */
export interface LoadJob extends Allowances {
  readonly mapping: Mapping;
  readonly file: SourceFile;
  readonly environment: Environment;
  readonly journals: JournalStore;
  /** Plan everything and write nothing, to Dataverse or to the journal. */
  readonly dryRun?: boolean;
  /** What to do about an unfinished run of this mapping. */
  readonly unfinished?: 'resume' | 'restart';
  /** The journal of the run to resume, where that may not be the mapping's latest. */
  readonly resumes?: string;
  /** For a dry run: what the dry runs before it would have written. */
  readonly foresight?: Foresight;
  readonly maxAttempts?: number;
  /** Cancels the run. Requests under way are seen through, so that the result is exact. */
  readonly signal?: AbortSignal;
  readonly observer?: PlanObserver;
  readonly onProgress?: (progress: Progress) => void;
  /** Each warning as it arises. They are all in the result too. */
  readonly onWarning?: (warning: string) => void;
  /** Called under the lock, once a new run has passed every guard. Throwing stops it unwritten. */
  readonly onStart?: () => Promise<void>;
  /** Called with the name of the run's journal, new or resumed, before anything is added to it. */
  readonly onJournal?: (name: string) => Promise<void>;
  /** For a dry run: changes that it would have made. */
  readonly onForeseen?: (changes: readonly Change[]) => void;
  /** A run that was killed, and so left no reports, is being given up for this one. */
  readonly onAbandon?: (run: StoredRun) => Promise<void>;
}
