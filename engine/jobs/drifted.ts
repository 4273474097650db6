import type { Change } from '../changes/change.ts';
import { DRIFT } from '../changes/drift.ts';
import type { FailedRow, RunState } from '../journal/run-state.ts';
import { originOf } from '../report/origin.ts';
import { failedRowsOf } from '../report/result.ts';
import { inOneBlock } from '../source/blocks.ts';
import type { Source } from '../source/source.ts';
import type { LoadJob } from './job.ts';

/** How many of a run's rows and removals were left out because their records had drifted. */
export function driftCount(state: RunState): number {
  return driftedRows(state).length + driftedRemovals(state).length;
}

/** What to load, with the run's mapping, to review those again. It needs no source. */
export function driftedPart(state: RunState): Pick<LoadJob, 'file' | 'removals'> {
  const { name, headers, conventions } = state.run.source;
  // It names no run: the user has seen what others wrote, and may choose to write over it.
  const origin = originOf(state);
  const rows = driftedRows(state).map(({ row, recordId }, index) => ({ ...row, index, recordId }));
  const source: Source = {
    name,
    layout: {},
    headers,
    mark: { conventions, origin },
    rows: () => inOneBlock(rows),
  };
  return {
    file: { tables: [], sheets: [], open: () => Promise.resolve(source) },
    removals: driftedRemovals(state).map(({ id, key }) => ({ id, key })),
  };
}

function driftedRows(state: RunState): FailedRow[] {
  return failedRowsOf(state).filter(({ problems }) => problems.some(({ code }) => code === DRIFT));
}

function driftedRemovals({ failedRemovals }: RunState): Change[] {
  return [...failedRemovals.values()].flatMap(({ change, problem }) =>
    problem.code === DRIFT ? change : [],
  );
}
