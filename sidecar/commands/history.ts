import { Command } from 'commander';
import { groupBy } from '../../engine/collections.ts';
import { deleteJournals, hasEnded, runInWords, type PastRun } from '../../engine/jobs/history.ts';
import { Refusal } from '../../engine/refusal.ts';
import { count, quote } from '../../engine/wording.ts';
import { isChangeSetFile } from '../files/change-set-files.ts';
import type { JournalFolder } from '../files/journal-folder.ts';
import { findReports, type ReportFiles } from '../files/run-reports.ts';
import { pastRunsIn, runsOf } from '../jobs/runs-of.ts';
import { localTime, note, say, sayJson, warn } from '../terminal/output.ts';

interface HistoryOptions {
  readonly delete?: string;
  readonly json?: boolean;
}

export function historyCommand(): Command {
  return new Command('history')
    .description("list a mapping's past runs, or delete their journals")
    .argument('<mapping>', 'a .dvmap.json file, or a .dvchanges file')
    .option('--delete <id>', 'delete the journal of this run, or with "all" of each that has ended')
    .option('--json', 'print the runs as JSON')
    .action(history);
}

type Listed = PastRun & { readonly journals: JournalFolder };

async function history(file: string, options: HistoryOptions): Promise<void> {
  const places = await runsOf(file);
  let past: Listed[] = [];
  for (const place of places.toReversed()) {
    const { journals } = place;
    past.push(...(await pastRunsIn(place, warn)).map((run) => ({ ...run, journals })));
  }
  if (options.delete !== undefined) past = await forget(past, options.delete);

  const runs: (PastRun & ReportFiles)[] = [];
  for (const { journals, ...run } of past) {
    runs.push({ ...run, ...(await findReports(journals.logDir, run)) });
  }
  const folders = [...new Set(places.map(({ journals }) => journals.folder))];
  if (options.json) return sayJson({ journalFolder: folders[0], runs });
  if (runs.length === 0)
    return say(`This ${isChangeSetFile(file) ? 'change set' : 'mapping'} has no runs.`);
  runs.forEach(sayPastRun);
  say(
    `The journals are in ${folders.join(' and ')}. They hold the loaded values and the old ones.`,
    'dim',
  );
  say('--delete removes one, and its run can then be neither resumed nor undone.', 'dim');
}

function sayPastRun(run: PastRun & ReportFiles): void {
  say(`${localTime(run.startedAt)}  ${run.runId}  ${run.status}`, 'bold');
  say(`  ${run.source} into ${run.table} at ${run.environmentUrl} (${run.mode})`);
  say(`  ${runInWords(run)}`);
  if (run.failedRowsFile) say(`  Failed rows: ${run.failedRowsFile}`);
  if (run.logFile) say(`  Log: ${run.logFile}`);
  say();
}

/** Gives the runs that remain. An unfinished one needs its journal, and goes only by its id. */
async function forget(runs: Listed[], which: string): Promise<Listed[]> {
  const isAll = which === 'all';
  const chosen = runs.filter((run) =>
    isAll ? hasEnded(run) : run.runId.startsWith(which.toLowerCase()),
  );
  if (!isAll && (chosen.length !== 1 || which === '')) {
    const fault = chosen.length === 0 ? 'no run' : 'no single run';
    throw new Refusal(
      'USAGE',
      `This mapping has ${fault} ${quote(which)}. "dvload history" lists their ids.`,
    );
  }
  for (const [journals, some] of groupBy(chosen, (run) => run.journals)) {
    await deleteJournals(
      journals,
      some.map(({ journal }) => journal),
    );
  }
  note(
    `Deleted ${count(chosen.length, 'journal')}. Logs and failed rows stay until you delete them.`,
  );
  return runs.filter((run) => !chosen.includes(run));
}
