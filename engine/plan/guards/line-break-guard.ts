import type { Allowances } from '../../changes/allowances.ts';
import type { LoadFacts } from '../../changes/change-set.ts';
import type { KnownRun } from '../../journal/known-runs.ts';
import { shortHash } from '../../journal/run-index.ts';
import { Refusal } from '../../refusal.ts';
import type { Source } from '../../source/source.ts';

/**
 * Text has no checksum, and some programs never end their last line. So a missing line break is a
 * sign of a cut only in a feed whose files have had one.
 *
 * @param earlierRuns The mapping's, the latest first.
 */
export async function guardLastLineBreak(
  { name, headers, mark, endsWithLineBreak }: Source,
  { allowUnterminated }: Allowances,
  earlierRuns: () => Promise<readonly KnownRun[]>,
): Promise<LoadFacts['source']['lastLineBreak']> {
  if (endsWithLineBreak === undefined || mark) return undefined;
  if (endsWithLineBreak) return 'present';
  if (allowUnterminated) return 'allowed';
  const sameHeaders = shortHash(headers);
  const endings = (await earlierRuns()).flatMap(({ source }) =>
    source.headers === sameHeaders ? (source.lastLineBreak ?? []) : [],
  );
  if (endings[0] !== 'present' || endings.includes('allowed')) return 'missing';
  const reason = `${name} seems to be cut off: its last line has no line break, and this mapping's earlier files had one. Its last value may be incomplete, and rows may be missing. Export or copy it again.`;
  const advice = 'If it is whole, run again with --allow-unterminated, which is remembered.';
  const choices = [{ label: 'The file is whole; review it', allow: { allowUnterminated: true } }];
  throw new Refusal('SOURCE', `${reason} ${advice}`, { reason, choices });
}
