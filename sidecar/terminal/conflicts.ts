import { conflictInWords, conflictIn, lastChange } from '../../engine/changes/conflict.ts';
import type { FailedRow } from '../../engine/journal/run-state.ts';
import { count, quote } from '../../engine/wording.ts';
import { say } from './output.ts';

const MOST_CONFLICTS = 20;

/** Each conflict of an export with its values, and the ways to settle them. */
export function sayConflicts(failedRows: readonly FailedRow[]): void {
  const conflicts = failedRows.flatMap(({ row, problems }) => {
    const conflict = conflictIn(problems);
    return conflict ? { row, conflict } : [];
  });
  if (conflicts.length === 0) return;
  say('These records have changed since the export, and their rows are left out:', 'yellow');
  for (const { row, conflict } of conflicts.slice(0, MOST_CONFLICTS)) {
    const name = conflict.name === undefined ? conflict.id : quote(conflict.name);
    say(`  Row ${row.number}, ${name}, ${lastChange(conflict)}`);
    for (const line of conflictInWords(conflict)) say(`    ${line}`);
  }
  const others = conflicts.length - MOST_CONFLICTS;
  if (others > 0) say(`  And ${count(others, 'more conflict')}; --changes and --json list all.`);
  say(
    'To keep those changes, put them in the file or export again. To replace them with the file\'s values, give "dvload run" --overwrite-conflicts.',
    'yellow',
  );
}
