import { visitAll } from '../../../engine/breathe.ts';
import { explainFault } from '../../../engine/dataverse/explain-fault.ts';
import type { Change } from '../../../engine/load/change.ts';
import type { PlanLayout } from '../../../engine/load/job.ts';
import type { StoredRun } from '../../../engine/load/journal/earlier-run.ts';
import type { JournalStore } from '../../../engine/load/journal/store.ts';
import { writtenChanges } from '../../../engine/load/journal/written-changes.ts';
import { groupProblems, type ProblemGroup } from '../../../engine/load/report/problem-groups.ts';
import { lineOf, type PlanLine } from '../../../engine/load/report/recorded-plan.ts';
import { failedRemovalsOf, failedRowsOf } from '../../../engine/load/report/result.ts';
import type { LoadOutcome } from '../../../engine/load/run-load.ts';
import type { Mapping } from '../../../engine/mapping/mapping.ts';
import type { Host } from '../../host.ts';
import type { SourceDocument } from '../source/documents.ts';
import { mappingKey, type Load } from './load.ts';

export interface Ended extends LoadOutcome {
  readonly mapping: Mapping;
  readonly document: SourceDocument;
  readonly layout?: PlanLayout;
  /** What was written, and what failed. */
  readonly lines: readonly PlanLine[];
  readonly problems: readonly ProblemGroup[];
}

export async function endedOf(
  host: Host,
  { mapping, document }: Load,
  outcome: LoadOutcome,
  layout: PlanLayout | undefined,
): Promise<Ended> {
  const { ledger, journal } = outcome;
  const warnings = [...outcome.result.warnings];
  const failedRows = failedRowsOf(ledger);
  const lines: PlanLine[] = [];
  await visitAll(failedRows, ({ row, problems }) =>
    lines.push({ action: 'failed', row, problems }),
  );
  if (journal) {
    await addWritten(lines, host.journals(mappingKey(mapping)), { name: journal, ledger }).catch(
      (error: unknown) => warnings.push(explainFault(error)),
    );
  }
  const problems = await groupProblems(failedRows, failedRemovalsOf(ledger).values());
  const result = { ...outcome.result, warnings };
  return { ...outcome, result, mapping, document, layout, lines, problems };
}

/** From the journal, which also holds what was written before a resume. */
async function addWritten(
  lines: PlanLine[],
  journals: JournalStore,
  { name, ledger }: StoredRun,
): Promise<void> {
  const isShown = ({ purpose, row }: Change): boolean =>
    purpose === 'removal' || (purpose === 'row' && !!row && !ledger.hasFailed(row.index));
  for await (const changes of writtenChanges(journals, name)) {
    lines.push(...changes.filter(isShown).map(lineOf));
  }
  const place = ({ row }: PlanLine): number => row?.index ?? Number.MAX_SAFE_INTEGER;
  lines.sort((a, b) => place(a) - place(b));
}
