import { isNotice, isToolLine } from './footer-words.ts';
import type { RecordProfile } from './record-profile.ts';
import type { TailRow, Verdict } from './total-row.ts';

/** As it was written, near enough: a notice is split at its commas like any other line. */
export function lineOf({ values }: TailRow): string {
  return values.map(({ text }) => text).join(',');
}

/** Such as `Owner:`, with a name in the next cell. */
export function endsInColon({ values }: TailRow): boolean {
  return values.length <= 2 && /[:：]$/.test(values[0]?.text ?? '');
}

/** A tool's line or a notice, and not a record that has such words in its first cell. */
export function isKnownLine(tailRow: TailRow, profile: RecordProfile): boolean {
  const { row, values } = tailRow;
  const [value, ...others] = values;
  if (!value || !(isToolLine(lineOf(tailRow)) || isNotice(value.text))) return false;
  if (profile.isCommon(value, ({ text }) => isNotice(text) || isToolLine(text))) return false;
  if (others.length === 0 || row.malformed) return true;
  if (others.some((it) => it.kind === 'code' && profile.identifies(it))) return false;
  return values.length === 2 || profile.lacking(values) >= values.length;
}

/** Whether a row is a remark about the records above it. */
export function judgeNotice(tailRow: TailRow, profile: RecordProfile): Verdict {
  const { row, values, isAfterGap } = tailRow;
  const isSparse = profile.lacking(values) > 0;
  if (isKnownLine(tailRow, profile)) {
    if (isAfterGap || row.malformed || isToolLine(lineOf(tailRow))) return 'footer';
    if (profile.isList || !isSparse) return 'record';
    return values.length === 1 || endsInColon(tailRow) ? 'footer' : 'unclear';
  }
  if (profile.isEmpty || (row.malformed && !row.hints?.isShort)) return 'record';
  if (values.every((it) => profile.isOutside(it))) return 'footer';
  return isAfterGap && !profile.isList ? judgeByShape(tailRow, isSparse, profile) : 'record';
}

/** For a row after a gap whose words are not known. */
function judgeByShape(tailRow: TailRow, isSparse: boolean, profile: RecordProfile): Verdict {
  const { row, values } = tailRow;
  const [value] = values;
  if (!value || values.some((it) => profile.identifies(it))) return 'record';
  if (values.every(({ kind }) => kind === 'amount')) return 'record';
  if (endsInColon(tailRow) || values.every((it) => profile.isOdd(it))) return 'footer';
  const isProse = profile.isSentence(value) || /^[*†]/.test(value.text);
  if (row.hints?.isShort) return values.length === 1 || isProse ? 'footer' : 'record';
  if (values.length === 1)
    return isProse ? 'footer' : profile.hasLone(value) ? 'record' : 'unclear';
  const isStrange = isProse || values.some((it) => profile.isOdd(it) || isNotice(it.text));
  return values.length === 2 && isSparse && isStrange ? 'unclear' : 'record';
}
