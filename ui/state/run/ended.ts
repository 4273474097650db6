import type { Change } from '../../../engine/changes/change.ts';
import { explainFault } from '../../../engine/dataverse/explain-fault.ts';
import { visitAll } from '../../../engine/event-loop.ts';
import type { LoadOutcome } from '../../../engine/jobs/job.ts';
import type { StoredRun } from '../../../engine/journal/earlier-run.ts';
import { writtenChanges } from '../../../engine/journal/replay.ts';
import type { JournalStore } from '../../../engine/journal/store.ts';
import type { Mapping } from '../../../engine/mapping/mapping.ts';
import { groupProblems, type ProblemGroup } from '../../../engine/report/problem-groups.ts';
import { failedRemovalsOf, failedRowsOf } from '../../../engine/report/result.ts';
import { lineOf, type ReviewLine } from '../../../engine/report/review-lines.ts';
import type { Host } from '../../host.ts';
import type { SourceDocument } from '../source/documents.ts';
import { mappingKey, type Load } from './load.ts';

export interface Ended extends LoadOutcome {
  readonly mapping: Mapping;
  readonly document?: SourceDocument;
  /** What was written, and what failed. */
  readonly lines: readonly ReviewLine[];
  readonly problems: readonly ProblemGroup[];
}

export async function endedOf(
  host: Host,
  { mapping, document }: Load,
  outcome: LoadOutcome,
): Promise<Ended> {
  const { state, journal } = outcome;
  const warnings = [...outcome.result.warnings];
  const failedRows = failedRowsOf(state);
  const lines: ReviewLine[] = [];
  await visitAll(failedRows, ({ row, problems }) =>
    lines.push({ action: 'failed', row, problems }),
  );
  for (const { change, problem } of state.failedRemovals.values())
    lines.push(lineOf({ ...change, problem }));
  if (journal) {
    await addWritten(lines, host.journals(mappingKey(mapping)), { name: journal, state }).catch(
      (error: unknown) => warnings.push(explainFault(error)),
    );
  }
  // Drift has a list of its own.
  const problems = await groupProblems(
    failedRows.filter((failed) => !failed.problems[0]?.drift),
    [...failedRemovalsOf(state).values()].filter(({ drift }) => !drift),
  );
  const result = { ...outcome.result, warnings };
  return { ...outcome, result, mapping, document, lines, problems };
}

/** From the journal, which also holds what was written before a resume. */
async function addWritten(
  lines: ReviewLine[],
  journals: JournalStore,
  { name, state }: StoredRun,
): Promise<void> {
  const isShown = ({ purpose, row }: Change): boolean =>
    purpose === 'removal' || (purpose === 'row' && !!row && !state.hasFailed(row.index));
  for await (const changes of writtenChanges(journals, name)) {
    lines.push(...changes.filter(isShown).map(lineOf));
  }
  const place = ({ row }: ReviewLine): number => row?.index ?? Number.MAX_SAFE_INTEGER;
  lines.sort((a, b) => place(a) - place(b));
}
