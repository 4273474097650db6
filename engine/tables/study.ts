import { evenBlocks } from '../source/blocks.ts';
import type { Source, SourceRow } from '../source/source.ts';
import { surveyConvention } from '../values/conventions/convention.ts';
import { ColumnFacts } from './column-facts.ts';

const ROWS_AT_ONCE = 200;

export interface Study {
  /** In the order of the positions asked for. */
  readonly facts: readonly ColumnFacts[];
  readonly total: number;
  readonly malformed: readonly number[];
}

/** Visits every row whose cells are sure to sit under their headers, until `visit` gives false. */
export async function visitRows(
  source: Source,
  visit: (row: SourceRow) => boolean | void,
  signal?: AbortSignal,
): Promise<Omit<Study, 'facts'>> {
  const malformed: number[] = [];
  let total = 0;
  for await (const rows of evenBlocks(source, ROWS_AT_ONCE)) {
    signal?.throwIfAborted();
    for (const row of rows) {
      total++;
      if (row.malformed) malformed.push(row.number);
      else if (visit(row) === false) return { total, malformed };
    }
  }
  return { total, malformed };
}

/** Reads columns twice, as a load does: for how they are written, and then for what they hold. */
export async function studyColumns(
  source: Source,
  positions: readonly number[],
  { locale, signal }: { locale?: string; signal?: AbortSignal } = {},
): Promise<Study> {
  const surveys = positions.map((position) => {
    const proved = source.mark?.conventions[source.headers[position] ?? ''];
    const settings = { locale, delimiter: source.layout.delimiter, proved };
    const numbers = surveyConvention('decimal', settings);
    return { position, numbers, dates: surveyConvention('datetime', settings) };
  });
  const survey = ({ cells, number }: SourceRow): void => {
    for (const { position, numbers, dates } of surveys) {
      const cell = cells[position] ?? null;
      if (cell === null || (typeof cell === 'string' && !/\d/.test(cell))) continue;
      numbers.see(cell, number);
      dates.see(cell, number);
    }
  };
  await visitRows(source, survey, signal);

  const columns = surveys.map(({ position, numbers, dates }) => ({
    position,
    facts: new ColumnFacts(numbers.conclude(), dates.conclude(), locale),
  }));
  const measure = ({ cells, number }: SourceRow): void => {
    for (const { position, facts } of columns) facts.see(cells[position] ?? null, number);
  };
  const rows = await visitRows(source, measure, signal);
  return { ...rows, facts: columns.map(({ facts }) => facts) };
}
