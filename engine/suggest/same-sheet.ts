import { addTo } from '../collections.ts';
import type { Column, Table } from '../dataverse/metadata/table.ts';
import { targetColumn } from '../mapping/bind-mapping.ts';
import type { ColumnMapping } from '../mapping/mapping.ts';
import { findHeader } from '../source/headers.ts';
import type { Source } from '../source/source.ts';
import { visitRows } from '../tables/study.ts';
import { cellToTry, tokenReader } from './cell-trial.ts';

const IDENTIFYING: readonly Column['type'][] = ['string', 'integer', 'bigint', 'uniqueidentifier'];

/** The sheet that a lookup's header is in, and how its other headers are mapped. */
export interface Sheet {
  readonly source: Source;
  readonly table: Table;
  readonly columns: readonly ColumnMapping[];
  /** Of the lookup's own header. */
  readonly position: number;
  readonly signal?: AbortSignal;
}

/** A lookup's sample values that one mapped column holds. */
export interface SheetHits {
  readonly hits: readonly string[];
  /** One of them stands in several rows, so the column does not say which row is meant. */
  readonly repeats: boolean;
}

/** Looks for a lookup's values in the other rows of each column that could identify a row. */
export async function findInSheet(
  samples: readonly string[],
  { source, table, columns, position: own, signal }: Sheet,
): Promise<Map<Column, SheetHits>> {
  const searched = columns.flatMap((mapped) => {
    const column = targetColumn(table, mapped.target);
    const header = findHeader(source.headers, mapped.source ?? '');
    const isOther = mapped.source !== undefined && header.kind === 'found' && header.index !== own;
    if (!column || !isOther || !IDENTIFYING.includes(column.type)) return [];
    const tokenOf = tokenReader(column);
    const wanted = new Map<string, string[]>();
    for (const sample of samples) addTo(wanted, tokenOf(sample), sample);
    return { column, position: header.index, tokenOf, wanted, rows: new Map<string, number>() };
  });
  if (searched.length === 0 || samples.length === 0) return new Map();
  await visitRows(
    source,
    ({ cells }) => {
      for (const { position, tokenOf, wanted, rows } of searched) {
        const cell = cellToTry(cells[position] ?? null);
        const token = cell === null ? undefined : tokenOf(cell);
        // A column that merely repeats the lookup's own cell names no other row.
        if (!token || !wanted.has(token) || token === tokenOf(cellToTry(cells[own] ?? null)))
          continue;
        rows.set(token, (rows.get(token) ?? 0) + 1);
      }
    },
    signal,
  );
  return new Map(
    searched.map(({ column, wanted, rows }) => {
      const hits = [...rows.keys()].flatMap((token) => wanted.get(token) ?? []);
      return [column, { hits, repeats: [...rows.values()].some((total) => total > 1) }];
    }),
  );
}
