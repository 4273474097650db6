import type { ReadRow } from '../read-source.ts';
import { type ColumnSums, isZero } from './column-sums.ts';
import { labelsAverage, labelsCount, labelsSum } from './footer-words.ts';
import type { RecordProfile, Value } from './record-profile.ts';

export type Verdict = 'record' | 'footer' | 'unclear';

/** A row near the end of a source. */
export interface TailRow {
  readonly row: ReadRow;
  readonly values: readonly Value[];
  readonly isAfterGap: boolean;
}

/** A row's values by the part that they would play in a total. */
interface Parts {
  readonly labels: readonly Value[];
  readonly amounts: readonly Value[];
  readonly others: readonly Value[];
  /** It leaves columns blank that records fill. */
  readonly isSparse: boolean;
  /** It is sparse, stands after a gap, or has an amount where records have none. */
  readonly standsOut: boolean;
}

/** Such as "3 accounts". */
const COUNTED = /^(\d[\d,.]*) \p{Ll}+$/u;

function isSureLabel({ label }: Value): boolean {
  return label === 'sure';
}

/** `Total Care Kit` does, and `Total revenue` does not. */
function readsAsName({ label, text }: Value): boolean {
  return label === 'weak' && !labelsSum(text) && !/ \p{Ll}/u.test(text);
}

/** Whether a row totals the records above it. `sums` costs a pass, so it is asked last. */
export async function judgeTotal(
  tailRow: TailRow,
  profile: RecordProfile,
  sums: ColumnSums,
): Promise<Verdict> {
  const { row, values, isAfterGap } = tailRow;
  // Max is a name, so it starts no footer. Nor do words that fill the column, such as "3 items".
  const labels = values.filter(
    (it) => it.label && !/^m(in|ax)$/i.test(it.text) && !profile.isCommon(it, isSureLabel),
  );
  const amounts = values.filter(({ kind }) => kind === 'amount');
  const others = values.filter((it) => !labels.includes(it) && it.kind !== 'amount');
  const isSparse = profile.lacking(values) > 0;
  const standsOut = isSparse || isAfterGap || amounts.some((it) => profile.isOdd(it));
  const parts = { labels, amounts, others, isSparse, standsOut };

  if (others.some((it) => profile.identifies(it))) return 'record';
  if (row.hints?.hasTotalFormula && (standsOut || others.length <= 1)) return 'footer';
  const isSure = labels.some(isSureLabel);
  const leads = labels[0] === values[0] && (standsOut || labels.some((it) => profile.isOdd(it)));
  if (isSure && (others.length === 0 || leads)) return 'footer';
  if (profile.isList) return 'record';
  const isAlone = labels.length > 0 ? values.length === 2 : values.length === 1 && isSparse;
  const counted = isAlone && COUNTED.exec(others[0]?.text ?? '');
  if (counted) {
    await sums.moveTo(row);
    return sums.isCount(counted[1] ?? null) ? 'footer' : 'record';
  }
  if (amounts.length === 0) return judgeBareLabel(parts, profile);
  if (labels.length > 0) {
    await sums.moveTo(row);
    const verdict = judgeLabelled(parts, profile, sums);
    // A gap, a word for a total and blanks where records have values are signs enough.
    return verdict === 'unclear' && isAfterGap && isSparse && !others[0] ? 'footer' : verdict;
  }
  const mayBeSum = others.length === 0 ? isSparse || isAfterGap : isSparse && isAfterGap;
  if (!mayBeSum || others.length > 1) return 'record';
  await sums.moveTo(row);
  return judgeUnlabelled(parts, isAfterGap, profile, sums);
}

/** `Total` and nothing else is a total that lost its figures, or a company with no details. */
function judgeBareLabel({ labels, others, isSparse }: Parts, profile: RecordProfile): Verdict {
  const [first, second] = labels;
  if (others.length > 0 || first?.label !== 'plain' || !labelsSum(first.text)) return 'record';
  if (second?.label === 'plain' || profile.isOdd(first)) return 'footer';
  return isSparse && !profile.hasLone(first) ? 'unclear' : 'record';
}

function judgeLabelled(parts: Parts, profile: RecordProfile, sums: ColumnSums): Verdict {
  const { labels, amounts, others, isSparse, standsOut } = parts;
  const isWeak = labels.every(({ label }) => label === 'weak');
  const isAverage = ({ cell, column }: Value): boolean =>
    labels.some(({ text }) => labelsAverage(text)) && !isWeak && sums.isAverage(cell, column);
  const isSum = ({ cell, column }: Value): boolean =>
    sums.isSum(cell, column) || sums.isRoundedSum(cell, column);
  const summed = amounts.filter(
    (it) => (standsOut || (sums.records > 1 && !isZero(it.cell))) && (isSum(it) || isAverage(it)),
  );
  const counted = amounts.filter(({ cell }) => sums.isCount(cell));
  const isOwnNumber = (it: Value): boolean =>
    profile.identifies(it) &&
    (profile.continuesSeries(it) && it.column < (labels[0]?.column ?? 0)
      ? true
      : !summed.includes(it) && !counted.includes(it));
  if (amounts.some(isOwnNumber)) return 'record';

  if (others.length > 0) {
    if (summed.every(({ cell }) => isZero(cell)) || sums.records < 2) return 'record';
    const leads = (labels[0]?.column ?? 0) < (others[0]?.column ?? 0);
    if (leads && labels.some(isSureLabel)) return 'footer';
    if (isSparse) return leads && !isWeak ? 'footer' : 'unclear';
    return leads && !isWeak && others.length === 1 ? 'unclear' : 'record';
  }
  if (summed.length > 0) {
    const mayBeNext = !standsOut && summed.every((it) => profile.continuesSeries(it));
    const mayBeName = !standsOut && labels.every(readsAsName);
    return mayBeNext || mayBeName ? 'unclear' : 'footer';
  }
  if (counted.length > 0) {
    if (standsOut || profile.isEmpty || labels.some(({ text }) => labelsCount(text))) {
      return isWeak && !counted.some((it) => profile.isOdd(it)) ? 'unclear' : 'footer';
    }
    return isWeak || amounts.length > 1 ? 'record' : 'unclear';
  }
  // The figures add up to nothing here, as when rows were filtered out after the report was made.
  const isOdd = [...labels, ...amounts].some((it) => profile.isOdd(it));
  if (isWeak) return isOdd && isSparse ? 'unclear' : 'record';
  if (labels.length > 1 || labels.some((it) => profile.isOdd(it))) return 'footer';
  return isSparse || isOdd ? 'unclear' : 'record';
}

function judgeUnlabelled(
  { amounts, others, isSparse }: Parts,
  isAfterGap: boolean,
  profile: RecordProfile,
  sums: ColumnSums,
): Verdict {
  const summed = amounts.filter(
    ({ cell, column }) =>
      !isZero(cell) && (sums.isSum(cell, column) || sums.isRoundedSum(cell, column)),
  );
  const isOwnNumber = (it: Value): boolean =>
    profile.continuesSeries(it) || (profile.identifies(it) && !summed.includes(it));
  if (amounts.some(isOwnNumber)) return 'record';
  const hasSum = summed.some(
    ({ column }) => sums.amountsIn(column) > 1 || (isAfterGap && profile.hasNames),
  );
  // The one text may be a word for a total that is not known here.
  if (others.length > 0) return hasSum && sums.records > 1 ? 'unclear' : 'record';
  if (!isSparse) return sums.records > 1 && summed.length === amounts.length ? 'footer' : 'record';
  if (hasSum || amounts.every((it) => sums.isCount(it.cell) && profile.isOdd(it))) return 'footer';
  return isAfterGap && profile.hasNames ? 'unclear' : 'record';
}
