import type { Environment } from '../dataverse/client.ts';
import type { LoadJob, Progress } from './job.ts';
import type { RunState } from '../journal/run-state.ts';
import type { JournalStore } from '../journal/store.ts';
import type { LoadResult } from '../report/result.ts';
import type { Mapping } from '../mapping/mapping.ts';
import type { SourceFile } from '../source/source.ts';
import type { PlanStep, RunPlan } from '../run-plan/plan-file.ts';

/** What a plan decides about one step's load. The host adds the rest. */
export type StepJob = Omit<LoadJob, 'file'>;

export interface StepOutcome {
  readonly result: LoadResult;
  readonly state: RunState;
}

/** A step's files and environment, as its host has found them. */
export interface StepInputs {
  readonly mapping: Mapping;
  /** The same object for all the steps that share a sign-in and a pacer. */
  readonly environment: Environment;
  readonly journals: JournalStore;
  /** Equal for steps that share their journals, and so cannot run together. */
  readonly journalsKey: string;
  /** Equal for steps that read one file. */
  readonly sourceKey: string;
  openSource(): Promise<SourceFile>;
  /** Refreshes the source if the step says so, calls `runLoad`, and writes the host's reports. */
  load(job: StepJob): Promise<StepOutcome>;
}

export interface StepReport {
  readonly id: string;
  readonly mapping: string;
  readonly workbook: string;
  /** A finished step may have failed rows. A refused one wrote nothing. */
  readonly status: 'finished' | 'unfinished' | 'refused' | 'not-started';
  /** Why it is not finished. */
  readonly reason?: string;
  /** It finished before the plan was resumed. Its `result` lists no errors; its log does. */
  readonly earlier?: boolean;
  readonly result?: LoadResult;
}

export interface PlanJob extends Pick<LoadJob, 'dryRun' | 'unfinished' | 'signal' | 'onWarning'> {
  readonly plan: RunPlan;
  /** The plan's own, which say how far each of its runs has come. */
  readonly journals: JournalStore;
  /** Throws a `Refusal` for a file that is missing or cannot be read. */
  inputsOf(step: PlanStep): Promise<StepInputs>;
  readonly onProgress?: (step: PlanStep, progress: Progress) => void;
  /** `error` is what a refused step threw. */
  readonly onStepEnd?: (report: StepReport, state?: RunState, error?: unknown) => void;
}
