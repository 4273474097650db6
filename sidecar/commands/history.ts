import { existsSync } from 'node:fs';
import path from 'node:path';
import { Command, Option } from 'commander';
import { groupBy } from '../../engine/collections.ts';
import { deleteJournals, hasEnded, runInWords, type PastRun } from '../../engine/jobs/history.ts';
import { laterInWords, saveRuns } from '../../engine/jobs/save-runs.ts';
import { runIdIn } from '../../engine/journal/earlier-run.ts';
import { isRunsFile, RUNS_EXTENSION } from '../../engine/journal/runs-file.ts';
import { textOf } from '../../engine/line-files.ts';
import { Refusal } from '../../engine/refusal.ts';
import { count } from '../../engine/wording.ts';
import { createPrivateFile } from '../files/private-files.ts';
import { findReports, type ReportFiles } from '../files/run-reports.ts';
import { historyOf, namedRun, ownerOfRuns, runsAt, type ListedRun } from '../jobs/runs-of.ts';
import { localTime, note, say, sayJson, warn } from '../terminal/output.ts';
import { checkInline, inlineOption, type InlineChoice } from './options/inline.ts';

interface HistoryOptions extends InlineChoice {
  readonly delete?: string;
  readonly save?: string;
  readonly run?: string;
  readonly json?: boolean;
}

export function historyCommand(): Command {
  return new Command('history')
    .description('list past runs, save them to a file or open one, or delete their journals')
    .argument('[mapping]', 'a .dvmap.json, .dvplan.json, .dvchanges or .dvruns file')
    .addOption(
      new Option(
        '--save <file.dvruns>',
        'save the runs, so that they can be undone anywhere',
      ).conflicts('delete'),
    )
    .option('--run <id>', "with --save: only this run, by its id or that id's first characters")
    .option('--delete <id>', 'delete the journal of this run, or with "all" of each that has ended')
    .addOption(inlineOption())
    .option('--json', 'print the runs as JSON')
    .action(history);
}

async function history(file: string | undefined, options: HistoryOptions): Promise<void> {
  checkInline(file, options);
  checkSave(options);
  const places = await historyOf(file, { note, warn });
  let past = await runsAt(places, warn);
  if (options.delete !== undefined) past = await forget(file, past, options.delete);
  if (options.run !== undefined) past = [namedRun(file, past, options.run)];
  const saved = options.save === undefined ? undefined : await save(options.save, past);

  const runs: (PastRun & ReportFiles)[] = [];
  for (const { journals, ...run } of past) {
    runs.push({ ...run, ...(await findReports(journals.logDir, run)) });
  }
  const folders = [...new Set(places.map(({ journals }) => journals.folder))];
  if (options.json) return sayJson({ journalFolder: folders[0], runs, ...saved });
  if (saved) {
    const what = count(saved.savedRuns.length, 'run');
    return say(`Saved ${what} to ${saved.runsFile}. It holds the loaded values and the old ones.`);
  }
  if (runs.length === 0) return say(`${ownerOfRuns(file)} has no runs.`);
  runs.forEach(sayPastRun);
  say(
    `The journals are in ${folders.join(' and ')}. They hold the loaded values and the old ones.`,
    'dim',
  );
  say('--delete removes one, and its run can then be neither resumed nor undone.', 'dim');
  say('--save puts the runs in a file, from which they can be undone anywhere.', 'dim');
}

/** An earlier file may hold the only copy of a run, so none is replaced. */
function checkSave({ save: file, run }: HistoryOptions): void {
  if (file === undefined) {
    if (run !== undefined) throw new Refusal('USAGE', '--run goes with --save.');
  } else if (!isRunsFile(file)) {
    throw new Refusal('USAGE', `--save ${file} must end in ${RUNS_EXTENSION}.`);
  } else if (existsSync(file)) {
    throw new Refusal(
      'USAGE',
      `--save ${file} exists, and may hold the only copy of a run. Give another name.`,
    );
  }
}

async function save(
  file: string,
  chosen: readonly ListedRun[],
): Promise<{ runsFile: string; savedRuns: string[] }> {
  const toSave = await saveRuns(chosen, warn);
  await createPrivateFile(file, textOf(toSave.lines())).catch((cause: Error) => {
    throw new Refusal('USAGE', `${file} could not be written: ${cause.message}`, { cause });
  });
  const later = laterInWords(toSave);
  if (later) note(later);
  const savedRuns = toSave.runs.map(({ name }) => runIdIn(name)).reverse();
  return { runsFile: path.resolve(file), savedRuns };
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
async function forget(
  file: string | undefined,
  runs: ListedRun[],
  which: string,
): Promise<ListedRun[]> {
  const chosen = which === 'all' ? runs.filter(hasEnded) : [namedRun(file, runs, which)];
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
