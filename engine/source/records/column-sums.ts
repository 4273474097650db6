import { amountsOf, kindOf, bareText } from '../cell-kind.ts';
import { type Cell, isBlank } from '../cell.ts';
import { ownCells, type ReadRow, type ReadSource } from '../read-source.ts';
import { groupIn, labelsSum, labelStrength } from './footer-words.ts';

/** A total is often shown rounded to cents. */
const TOLERANCE = 0.0051;

/** The row's first value, if that may be a word for a sum. */
export function sumLabel(row: ReadRow): string | undefined {
  const first = ownCells(row).find((cell) => !isBlank(cell));
  const text = typeof first === 'string' ? first.trim() : '';
  return labelsSum(text) || groupIn(text) !== undefined ? text : undefined;
}

/** Such as `Count` and a number. */
function holdsOnlyFigures(row: ReadRow): boolean {
  const words = ownCells(row).filter((cell) => !['blank', 'amount'].includes(kindOf(cell)));
  return words.length > 0 && words.every((cell) => labelStrength(bareText(cell)) === 'plain');
}

async function* eachRow(source: Pick<ReadSource, 'rows'>): AsyncGenerator<ReadRow> {
  for await (const block of source.rows()) yield* block;
}

/** Follows in a second pass that moves only when asked, so a file with no totals pays nothing. */
export class ColumnSums {
  readonly #rows: AsyncGenerator<ReadRow>;
  #next: ReadRow | undefined;
  /** Two for each column, as `amountsOf` gives them. Totals are not counted in. */
  readonly #sums: number[] = [];
  #atLastTotal: readonly number[] = [];
  /** How many amounts each column has. */
  readonly #counts: number[] = [];
  #records = 0;
  #lastTotalRow = NaN;
  /** The first row since the last total, and the last. One of them names the group. */
  #groupEnds: readonly ReadRow[] = [];

  constructor(source: Pick<ReadSource, 'rows'>) {
    this.#rows = eachRow(source);
  }

  /** How many records are above. */
  get records(): number {
    return this.#records;
  }

  amountsIn(column: number): number {
    return this.#counts[column] ?? 0;
  }

  /** Makes the other methods answer for the rows above this one. It cannot move back. */
  async moveTo({ number }: Pick<ReadRow, 'number'>): Promise<void> {
    for (;;) {
      const row = (this.#next ??= (await this.#rows.next()).value as ReadRow | undefined);
      if (!row || row.number >= number) return;
      this.#next = undefined;
      if (row.hints?.leftOut) continue;
      if (this.isSubtotal(row)) this.#endGroup(row);
      else this.#add(row);
    }
  }

  /** Whether the row is labelled as a sum and has one, or gives more figures below such a row. */
  isSubtotal(row: ReadRow): boolean {
    const label = sumLabel(row);
    if (label === undefined) return row.number === this.#lastTotalRow + 1 && holdsOnlyFigures(row);
    const group = groupIn(label);
    const namesGroup = this.#groupEnds.some(({ cells }) =>
      cells.some((it) => bareText(it) === group),
    );
    if (!namesGroup && !labelsSum(label)) return false;
    // A second row that shares a year or a status code with the first is no total.
    if (this.#records < (namesGroup || labelStrength(label) === 'sure' ? 1 : 2)) return false;
    const cells = ownCells(row);
    // A number of its own makes it a company, whatever its revenue happens to be.
    const hasCode = cells.some((cell) => kindOf(cell) === 'code' && !labelStrength(bareText(cell)));
    if (hasCode && labelStrength(label) !== 'sure') return false;
    return cells.some((cell, column) => !isZero(cell) && this.isSum(cell, column));
  }

  /** Of all rows above, or of those since the last total. */
  isSum(cell: Cell, column: number): boolean {
    return this.#matches(cell, column, (sum, at) => [sum, sum - (this.#atLastTotal[at] ?? 0)]);
  }

  /** The same, for a total whose rows were each rounded when they were written as text. */
  isRoundedSum(cell: Cell, column: number): boolean {
    const count = this.amountsIn(column);
    return this.#matches(cell, column, (sum) => [sum], TOLERANCE * Math.sqrt(count) * 2);
  }

  isAverage(cell: Cell, column: number): boolean {
    const count = this.amountsIn(column);
    return this.#matches(cell, column, (sum) =>
      [1, 10, 100].map((scale) => Math.round((sum / count) * scale) / scale),
    );
  }

  isCount(cell: Cell): boolean {
    return amountsOf(cell)?.includes(this.#records) ?? false;
  }

  async close(): Promise<void> {
    await this.#rows.return(undefined);
  }

  #matches(
    cell: Cell,
    column: number,
    candidates: (sum: number, at: number) => number[],
    tolerance = TOLERANCE,
  ): boolean {
    return (amountsOf(cell) ?? []).some((amount, way) => {
      const at = 2 * column + way;
      const margin = (Number.isInteger(amount) ? TOLERANCE : tolerance) + Math.abs(amount) * 1e-12;
      return candidates(this.#sums[at] ?? 0, at).some((it) => Math.abs(it - amount) <= margin);
    });
  }

  #endGroup({ number }: ReadRow): void {
    this.#atLastTotal = [...this.#sums];
    this.#lastTotalRow = number;
    this.#groupEnds = [];
  }

  #add(row: ReadRow): void {
    this.#groupEnds = [this.#groupEnds[0] ?? row, row];
    this.#records++;
    ownCells(row).forEach((cell, column) => {
      const amounts = amountsOf(cell);
      if (amounts) this.#counts[column] = (this.#counts[column] ?? 0) + 1;
      amounts?.forEach((amount, way) => {
        const at = 2 * column + way;
        this.#sums[at] = (this.#sums[at] ?? 0) + amount;
      });
    });
  }
}

export function isZero(cell: Cell): boolean {
  return amountsOf(cell)?.every((amount) => Math.abs(amount) <= TOLERANCE) ?? false;
}
