import type { Diagnosis } from '../../engine/load/check/diagnose.ts';
import type { Inspection } from '../../engine/suggest/inspect.ts';
import type { Mapping } from '../../engine/mapping/mapping.ts';
import { samplesOf } from '../../engine/suggest/suggest.ts';
import { findHeader } from '../../engine/source/headers.ts';
import type { MapLine } from './column-row.ts';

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
  const unmapped = headers
    .map((header, at) => ({
      line: { header, samples: samples(at), problems: [], failures: [] },
      at,
    }))
    .filter(({ at }) => !placed.some((other) => other.at === at));
  return [...placed, ...unmapped].sort((a, b) => a.at - b.at).map(({ line }) => line);
}
