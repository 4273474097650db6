import { access, constants, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { LoadJob } from '../../engine/jobs/job.ts';
import type { RunState } from '../../engine/journal/run-state.ts';
import { changesWorkbook } from '../../engine/report/changes-workbook.ts';
import { RecordedPlan } from '../../engine/report/review-lines.ts';
import { hasErrors, loadResult, type LoadResult } from '../../engine/report/result.ts';
import { changeSource, runLoad } from '../../engine/jobs/load.ts';
import type { Mapping } from '../../engine/mapping/mapping.ts';
import { Refusal } from '../../engine/refusal.ts';
import { refreshWorkbook } from '../excel/refresh.ts';
import { Checkpoint } from '../files/checkpoint.ts';
import { openSourceAt } from '../files/input-files.ts';
import { logDirOf, mappingJournals } from '../files/journal-folder.ts';
import { writeReports, type ReportFiles } from '../files/run-reports.ts';
import { curbHeapGrowth } from './heap-growth.ts';

/** A load whose mapping, source and reports are files. */
export interface FileRun extends Omit<LoadJob, 'file' | 'journals' | 'observer' | 'onAbandon'> {
  readonly mappingFile: string;
  readonly workbook: string;
  /** Refresh the workbook's queries first, unless a run of it is being resumed. */
  readonly refresh?: boolean;
  readonly onRefresh?: (underWay: boolean) => void;
  readonly failedRows?: boolean;
  /** Where to write the plan's old and new values. */
  readonly changes?: string;
}

export interface FileRunOutcome {
  readonly result: LoadResult & ReportFiles;
  readonly state: RunState;
  /** A dry run has no journal to resume from, nor has one that was cancelled before it began. */
  readonly journalled: boolean;
  /** The workbook of changes, if one was asked for and could be written. */
  readonly changesFile?: string;
}

export function exitCodeOf(result: Parameters<typeof hasErrors>[0]): number {
  return hasErrors(result) ? 1 : 0;
}

/** A mapping with the limits that one run gives in place of its own. */
export function withLimits(
  mapping: Mapping,
  {
    maxErrors = mapping.maxErrors,
    concurrency = mapping.concurrency,
  }: Partial<Pick<Mapping, 'maxErrors' | 'concurrency'>>,
): Mapping {
  return { ...mapping, maxErrors, concurrency };
}

/** Runs a load and writes its reports. It prints nothing. */
export async function executeRun(run: FileRun): Promise<FileRunOutcome> {
  const { mapping, workbook, dryRun, changes } = run;
  const mappingFile = path.resolve(run.mappingFile);
  if (changes !== undefined) await checkChangesPath(changes, workbook);
  const logDir = logDirOf(mappingFile, mapping);
  const journals = mappingJournals(mappingFile, mapping);
  if (run.refresh && run.unfinished !== 'resume') {
    await changeSource({ ...run, journals }, () => {
      run.onRefresh?.(true);
      return refreshWorkbook(workbook, run.signal).finally(() => run.onRefresh?.(false));
    });
  }
  const file = await openSourceAt(workbook);
  const checkpoint = dryRun
    ? undefined
    : new Checkpoint(logDir, mappingFile, workbook, mapping.batchSize);
  const observer = changes === undefined ? undefined : new RecordedPlan();
  const laterWarnings: string[] = [];
  const warn = (warning: string): void => {
    laterWarnings.push(warning);
    run.onWarning?.(warning);
  };
  const reporting = { logDir, journals, failedRows: run.failedRows ?? true, warn };

  const { result, state, journal } = await runLoad({
    ...run,
    file,
    journals,
    observer,
    onProgress: (progress) => {
      if (progress.phase === 'reading') curbHeapGrowth(progress.done);
      if (progress.phase === 'loading') checkpoint?.advance(progress.frontier);
      run.onProgress?.(progress);
    },
    onAbandon: async (killed) => {
      const given = { dryRun: false, warnings: [], finishedAt: killed.state.run.startedAt };
      await writeReports(killed, await loadResult(killed.state, given), reporting);
    },
  });

  // Rows may have been written by now, so whatever fails from here on must only warn.
  const files = journal
    ? await writeReports({ name: journal, state }, result, reporting)
    : { logFile: null, failedRowsFile: null };
  if (state.finished) checkpoint?.remove();
  let changesFile: string | undefined;
  if (observer && changes !== undefined) {
    try {
      await writeFile(changes, await changesWorkbook(observer));
      changesFile = changes;
    } catch (error) {
      warn(`${changes} could not be written: ${(error as Error).message}`);
    }
  }
  const warnings = [...result.warnings, ...laterWarnings];
  return {
    result: { ...result, warnings, ...files },
    state,
    journalled: journal !== undefined,
    changesFile,
  };
}

async function checkChangesPath(changes: string, workbook: string): Promise<void> {
  const refuse = (why: string): never => {
    throw new Refusal('USAGE', `--changes ${changes} ${why}`);
  };
  if (!/\.xlsx$/i.test(changes)) refuse('must end in .xlsx.');
  // The file systems of Windows and macOS ignore case.
  if (path.resolve(changes).toLowerCase() === path.resolve(workbook).toLowerCase()) {
    refuse('would overwrite the source. Give another name.');
  }
  await access(path.dirname(changes), constants.W_OK).catch(() =>
    refuse('is in a folder that is missing or cannot be written to.'),
  );
}

export function unfinishedChoice({
  resume,
  restart,
}: {
  readonly resume?: boolean;
  readonly restart?: boolean;
}): LoadJob['unfinished'] {
  if (resume) return 'resume';
  return restart ? 'restart' : undefined;
}
