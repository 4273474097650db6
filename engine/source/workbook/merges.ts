import type { Cell } from '../cell.ts';
import type { GridRow } from '../grid.ts';
import type { Area } from './cell-address.ts';

/**
 * Empties the cells that a merge covers, where some writers leave values, and tells each row of the
 * merges in it. A row with no value of its own stays blank, whatever is merged down into it.
 *
 * @param merges In order of their top rows.
 * @param from Merges that start above this row give nothing to the rows below.
 */
export async function* withMerges(
  blocks: AsyncIterable<readonly GridRow[]>,
  merges: readonly Area[],
  from = 1,
): AsyncGenerator<readonly GridRow[]> {
  let next = 0;
  let current: { readonly area: Area; readonly value: Cell }[] = [];
  const merge = (row: GridRow): GridRow[] => {
    const { number } = row;
    for (let area = merges[next]; area && area.top <= number; area = merges[++next]) {
      const gives = area.top === number && number >= from;
      current.push({ area, value: gives ? (row.cells[area.left - 1] ?? null) : null });
    }
    current = current.filter(({ area }) => area.bottom >= number);
    if (current.length === 0) return [row];

    const own: Cell[] = [...row.cells];
    for (const { area } of current) {
      own.fill(null, number === area.top ? area.left : area.left - 1, area.right);
    }
    while (own.at(-1) === null) own.pop();
    if (own.length === 0) return [];

    const cells = [...own];
    const inherited: number[] = [];
    const across: Area[] = [];
    for (const { area, value } of current) {
      if (area.top === number && area.right > area.left) across.push(area);
      if (area.top === number || value === null) continue;
      while (cells.length < area.left) cells.push(null);
      cells[area.left - 1] = value;
      inherited.push(area.left);
    }
    return [{ ...row, cells: own, merged: { cells, inherited, across } }];
  };
  for await (const block of blocks) yield merges.length === 0 ? block : block.flatMap(merge);
}
