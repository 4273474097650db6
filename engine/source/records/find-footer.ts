import { isExactText } from '../../values/leftovers.ts';
import type { ReadRow, ReadSource } from '../read-source.ts';
import { ColumnSums } from './column-sums.ts';
import { isNotice, isToolLine } from './footer-words.ts';
import { endsInColon, isKnownLine, judgeNotice, lineOf } from './notice-row.ts';
import { RecordProfile, valuesOf } from './record-profile.ts';
import { judgeTotal, type TailRow, type Verdict } from './total-row.ts';

/** By row number, the rows that are not known to be records. */
export type Footer = ReadonlyMap<number, Exclude<Verdict, 'record'>>;

/**
 * A footer starts with a row that is no record on its own evidence, and has no record below it.
 *
 * @param tail The source's last rows.
 */
export async function findFooter(source: ReadSource, tail: readonly ReadRow[]): Promise<Footer> {
  if (endsInFullRecord(tail) || tail.at(-1)?.cells.some(isExactText)) return new Map();
  const rows = tailRows(tail, tail[0]?.index === 0 ? source.layout.headerRow : undefined);
  const last = rows.at(-1);
  if (source.layout.table !== undefined) return totalInTable(source, rows);
  const cutOff = source.endsWithLineBreak === false && last?.row.hints?.isShort ? last : undefined;
  if (cutOff && !mayBeWhole(cutOff, rows.at(-2))) rows.pop();

  const profile = new RecordProfile(source.headers);
  const sums = new ColumnSums(source);
  try {
    for (const [at, given] of rows.entries()) {
      const first = { ...given, isAfterGap: given.isAfterGap && !profile.isDoubleSpaced };
      const rest = rows.slice(at + 1);
      const hasContext = at > 0 || tail[0]?.index === 0;
      if (hasContext && !rest.findLast((it) => judgeFollower(it, profile) === 'record')) {
        const verdict = await judgeFirst(first, rest[0], profile, sums);
        if (verdict === 'footer' || (verdict === 'unclear' && given !== cutOff)) {
          return footerFrom(first, verdict, rest, profile);
        }
      }
      if (!given.row.malformed) profile.add(given.values, given.isAfterGap);
    }
    return new Map();
  } finally {
    await sums.close();
  }
}

/** A table says where its records end, but Excel extends it over a total that is typed below it. */
async function totalInTable(source: ReadSource, rows: readonly TailRow[]): Promise<Footer> {
  const last = rows.at(-1);
  if (rows.length < 2 || !last?.values.some(({ label }) => label)) return new Map();
  const profile = new RecordProfile(source.headers);
  for (const { values } of rows.slice(0, -1)) profile.add(values, false);
  const sums = new ColumnSums(source);
  try {
    const verdict = await judgeTotal({ ...last, isAfterGap: false }, profile, sums);
    return new Map(verdict === 'footer' ? [[last.row.number, verdict]] : []);
  } finally {
    await sums.close();
  }
}

/** Most files do, and are spared the study of their last rows. */
function endsInFullRecord(tail: readonly ReadRow[]): boolean {
  const [above, last] = [tail.at(-2), tail.at(-1)];
  if (!above || !last || above.hints || last.hints || last.number > above.number + 1) return false;
  const values = valuesOf(last);
  const isFull = values.length > 2 && values.length === last.cells.length;
  return isFull && values.every(({ label, text }) => !label && !isToolLine(text));
}

/** A heading neither makes a gap nor closes one. */
function tailRows(tail: readonly ReadRow[], rowAbove: number | undefined): TailRow[] {
  const rows: TailRow[] = [];
  let isAfterGap = false;
  for (const row of tail) {
    isAfterGap ||= rowAbove !== undefined && row.number > rowAbove + 1;
    rowAbove = row.number;
    if (row.hints?.leftOut) continue;
    rows.push({ row, values: valuesOf(row), isAfterGap });
    isAfterGap = false;
  }
  return rows;
}

/** A short last line with no line break is a record that was cut off, unless it proves not. */
function mayBeWhole(last: TailRow, above: TailRow | undefined): boolean {
  const [first, ...others] = last.values;
  if (!first) return false;
  if (isToolLine(lineOf(last)) || first.label === 'sure' || isNotice(first.text)) return true;
  if (first.label === 'plain' && others.at(-1)?.kind === 'amount') return true;
  return !!above?.row.hints?.isShort && isNotice(lineOf(above));
}

function footerFrom(
  first: TailRow,
  verdict: Verdict,
  rest: readonly TailRow[],
  profile: RecordProfile,
): Footer {
  const isUnclear = (tailRow: TailRow): boolean => {
    const [value, second] = tailRow.values;
    // Below a row that may be a record, a mere name may be one too.
    const isName = !second && value?.label !== 'sure' && !isKnownLine(tailRow, profile);
    return (verdict === 'unclear' && isName) || judgeFollower(tailRow, profile) === 'unclear';
  };
  // `lastRow` makes one cut, so all above an unclear row is in doubt with it.
  const lastUnclear = [verdict === 'unclear', ...rest.map(isUnclear)].lastIndexOf(true);
  return new Map(
    [first, ...rest].map(({ row }, at) => [row.number, at > lastUnclear ? 'footer' : 'unclear']),
  );
}

async function judgeFirst(
  first: TailRow,
  next: TailRow | undefined,
  profile: RecordProfile,
  sums: ColumnSums,
): Promise<Verdict> {
  const { row, values } = first;
  if (values.length === 0) return 'record';
  const asNotice = judgeNotice(first, profile);
  if (asNotice === 'footer') return asNotice;
  if (row.malformed && !row.hints?.isShort) return 'record';
  const asTotal = await judgeTotal(first, profile, sums);
  if (asTotal !== 'record') return asTotal;
  // A report's name says little, but the notices directly below it do.
  const leadsNotices = next && !next.isAfterGap && isKnownLine(next, profile);
  return asNotice === 'unclear' && leadsNotices ? 'footer' : asNotice;
}

/** For a row below the start of a footer, where less evidence will do. */
function judgeFollower(tailRow: TailRow, profile: RecordProfile): Verdict {
  const { row, values } = tailRow;
  const [value] = values;
  if (!value || isKnownLine(tailRow, profile) || value.label === 'sure') return 'footer';
  if (profile.isList) return 'record';
  const lacking = profile.lacking(values);
  const texts = values.filter(({ kind, label }) => kind !== 'amount' && !label);
  const isLabelled = values.some(({ label }) => label && (label !== 'weak' || lacking > 0));
  if (texts.length === 0 && (isLabelled || row.hints?.hasTotalFormula)) return 'footer';
  if (values.some((it) => profile.identifies(it))) return 'record';
  if (endsInColon(tailRow) || (row.malformed && profile.isSentence(value))) return 'footer';
  if (values.length === 1) {
    return profile.hasLone(value) && !profile.isSentence(value) ? 'unclear' : 'footer';
  }
  if (lacking === 0 || values.length > lacking + 1) return 'record';
  if (texts.length === 0 || values.some((it) => profile.isOdd(it))) return 'footer';
  return row.malformed ? 'record' : 'unclear';
}
