import type { Diagnosis } from '../../engine/plan/check/diagnose.ts';
import type { ProblemGroup } from '../../engine/report/problem-groups.ts';
import { isLoadBack, type ColumnMapping, type Mapping } from '../../engine/mapping/mapping.ts';
import { columnNames, findHeader } from '../../engine/source/headers.ts';
import type { Inspection } from '../../engine/suggest/inspect.ts';
import { samplesOf } from '../../engine/suggest/suggestion.ts';
import { hiddenPositions } from '../state/source/hidden-columns.ts';

/** A header and what it is mapped to, if anything; or a fixed value. */
export interface MapLine {
  /** Absent for a fixed value. */
  readonly header?: string;
  /** Absent when the source has no such header. */
  readonly samples?: readonly string[];
  readonly position?: number;
  readonly mapped?: ColumnMapping;
  /** What stops the load. */
  readonly problems: readonly string[];
  /** Cells that will fail their rows. */
  readonly failures: readonly ProblemGroup[];
}

/** Every header in the file's order, then columns whose header is missing, and then fixed values. */
export function mapLines(
  mapping: Mapping,
  inspection?: Inspection,
  diagnosis?: Diagnosis,
): MapLine[] {
  const headers = inspection?.headers ?? [];
  const samples = (at: number): string[] | undefined => inspection && samplesOf(inspection, at);
  const placed = mapping.columns.map((mapped, position) => {
    const match = findHeader(headers, mapped.source ?? '');
    const at = mapped.source !== undefined && match.kind === 'found' ? match.index : undefined;
    const line: MapLine = {
      header: mapped.source,
      samples: at === undefined ? undefined : samples(at),
      position,
      mapped,
      problems:
        diagnosis?.problems
          .filter(({ column }) => column === position)
          .map(({ message }) => message) ?? [],
      failures:
        diagnosis?.failures?.filter(
          ({ problem }) =>
            problem.column === mapped.source && (problem.target ?? mapped.target) === mapped.target,
        ) ?? [],
    };
    return { line, at: at ?? headers.length + Number(mapped.source === undefined) };
  });
  const unmapped = columnNames(headers)
    .map((header, at) => ({
      line: { header, samples: samples(at), problems: [], failures: [] },
      at,
    }))
    .filter(({ at }) => !placed.some((other) => other.at === at));
  const hidden = hiddenPositions(inspection);
  // An export's id column is part of the merge, unless it is what stops the load.
  const isShown = ({ line, at }: (typeof placed)[number]): boolean =>
    !hidden.includes(at) || line.problems.length > 0 || (!!line.mapped && !isLoadBack(mapping));
  return [...placed, ...unmapped]
    .filter(isShown)
    .sort((a, b) => a.at - b.at)
    .map(({ line }) => line);
}
