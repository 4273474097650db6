import { undoInWords } from '../../engine/report/counts-in-words.ts';
import type { UndoOutcome } from '../../engine/jobs/undo.ts';
import { reasonsOf, undoLines, type UndoLine } from '../../engine/report/undo-report.ts';
import { count } from '../../engine/wording.ts';
import { sayGrid, shorten } from './grid.ts';
import { localTime, say } from './output.ts';

const MOST_LINES = 20;

/** What an undo would do or, once it has run, what it did. */
export function sayUndo(outcome: UndoOutcome): void {
  const { result, run } = outcome;
  const lines = undoLines(outcome);
  const counts = undoInWords({ ...result, left: result.left.length }, result.dryRun);
  if (result.dryRun) {
    const { runId, source, startedAt, environmentUrl } = run.state.run;
    say(`Run ${runId} loaded ${source.name} into ${environmentUrl} at ${localTime(startedAt)}.`);
    sayChanges(lines.filter(({ action }) => action !== 'leave'));
  }
  const reasons = [...reasonsOf(lines, 'fail'), ...reasonsOf(lines, 'leave')];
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

function sayChanges(lines: readonly UndoLine[]): void {
  const shown = (text = ''): string => shorten(text) || '(blank)';
  sayGrid(
    lines
      .slice(0, MOST_LINES)
      .map(({ action, table, id, name, detail, now, restored }) => [
        ` `,
        action,
        table,
        name === id ? id : shorten(name),
        action === 'restore' ? `${detail}: ${shown(now)} -> ${shown(restored)}` : '',
      ]),
  );
  if (lines.length > MOST_LINES) say(`   And ${count(lines.length - MOST_LINES, 'more change')}.`);
}
