import { createReadStream } from 'node:fs';
import { access, open, writeFile, type FileHandle } from 'node:fs/promises';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import type { StoredRun } from '../../engine/journal/earlier-run.ts';
import type { PastRun } from '../../engine/jobs/history.ts';
import type { JournalStore } from '../../engine/journal/store.ts';
import { failedRowsWorkbook } from '../../engine/report/failed-rows-workbook.ts';
import { reportStem } from '../../engine/report/file-names.ts';
import type { LoadResult } from '../../engine/report/result.ts';
import { runLogLines } from '../../engine/report/run-log.ts';
import { hasCode } from '../system/error-code.ts';

/** Its run's id is among the first things that a log says. */
const LOG_OPENING_BYTES = 200;

export interface ReportOptions {
  readonly logDir: string;
  readonly journals: JournalStore;
  readonly failedRows: boolean;
  readonly warn: (warning: string) => void;
}

export interface ReportFiles {
  logFile: string | null;
  failedRowsFile: string | null;
}

/** Writes a run's log and failed rows. The run has happened, so a failure here only warns. */
export async function writeReports(
  run: StoredRun,
  result: LoadResult,
  { logDir, journals, failedRows, warn }: ReportOptions,
): Promise<ReportFiles> {
  const files: ReportFiles = { logFile: null, failedRowsFile: null };
  try {
    const { stem, log } = await createLog(logDir, run.state.run.source.name, result.finishedAt);
    try {
      for await (const lines of runLogLines(journals, run, result)) {
        if (lines.length > 0) await log.appendFile(`${lines.join('\n')}\n`);
      }
    } finally {
      await log.close();
    }
    files.logFile = path.join(logDir, `${stem}.jsonl`);
    if (failedRows && result.failed > 0) {
      const file = path.join(logDir, `failed_${stem}.xlsx`);
      await writeFile(file, await failedRowsWorkbook(run.state));
      files.failedRowsFile = file;
    }
  } catch (error) {
    const what = files.logFile ? 'failed-rows workbook' : 'run log';
    warn(`The ${what} could not be written: ${(error as Error).message}`);
  }
  return files;
}

/** Two runs of one workbook can end in the same second; the later takes the next free one. */
async function createLog(
  logDir: string,
  sourceName: string,
  at: string,
): Promise<{ stem: string; log: FileHandle }> {
  for (let time = Date.parse(at); ; time += 1000) {
    const stem = reportStem(sourceName, time);
    try {
      return { stem, log: await open(path.join(logDir, `${stem}.jsonl`), 'wx') };
    } catch (error) {
      if (!hasCode(error, 'EEXIST')) throw error;
    }
  }
}

/** The log and failed rows of a past run, where they are still in the log folder. */
export async function findReports(
  logDir: string,
  { runId, source, finishedAt }: PastRun,
): Promise<ReportFiles> {
  for (let later = 0; finishedAt && later < 10; later++) {
    const stem = reportStem(source, Date.parse(finishedAt) + later * 1000);
    const logFile = path.join(logDir, `${stem}.jsonl`);
    const opening = text(createReadStream(logFile, { end: LOG_OPENING_BYTES })).catch(() => '');
    if (!(await opening).includes(runId)) continue;
    const failedRows = path.join(logDir, `failed_${stem}.xlsx`);
    return {
      logFile,
      failedRowsFile: await access(failedRows).then(
        () => failedRows,
        () => null,
      ),
    };
  }
  return { logFile: null, failedRowsFile: null };
}
