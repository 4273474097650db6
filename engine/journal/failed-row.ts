import type { Overflow } from '../changes/overflow.ts';
import type { Problem } from '../changes/problem.ts';
import type { SourceRow } from '../source/source.ts';

export interface FailedRow {
  readonly row: SourceRow;
  readonly problems: readonly Problem[];
  /** The record that stands for this row already, though it is incomplete. */
  readonly recordId?: string;
}

/** Far more than a message quotes, and than any value that is worth a replacement. */
const LONGEST_VALUE = 4000;
const MOST_CAUSES_SHARED = 100;

/** A failed row as it is held until its job ends. A long cell is then whole only in the row. */
export function heldFailure({ row, problems, recordId }: FailedRow, overflow: Overflow): FailedRow {
  const held = overflow.row(row);
  return { row: held, problems: held === row ? problems : problems.map(slim), recordId };
}

/** The causes of the latest problems. Each row that is read back from JSON has a copy of its own. */
const causes = new Map<string, string>();

function slim(problem: Problem): Problem {
  const { value = '' } = problem;
  if (causes.size >= MOST_CAUSES_SHARED) causes.clear();
  const cause = causes.get(problem.cause) ?? problem.cause;
  causes.set(cause, cause);
  if (value.length <= LONGEST_VALUE) return { ...problem, cause };
  // The copy lets go of the long text, which a slice of it would keep.
  return { ...problem, cause, value: structuredClone(`${value.slice(0, LONGEST_VALUE)}…`) };
}
