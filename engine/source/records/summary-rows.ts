import { isExactText } from '../../values/leftovers.ts';
import { quote } from '../../wording.ts';
import { bareText } from '../cell-kind.ts';
import type { ReadRow, ReadSource } from '../read-source.ts';
import type { LeftOutRow } from '../source.ts';
import { ColumnSums, sumLabel } from './column-sums.ts';
import { labelsSum, labelStrength } from './footer-words.ts';

/**
 * Fails the rows that a report adds among its data: subtotals, and the header again. With records
 * on both sides they are not dropped, which would hide a wrong judgement.
 */
export function withSummaryRowsFailed(source: ReadSource): ReadSource {
  if (source.layout.table !== undefined || source.mark) return source;

  // Kept, since finding it takes a pass of its own.
  let startsWithTotal: boolean | undefined;

  async function totalFault(row: ReadRow, sums: ColumnSums): Promise<string | undefined> {
    await sums.moveTo(row);
    const isFirst = row.index === 0;
    if (isFirst) startsWithTotal ??= await sumsRowsBelow(row, source);
    if (!(isFirst ? startsWithTotal : sums.isSubtotal(row))) return undefined;
    const label = sumLabel(row);
    return label === undefined
      ? 'The row gives more figures of the total above it, so it is no record. Delete it.'
      : `The row is labelled ${quote(label)} and sums the rows ${isFirst ? 'below' : 'above'}, so it is no record. Delete it.`;
  }

  async function* rows(onLeftOut?: (row: LeftOutRow) => void): AsyncGenerator<readonly ReadRow[]> {
    const sums = new ColumnSums(source);
    let isBelowTotal = false;
    try {
      for await (const block of source.rows(onLeftOut)) {
        const checked: ReadRow[] = [];
        for (const row of block) {
          const label = sumLabel(row);
          const isNamed = row.hints?.isNamedLast && labelStrength(label ?? '') !== 'sure';
          const mayBeTotal: boolean = (label !== undefined || isBelowTotal) && !isNamed;
          const asTotal: string | undefined = mayBeTotal ? await totalFault(row, sums) : undefined;
          const malformed: string | undefined = asTotal ?? headerFault(row, source.headers);
          const isRecord: boolean = malformed === undefined || row.cells.some(isExactText);
          isBelowTotal = !isRecord && asTotal !== undefined;
          checked.push(isRecord ? row : { ...row, malformed });
        }
        yield checked;
      }
    } finally {
      await sums.close();
    }
  }
  return { ...source, rows };
}

async function sumsRowsBelow(first: ReadRow, source: ReadSource): Promise<boolean> {
  if (!labelsSum(sumLabel(first) ?? '')) return false;
  const sums = new ColumnSums({
    async *rows() {
      for await (const block of source.rows()) yield block.filter(({ index }) => index > 0);
    },
  });
  await sums.moveTo({ number: Infinity });
  return sums.isSubtotal(first);
}

/** In a single column, such a row could be a value. */
function headerFault({ cells }: ReadRow, headers: readonly string[]): string | undefined {
  let same = 0;
  for (const [index, cell] of cells.entries()) {
    if (cell === null) continue;
    if (typeof cell !== 'string' || bareText(cell) !== headers[index]?.trim()) return undefined;
    same++;
  }
  const repeats = same >= 2 && same * 2 > headers.length;
  return repeats ? 'The row repeats the header. Delete it.' : undefined;
}
