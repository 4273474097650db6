import { visitAll } from '../event-loop.ts';
import { groupAll } from '../collections.ts';
import { count, listSome, quote } from '../wording.ts';
import type { FailedRow } from '../journal/run-state.ts';
import { problemMessage, type Problem } from '../changes/problem.ts';

interface Occurrence {
  readonly problem: Problem;
  /** Absent for a removal. */
  readonly rowNumber?: number;
}

/** Failures with one cause. */
export interface ProblemGroup {
  /** The first of them. */
  readonly problem: Problem;
  readonly size: number;
  /** Empty for removals. */
  readonly rowNumbers: readonly number[];
  /** The rows that hold each of the cells at fault, the commonest first. */
  readonly values: readonly {
    readonly value: string;
    readonly rowNumbers: readonly number[];
    /** That of the first of those rows. */
    readonly detail?: string;
  }[];
}

/** Dataverse and its plug-ins put the row's own ids, values and lengths into their messages. */
function withoutParticulars(cause: string): string {
  return cause.replace(/'[^']*'|"[^"]*"|\S*[\d@]\S*/g, '…');
}

/** The commonest cause first. */
export async function groupProblems(
  failedRows: readonly FailedRow[],
  failedRemovals: Iterable<Problem> = [],
): Promise<ProblemGroup[]> {
  const occurrences: Occurrence[] = [];
  await visitAll(failedRows, ({ row, problems }) => {
    for (const problem of problems) occurrences.push({ problem, rowNumber: row.number });
  });
  for (const problem of failedRemovals) occurrences.push({ problem });
  const kinds = new Map<string, string>();
  const alike = await groupAll(occurrences, ({ problem: { code, column, cause }, rowNumber }) => {
    if (!kinds.has(cause)) kinds.set(cause, withoutParticulars(cause));
    return [rowNumber === undefined, code, column, kinds.get(cause)].join('\0');
  });
  const groups: ProblemGroup[] = [];
  for (const some of alike.values()) groups.push(...(await toGroup(some)));
  return groups.sort((a, b) => b.size - a.size);
}

async function toGroup(occurrences: readonly Occurrence[]): Promise<ProblemGroup[]> {
  const numbersOf = (some: readonly Occurrence[]): number[] =>
    some.flatMap(({ rowNumber }) => rowNumber ?? []);
  const values: ProblemGroup['values'][number][] = [];
  await visitAll(await groupAll(occurrences, ({ problem }) => problem.value), ([value, some]) => {
    const detail = some[0]?.problem.detail;
    if (value === undefined) return;
    values.push({ value, rowNumbers: numbersOf(some), ...(detail && { detail }) });
  });
  values.sort((a, b) => b.rowNumbers.length - a.rowNumbers.length);
  const size = occurrences.length;
  const rowNumbers = numbersOf(occurrences);
  return occurrences.slice(0, 1).map(({ problem }) => ({ problem, size, rowNumbers, values }));
}

/** Such as "Row 7", "1,200 rows (2, 3, 4 and 1,197 more)" or "3 removals". */
export function placeOf({ rowNumbers, size }: Pick<ProblemGroup, 'rowNumbers' | 'size'>): string {
  if (rowNumbers.length === 0) return count(size, 'removal');
  if (rowNumbers.length === 1) return `Row ${rowNumbers[0]}`;
  return `${count(rowNumbers.length, 'row')} (${listSome(rowNumbers, 3)})`;
}

/** One line for each cause of failure. */
export async function problemLines(
  ...failures: Parameters<typeof groupProblems>
): Promise<string[]> {
  return (await groupProblems(...failures)).map((group) => {
    const { problem, values } = group;
    const others = values.flatMap(({ value }) => (value === problem.value ? [] : quote(value)));
    const likewise = others.length > 0 ? ` Likewise ${listSome(others, 3)}.` : '';
    const column = problem.column === undefined ? '' : `, ${problem.column}`;
    return `${placeOf(group)}${column}: ${problemMessage(problem)}${likewise}`;
  });
}
