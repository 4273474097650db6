import { isExactText } from '../../values/leftovers.ts';
import { quote } from '../../wording.ts';
import { bareText, kindOf } from '../cell-kind.ts';
import { isBlank } from '../cell.ts';
import { ID_HEADER, NEW_RECORD } from '../own-export.ts';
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

/** In dvload's own export, where an exported row has its id beside whatever else it holds. */
export function withTypedTotalsFailed(source: ReadSource): ReadSource {
  function checked(row: ReadRow): ReadRow {
    const label = sumLabel(row);
    if (label === undefined || labelStrength(label) === 'weak') return row;
    const [, ...others] = row.cells.filter((cell) => !isBlank(cell));
    if (others.length === 0 || others.some((cell) => kindOf(cell) !== 'amount')) return row;
    const malformed = `The row is labelled ${quote(label)} and has only figures, so it looks like a total. Delete it, or if it is a record, type ${NEW_RECORD} in the hidden column ${quote(ID_HEADER)}.`;
    return { ...row, malformed };
  }
  return {
    ...source,
    async *rows(onLeftOut) {
      for await (const block of source.rows(onLeftOut)) yield block.map(checked);
    },
  };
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
