import type { UndoOutcome } from '../../engine/jobs/undo.ts';
import { undoInWords } from '../../engine/report/counts-in-words.ts';
import { firstUndoLines, type UndoLine } from '../../engine/report/undo-report.ts';
import { count } from '../../engine/wording.ts';
import { sayGrid, shorten } from './grid.ts';
import { localTime, say } from './output.ts';

const MOST_LINES = 20;

/** What an undo would do or, once it has run, what it did. */
export async function sayUndo(outcome: UndoOutcome): Promise<void> {
  const { result, run } = outcome;
  const { changes, changeCount, reasons } = await firstUndoLines(outcome, MOST_LINES);
  const counts = undoInWords({ ...result, left: result.left.length }, result.dryRun);
  const { runId, source, startedAt, environmentUrl } = run.state.run;
  say(`Run ${runId} loaded ${source.name} into ${environmentUrl} at ${localTime(startedAt)}.`);
  if (result.dryRun) sayChanges(changes, changeCount);
  for (const reason of reasons.slice(0, MOST_LINES)) say(reason, 'yellow');
  if (reasons.length > MOST_LINES) {
    say(
      `And ${count(reasons.length - MOST_LINES, 'more reason')}; --json lists every record.`,
      'yellow',
    );
  }
  say(result.dryRun ? `Undo: ${counts}.` : `Undone: ${counts}.`, 'bold');
  if (result.stopped) {
    say(`${result.stopped.message} The undo is unfinished: run it again to carry it on.`, 'yellow');
  }
}

function sayChanges(lines: readonly UndoLine[], total: number): void {
  const shown = (text = ''): string => shorten(text) || '(blank)';
  sayGrid(
    lines.map(({ action, table, id, name, detail, now, restored }) => [
      ` `,
      action,
      table,
      name === id ? id : shorten(name),
      action === 'restore' ? `${detail}: ${shown(now)} -> ${shown(restored)}` : '',
    ]),
  );
  if (total > lines.length) say(`   And ${count(total - lines.length, 'more change')}.`);
}
