import { quote } from '../wording.ts';
import { type Cell, isBlank } from './cell.ts';
import type { Source, SourceRow } from './source.ts';

const TOTAL =
  /^(((grand|sub|sous)[ -]?)?(tota(ls?|al|le|lt)|sum(me?|a|ma)?)|total (g[eé]n[eé]ral|geral)|(gesamt|zwischen)(summe|ergebnis)?|i alt|yhteensä|razem|celkem|итого|всего|合计|合計|总计|総計)\s*:?$/iu;
const AMOUNT = /^[\s\p{Sc}(+-]*\d[\d\s\p{Sc}.,')-]*$/u;
/** A total is often shown rounded to cents. */
const TOLERANCE = 0.0051;

/**
 * Fails the rows that a report adds among its data: totals, and the header again. Only a table says
 * which rows those are, so elsewhere they are not dropped, which would hide a wrong judgement.
 */
export function withSummaryRowsFailed(source: Source): Source {
  if (source.layout.table !== undefined || source.mark) return source;

  async function* rows(): AsyncGenerator<readonly SourceRow[]> {
    const sums = new ColumnSums(source);
    try {
      for await (const block of source.rows()) {
        const checked: SourceRow[] = [];
        for (const row of block) {
          const label = totalLabel(row);
          let malformed = repeatsHeader(row, source.headers)
            ? 'The row repeats the header. Delete it.'
            : undefined;
          if (label !== undefined && (await sums.addUpTo(row))) {
            malformed = `The row is labelled ${quote(label)} and sums the rows above, so it is no record. Delete it.`;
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
function repeatsHeader({ cells }: SourceRow, headers: readonly string[]): boolean {
  let same = 0;
  for (const [index, cell] of cells.entries()) {
    if (cell === null) continue;
    if (typeof cell !== 'string' || cell.trim() !== headers[index]?.trim()) return false;
    same++;
  }
  return same >= 2 && same * 2 > headers.length;
}

function totalLabel({ cells }: SourceRow): string | undefined {
  const first = cells.find((cell) => !isBlank(cell));
  return typeof first === 'string' && TOTAL.test(first.trim()) ? first.trim() : undefined;
}

/** A cell's amount with a decimal point and with a decimal comma, since neither is known here. */
function amounts(cell: Cell): [number, number] {
  if (typeof cell === 'number') return [cell, cell];
  if (typeof cell !== 'string' || !AMOUNT.test(cell)) return [0, 0];
  const sign = /[(-]/.test(cell) ? -1 : 1;
  return [
    sign * Number(cell.replace(/[^\d.]/g, '')) || 0,
    sign * Number(cell.replace(/[^\d,]/g, '').replace(',', '.')) || 0,
  ];
}

async function* eachRow(source: Source): AsyncGenerator<SourceRow> {
  for await (const block of source.rows()) yield* block;
}

/** Follows in a second pass that moves only when asked, so a file with no totals pays nothing. */
class ColumnSums {
  readonly #rows: AsyncGenerator<SourceRow>;
  /** Two for each column, as `amounts` gives them. Totals are not counted in. */
  readonly #sums: number[] = [];
  #atLastTotal: readonly number[] = [];

  constructor(source: Source) {
    this.#rows = eachRow(source);
  }

  /** Whether a cell of the row is the sum of all rows above, or of those since the last total. */
  async addUpTo(row: SourceRow): Promise<boolean> {
    for (;;) {
      const above = await this.#rows.next();
      if (above.done || above.value.index >= row.index) break;
      this.#add(above.value);
    }
    const matches = (amount: number, at: number): boolean => {
      const sum = this.#sums[at] ?? 0;
      const candidates = [sum, sum - (this.#atLastTotal[at] ?? 0)];
      const margin = TOLERANCE + Math.abs(amount) * 1e-12;
      return Math.abs(amount) > margin && candidates.some((it) => Math.abs(it - amount) <= margin);
    };
    // A second row that shares a year or a status code with the first is no total.
    const isTotal = row.index >= 2 && row.cells.flatMap(amounts).some(matches);
    if (isTotal) this.#atLastTotal = [...this.#sums];
    else this.#add(row);
    return isTotal;
  }

  async close(): Promise<void> {
    await this.#rows.return(undefined);
  }

  #add({ cells }: SourceRow): void {
    cells.forEach((cell, column) => {
      amounts(cell).forEach((amount, way) => {
        const at = 2 * column + way;
        this.#sums[at] = (this.#sums[at] ?? 0) + amount;
      });
    });
  }
}
