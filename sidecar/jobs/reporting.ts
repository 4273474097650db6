import type { PlannedLoad } from '../../engine/changes/change-set.ts';
import type { LoadOutcome, RunJob } from '../../engine/jobs/job.ts';
import { ChangesWorkbook } from '../../engine/report/changes-workbook.ts';
import { loadResult, type LoadResult } from '../../engine/report/result.ts';
import { lineBlocks } from '../../engine/report/review-lines.ts';
import type { JournalFolder } from '../files/journal-folder.ts';
import { CHANGES_WORKBOOK, writeOutput } from '../files/output-files.ts';
import { writeReports, type ReportFiles } from '../files/run-reports.ts';

export interface ReportSettings {
  /** `false` writes no workbook of failed rows. */
  readonly failedRows?: boolean;
  readonly onWarning?: (warning: string) => void;
}

/** What the program adds around a run: its log, and its workbook of failed rows. */
export function reporting(
  journals: JournalFolder,
  { failedRows = true, onWarning }: ReportSettings,
): Required<Pick<RunJob, 'onAbandon'>> & {
  report: (outcome: LoadOutcome) => Promise<LoadResult & ReportFiles>;
} {
  const warnings: string[] = [];
  const warn = (warning: string): void => {
    warnings.push(warning);
    onWarning?.(warning);
  };
  const options = { logDir: journals.logDir, journals, failedRows, warn };
  return {
    async onAbandon(killed) {
      const given = { dryRun: false, warnings: [], finishedAt: killed.state.run.startedAt };
      await writeReports(killed, await loadResult(killed.state, given), options);
    },
    // Rows may have been written by now, so whatever fails here only warns.
    async report({ result, state, journal: name }) {
      const files = name
        ? await writeReports({ name, state }, result, options)
        : { logFile: null, failedRowsFile: null };
      return { ...result, warnings: [...result.warnings, ...warnings], ...files };
    },
  };
}

/** The workbook that `--changes` asks for, if it does. */
export class ChangesFile {
  /** Its path, once it has been written. */
  written: string | undefined;
  readonly #settings: { readonly changes?: string } & ReportSettings;
  readonly #workbook = new ChangesWorkbook();

  constructor(settings: { readonly changes?: string } & ReportSettings) {
    this.#settings = settings;
  }

  readonly add = async (load: PlannedLoad): Promise<void> => {
    if (this.#settings.changes === undefined) return;
    await this.#workbook.add(load.header.layout, lineBlocks(load), load.header.step?.id);
  };

  /** The run has happened, so a failure only adds a warning to its result. */
  async write<Result extends { readonly warnings: readonly string[] }>(
    result: Result,
  ): Promise<Result> {
    const { changes, onWarning } = this.#settings;
    if (changes === undefined) return result;
    try {
      await writeOutput(changes, CHANGES_WORKBOOK, this.#workbook.bytes());
      this.written = changes;
      return result;
    } catch (error) {
      const warning = `${changes} could not be written: ${(error as Error).message}`;
      onWarning?.(warning);
      return { ...result, warnings: [...result.warnings, warning] };
    }
  }
}
