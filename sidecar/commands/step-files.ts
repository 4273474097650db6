import type { Environment } from '../../engine/dataverse/client.ts';
import type { PlanJob } from '../../engine/jobs/plan-job.ts';
import { chosenAddress } from '../auth/environment.ts';
import { pathInPlan } from '../files/file-names.ts';
import { openSourceAt, readMappingFile } from '../files/input-files.ts';
import { mappingJournals } from '../files/journal-folder.ts';
import { executeRun } from '../jobs/execute-run.ts';
import { chosenEnvironment } from './options/environment.ts';
import type { LoadOptions } from './options/load.ts';

/** Finds each step's files from where its plan is. A step's overrides win over the options. */
export function stepFiles(
  planFile: string,
  options: LoadOptions,
  onRefresh: (underWay: boolean) => void,
): PlanJob['inputsOf'] {
  const environments = new Map<string, Environment>();

  async function environmentAt(url: string, user = options.user ?? false): Promise<Environment> {
    const key = `${url} ${user}`;
    const environment =
      environments.get(key) ?? (await chosenEnvironment({ ...options, user }, url));
    environments.set(key, environment);
    return environment;
  }

  return async (step) => {
    const { user, failedRows = options.failedRows } = step.overrides ?? {};
    const mappingFile = pathInPlan(planFile, step.mapping);
    const workbook = pathInPlan(planFile, step.workbook);
    const mapping = await readMappingFile(mappingFile);
    const { allowRemovals, allowCascade, maxAttempts } = options;
    const shared = { allowRemovals, allowCascade, maxAttempts, failedRows, onRefresh };
    return {
      mapping,
      environment: await environmentAt(await chosenAddress(options, mapping.environmentUrl), user),
      journals: mappingJournals(mappingFile, mapping),
      // The file systems of Windows and macOS ignore case.
      journalsKey: mappingFile.toLowerCase(),
      sourceKey: workbook.toLowerCase(),
      openSource: () => openSourceAt(workbook),
      load: (job) =>
        executeRun({ ...job, ...shared, mappingFile, workbook, refresh: step.refresh }),
    };
  };
}
