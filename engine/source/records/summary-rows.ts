import { quote } from '../../wording.ts';
import { withoutFormulaWrap } from '../headers.ts';
import type { ReadRow, ReadSource } from '../read-source.ts';
import type { LeftOutRow } from '../source.ts';
import { ColumnSums, sumLabel } from './column-sums.ts';
import { labelStrength } from './footer-words.ts';

/**
 * Fails the rows that a report adds among its data: subtotals, and the header again. With records
 * on both sides they are not dropped, which would hide a wrong judgement.
 */
export function withSummaryRowsFailed(source: ReadSource): ReadSource {
  if (source.layout.table !== undefined || source.mark) return source;

  async function* rows(onLeftOut?: (row: LeftOutRow) => void): AsyncGenerator<readonly ReadRow[]> {
    const sums = new ColumnSums(source);
    try {
      for await (const block of source.rows(onLeftOut)) {
        const checked: ReadRow[] = [];
        for (const row of block) {
          const label = sumLabel(row);
          let malformed = repeatsHeader(row, source.headers)
            ? 'The row repeats the header. Delete it.'
            : undefined;
          if (label !== undefined && !(row.hints?.isNamedLast && labelStrength(label) !== 'sure')) {
            await sums.moveTo(row);
            if (sums.isSubtotal(row)) {
              malformed = `The row is labelled ${quote(label)} and sums the rows above, so it is no record. Delete it.`;
            }
          }
          checked.push(malformed === undefined ? row : { ...row, malformed });
        }
        yield checked;
      }
    } finally {
      await sums.close();
    }
  }
  return { ...source, rows };
}

/** In a single column, such a row could be a value. */
function repeatsHeader({ cells }: ReadRow, headers: readonly string[]): boolean {
  let same = 0;
  for (const [index, cell] of cells.entries()) {
    if (cell === null) continue;
    if (typeof cell !== 'string') return false;
    if (withoutFormulaWrap(cell.trim()) !== headers[index]?.trim()) return false;
    same++;
  }
  return same >= 2 && same * 2 > headers.length;
}
