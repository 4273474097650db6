import { Command } from 'commander';
import {
  deleteJournals,
  hasEnded,
  listRuns,
  runInWords,
  type PastRun,
} from '../../engine/jobs/history.ts';
import { Refusal } from '../../engine/refusal.ts';
import { count, quote } from '../../engine/wording.ts';
import { readMappingFile } from '../files/input-files.ts';
import { logDirOf, mappingJournals, type JournalFolder } from '../files/journal-folder.ts';
import { findReports, type ReportFiles } from '../files/run-reports.ts';
import { localTime, note, say, sayJson, warn } from '../terminal/output.ts';

interface HistoryOptions {
  readonly delete?: string;
  readonly json?: boolean;
}

export function historyCommand(): Command {
  return new Command('history')
    .description("list a mapping's past runs, or delete their journals")
    .argument('<mapping>', 'a .dvmap.json file')
    .option('--delete <id>', 'delete the journal of this run, or with "all" of each that has ended')
    .option('--json', 'print the runs as JSON')
    .action(history);
}

async function history(mappingFile: string, options: HistoryOptions): Promise<void> {
  const mapping = await readMappingFile(mappingFile);
  const journals = mappingJournals(mappingFile, mapping);
  let past = await listRuns(journals, warn);
  if (options.delete !== undefined) past = await forget(journals, past, options.delete);

  const runs: (PastRun & ReportFiles)[] = [];
  for (const run of past) {
    runs.push({ ...run, ...(await findReports(logDirOf(mappingFile, mapping), run)) });
  }
  if (options.json) return sayJson({ journalFolder: journals.folder, runs });
  if (runs.length === 0) return say('This mapping has no runs.');
  runs.forEach(sayRun);
  say(
    `The journals are in ${journals.folder}. They hold the loaded values and the old ones.`,
    'dim',
  );
  say('--delete removes one, and its run can then be neither resumed nor undone.', 'dim');
}

function sayRun(run: PastRun & ReportFiles): void {
  say(`${localTime(run.startedAt)}  ${run.runId}  ${run.status}`, 'bold');
  say(`  ${run.source} into ${run.table} at ${run.environmentUrl} (${run.mode})`);
  say(`  ${runInWords(run)}`);
  if (run.failedRowsFile) say(`  Failed rows: ${run.failedRowsFile}`);
  if (run.logFile) say(`  Log: ${run.logFile}`);
  say();
}

/** Gives the runs that remain. An unfinished one needs its journal, and goes only by its id. */
async function forget(journals: JournalFolder, runs: PastRun[], which: string): Promise<PastRun[]> {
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
  await deleteJournals(
    journals,
    chosen.map(({ journal }) => journal),
  );
  note(
    `Deleted ${count(chosen.length, 'journal')}. Logs and failed rows stay until you delete them.`,
  );
  return runs.filter((run) => !chosen.includes(run));
}
