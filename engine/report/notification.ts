import { columnsInWords } from './counts-in-words.ts';
import type { LoadResult } from './result.ts';

/** What a notification says of the mapping, as far as that could be read. */
export interface Subject {
  readonly name: string;
  readonly targetEntitySet?: string;
  readonly environmentUrl?: string;
}

/** What it says of the outcome, of one load or of a whole plan. */
export type Tally = Omit<
  LoadResult,
  'runId' | 'dryRun' | 'succeeded' | 'cancelled' | 'retries' | 'warnings' | 'errors'
>;

function heading({ name, targetEntitySet }: Subject): string {
  return `dvload: "${name}"${targetEntitySet ? ` → ${targetEntitySet}` : ''}`;
}

/** One line for a webhook about a run that gave a result. Scripts may match its wording. */
export function resultNotice(subject: Subject, result: Tally): string {
  const { created, updated, skipped, unchanged, failed, total, stopped } = result;
  let status = failed + result.removalsFailed > 0 ? '⚠ completed with errors' : '✓ succeeded';
  if (stopped) status = '⚠ stopped unfinished';
  const seconds = (Date.parse(result.finishedAt) - Date.parse(result.startedAt)) / 1000;
  const rarer: [number, string][] = [
    [result.removed, 'removed'],
    [result.removalsFailed, 'removals failed'],
    [result.unknown, 'sent but unanswered'],
  ];
  return [
    `${heading(subject)} ${status}.`,
    `${created} created, ${updated} updated, ${skipped} skipped (${unchanged} unchanged), ${failed} failed of ${total} rows in ${seconds.toFixed(1)}s.`,
    ...rarer.flatMap(([amount, what]) => (amount > 0 ? `${amount} ${what}.` : [])),
    ...(stopped ? [stopped.message] : []),
    `Environment: ${result.environmentUrl}.`,
    ...(result.columns.length > 0 ? [`Cells: ${columnsInWords(result.columns).join('; ')}.`] : []),
  ].join(' ');
}

/** One line for a webhook about a run that was refused, or could not start. */
export function failureNotice(subject: Subject, message: string): string {
  const where = subject.environmentUrl ? ` Environment: ${subject.environmentUrl}.` : '';
  return `${heading(subject)} ✗ failed before any write. ${message}${where}`;
}
