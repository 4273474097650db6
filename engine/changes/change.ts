import type { Fields } from '../dataverse/records/record.ts';
import type { SourceRow } from '../source/source.ts';
import type { Conflict } from './conflict.ts';
import type { Problem } from './problem.ts';

/** One record's write, as plain data: the plan makes it, the journal keeps it, apply sends it. */
export interface Change {
  /**
   * A source row, a row's second write that had to wait for other rows, a record that
   * `createIfMissing` needs, or a record that sync removes. In an undo: a record that is taken
   * back, or a link that is cleared so that it can be.
   */
  readonly purpose: 'row' | 'link' | 'lookup' | 'removal' | 'undo' | 'unlink';
  readonly row?: SourceRow;
  readonly action: 'create' | 'update' | 'delete';
  /** The logical name. */
  readonly table: string;
  readonly id: string;
  readonly values: Fields;
  /** What the record held: in the columns that an update writes, or before it is deleted. */
  readonly old?: Fields;
  /** What Dataverse takes only in an update, written once the record has been created. */
  readonly afterwards?: Fields;
  /** `afterwards` points at rows that come later, so it is left to a `link` change. */
  readonly awaitsRows?: boolean;
  /**
   * Present when the source chose a new record's id, which may then have been taken all along:
   * the columns that must hold our values before a record with that id counts as ours.
   */
  readonly provedBy?: readonly string[];
  /** The version of the record that it was planned for. Any other version overtakes it. */
  readonly etag?: string;
  /** A later change is made to this record too, and a request that lands late must not undo that. */
  readonly isFollowed?: boolean;
}

/** What the plan says of one source row. Doing nothing is a decision too. */
export type Decision =
  | {
      readonly kind: 'write';
      readonly row: SourceRow;
      readonly change: Change;
      readonly overwrites?: Conflict;
    }
  /** `exists`: left alone. In delete mode that is a row with no record, whose `id` is empty. */
  | { readonly kind: 'unchanged' | 'exists'; readonly row: SourceRow; readonly id: string }
  | {
      readonly kind: 'failed';
      readonly row: SourceRow;
      readonly problems: readonly Problem[];
    };

/** What became of a change. */
export type Fate =
  | { readonly kind: 'written' }
  /** `incomplete`: the record was created, and it is the write after that which was refused. */
  | { readonly kind: 'refused'; readonly problem: Problem; readonly incomplete?: boolean }
  /** Not written. Someone may have created, changed or deleted the record since it was planned. */
  | { readonly kind: 'overtaken'; readonly problem: Problem }
  /** Not written, because the run stopped. */
  | { readonly kind: 'withdrawn' }
  /** Sent and never answered. */
  | { readonly kind: 'unknown' };

/** Tells a run's changes apart. A row has one change under way at a time. */
export function changeKey({ row, id }: Change): number | string {
  return row ? row.index : id;
}
