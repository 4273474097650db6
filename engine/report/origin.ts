import type { RunState } from '../journal/run-state.ts';
import type { FailedRowsOrigin } from '../source/source.ts';

/** Where a run's rows were to go, and in which mode. */
export function originOf({ run: { environmentUrl, mapping } }: RunState): FailedRowsOrigin {
  const [table, mode] = [String(mapping.targetEntitySet), String(mapping.conflictMode)];
  return { environmentUrl, table, mode };
}
