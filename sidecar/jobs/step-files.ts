import { realpath } from 'node:fs/promises';
import { allowancesOf, type Allowances } from '../../engine/changes/allowances.ts';
import type { StepFacts } from '../../engine/changes/change-set.ts';
import type { Environment } from '../../engine/dataverse/client.ts';
import type { Job } from '../../engine/jobs/job.ts';
import type { PlanJob, StepHost } from '../../engine/jobs/plan-job.ts';
import type { RunPlan } from '../../engine/run-plan/plan-file.ts';
import { pathInPlan } from '../files/file-names.ts';
import { readMappingFile } from '../files/input-files.ts';
import { mappingJournals, type JournalFolder } from '../files/journal-folder.ts';
import { JobSource } from './job-source.ts';
import { reporting, type ReportSettings } from './reporting.ts';

export interface StepSettings extends ReportSettings, Allowances, Pick<Job, 'maxAttempts'> {
  readonly onRefresh?: (underWay: boolean) => void;
}

/** The environment of a step whose mapping names `url`. */
export type StepEnvironments = (url: string, asUser?: boolean) => Promise<Environment>;

/** A step's own settings win over those of the whole plan. */
export function stepHost(
  journals: JournalFolder,
  environment: Environment,
  settings: StepSettings,
  { failedRows = settings.failedRows }: Pick<StepFacts, 'failedRows'> = {},
): StepHost {
  const { maxAttempts, onWarning } = settings;
  const { onAbandon, report } = reporting(journals, { failedRows, onWarning });
  return {
    environment,
    journals,
    // The file systems of Windows and macOS ignore case.
    journalsKey: journals.folder.toLowerCase(),
    settings: { ...allowancesOf(settings), maxAttempts, onAbandon },
    report,
  };
}

/** Every file that a plan reads. */
export function filesOfPlan(planFile: string, { steps }: RunPlan): string[] {
  const named = steps.flatMap(({ mapping, workbook }) => [mapping, workbook]);
  return [planFile, ...named.map((file) => pathInPlan(planFile, file))];
}

/** Finds each step's files from where its plan is. */
export function stepFiles(
  planFile: string,
  settings: StepSettings,
  environmentOf: StepEnvironments,
): PlanJob['inputsOf'] {
  const sources = new Map<string, JobSource>();
  return async (step) => {
    const mappingFile = pathInPlan(planFile, step.mapping);
    const workbook = pathInPlan(planFile, step.workbook);
    const mapping = await readMappingFile(mappingFile);
    const environment = await environmentOf(mapping.environmentUrl, step.overrides?.user);
    const sourceKey = await realpath(workbook).catch(() => workbook);
    const source = sources.get(sourceKey) ?? new JobSource(workbook, settings.onRefresh);
    sources.set(sourceKey, source);
    return {
      ...stepHost(mappingJournals(mappingFile, mapping), environment, settings, step.overrides),
      mapping,
      sourceKey,
      openSource: source.open,
      refresh: source.refresh,
    };
  };
}
