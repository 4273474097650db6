import type { StepFacts } from '../../engine/changes/change-set.ts';
import { listRuns, type PastRun } from '../../engine/jobs/history.ts';
import { isChangeSetFile, journalsOfSaved, openChangeSetAt } from '../files/change-set-files.ts';
import { readMappingFile } from '../files/input-files.ts';
import { mappingJournals, type JournalFolder } from '../files/journal-folder.ts';

/** Where the runs of one load are. */
export interface RunsPlace {
  readonly journals: JournalFolder;
  readonly environmentUrl: string;
  /** Only the runs that applied the reviewed load with this id. */
  readonly reviewed?: string;
  readonly step?: StepFacts;
}

/** The one place of a mapping's runs, or for a change set those of its loads, in their order. */
export async function runsOf(file: string): Promise<RunsPlace[]> {
  if (!isChangeSetFile(file)) {
    const mapping = await readMappingFile(file);
    return [{ journals: mappingJournals(file, mapping), environmentUrl: mapping.environmentUrl }];
  }
  const changeSet = await openChangeSetAt(file);
  return Promise.all(
    changeSet.loads.map(async (load) => {
      const { id: reviewed, facts, step } = load.header;
      const journals = await journalsOfSaved(file, changeSet, load);
      return { journals, environmentUrl: facts.environmentUrl, reviewed, step };
    }),
  );
}

/** The latest first. */
export async function pastRunsIn(
  { journals, reviewed }: RunsPlace,
  onWarning: (warning: string) => void,
): Promise<PastRun[]> {
  const runs = await listRuns(journals, onWarning);
  return runs.filter((run) => reviewed === undefined || run.reviewed === reviewed);
}
