import { parseValue } from '../odata/edm.ts';
import type { Comparison, Filter, Pattern } from '../odata/filter.ts';
import type { Literal } from '../odata/literal.ts';
import { isNull, typedLiteral } from '../odata/literal.ts';
import { requireProperty } from '../odata/representation.ts';
import { badRequest, codes, notImplemented, Refusal } from '../refusal.ts';
import type { Column } from '../schema/column.ts';
import { compareGuids } from '../store/guid.ts';
import type { Row, Value } from '../store/row.ts';
import type { TableRows } from '../store/table-rows.ts';

export interface RowFilter {
  readonly test: (row: Row) => boolean;
  /** Sets of ids from indexes, which between them hold every match. Absent when only a scan will do. */
  readonly candidates?: () => ReadonlySet<string>[];
  /** The ids after a given one, in order, for a scan that need not cover the whole table. */
  readonly scan?: (after?: string) => Iterable<string>;
  /** No match has an id above this, so a scan can end there. */
  readonly highestId?: string;
  /** Set when the filter is a single `eq`, which `and` and `or` can merge with others. */
  readonly equality?: Equality;
}

interface Equality {
  readonly column: Column;
  readonly value: Value;
}

const maxInValueLength = 850;

export function countIds(sets: readonly ReadonlySet<string>[]): number {
  return sets.reduce((sum, { size }) => sum + size, 0);
}

/** Checks a filter's names and types against the table, and makes it ready to run. */
export function compileFilter(rows: TableRows, filter: Filter | undefined): RowFilter {
  switch (filter?.kind) {
    case undefined:
      return { test: () => true };
    case 'and':
    case 'or': {
      const operands = filter.operands.map((operand) => compileFilter(rows, operand));
      return filter.kind === 'and' ? allOf(rows, operands) : anyOf(rows, operands);
    }
    case 'not': {
      const { test } = compileFilter(rows, filter.operand);
      return { test: (row) => !test(row) };
    }
    case 'compare':
      return compare(
        rows,
        requireProperty(rows.table, filter.property),
        filter.operator,
        filter.literal,
      );
    case 'pattern':
      return match(
        rows,
        requireProperty(rows.table, filter.property),
        filter.operator,
        filter.literal,
      );
    case 'in':
      return among(rows, filter.property, filter.values);
  }
}

function allOf(rows: TableRows, operands: readonly RowFilter[]): RowFilter {
  const indexed = operands.flatMap(({ candidates, equality }) =>
    equality ? [] : (candidates ?? []),
  );
  // One index over all of these columns, as each alone may match many rows where together few do.
  const equalities = operands.flatMap(({ equality }) => equality ?? []);
  const columns = equalities.map(({ column }) => column);
  const values = equalities.map(({ value }) => value);
  if (equalities.length > 0) indexed.push(() => [rows.idsWith(columns, values)]);
  const narrowest = (): ReadonlySet<string>[] =>
    indexed.map((find) => find()).reduce((a, b) => (countIds(b) < countIds(a) ? b : a));
  return {
    test: (row) => operands.every(({ test }) => test(row)),
    candidates: indexed.length > 0 ? narrowest : undefined,
    scan: operands.find(({ scan }) => scan)?.scan,
    highestId: operands.find(({ highestId }) => highestId)?.highestId,
  };
}

function anyOf(rows: TableRows, given: readonly RowFilter[]): RowFilter {
  // Hundreds of `eq` on one column become one test for each row.
  const valuesByColumn = new Map<Column, Value[]>();
  for (const { column, value } of given.flatMap(({ equality }) => equality ?? [])) {
    const values = valuesByColumn.get(column) ?? [];
    values.push(value);
    valuesByColumn.set(column, values);
  }
  const operands = [
    ...Array.from(valuesByColumn, ([column, values]) => equalsAny(rows, column, values)),
    ...given.filter(({ equality }) => !equality),
  ];
  const indexed = operands.flatMap(({ candidates }) => candidates ?? []);
  return {
    test: (row) => operands.some(({ test }) => test(row)),
    candidates:
      indexed.length === operands.length ? () => indexed.flatMap((find) => find()) : undefined,
  };
}

function equalsAny(rows: TableRows, column: Column, values: readonly Value[]): RowFilter {
  const keys = new Set(values.map((value) => rows.collation.key(column, value)));
  return {
    test: (row) => {
      const value = row[column.slot];
      return value !== undefined && keys.has(rows.collation.key(column, value));
    },
    candidates: () => values.map((value) => rows.idsWith([column], [value])),
  };
}

export const orderTests = {
  gt: (order: number) => order > 0,
  ge: (order: number) => order >= 0,
  lt: (order: number) => order < 0,
  le: (order: number) => order <= 0,
};

function compare(
  rows: TableRows,
  column: Column,
  operator: Comparison,
  literal: Literal,
): RowFilter {
  const { slot } = column;
  if (isNull(literal)) {
    if (operator !== 'eq' && operator !== 'ne') throw badRequest(`'${operator}' cannot take null.`);
    if (operator === 'eq') return { test: (row) => row[slot] === undefined };
    return {
      test: (row) => row[slot] !== undefined,
      scan: (after) => rows.filledIdsAfter(column, after),
    };
  }
  if (!literal.quoted && rows.table.properties.has(literal.text)) {
    throw notImplemented('comparing one column with another');
  }
  const value = typedLiteral(column, literal);
  if (operator === 'eq' || operator === 'ne') {
    const equal = equalsAny(rows, column, [value]);
    return operator === 'eq'
      ? { ...equal, equality: { column, value } }
      : { test: (row) => !equal.test(row) };
  }
  const holds = orderTests[operator];
  return {
    test: (row) =>
      row[slot] !== undefined && holds(rows.collation.compare(column, row[slot], value)),
    ...(column === rows.table.primaryId && idBound(rows, operator, String(value))),
  };
}

function idBound(rows: TableRows, operator: Comparison, id: string): Partial<RowFilter> {
  if (operator === 'le' || operator === 'lt') return { highestId: id };
  if (operator !== 'gt') return {};
  return { scan: (after) => rows.idsAfter(after && compareGuids(after, id) > 0 ? after : id) };
}

function among(rows: TableRows, name: string, texts: readonly string[]): RowFilter {
  const invalid = (message: string): Refusal => new Refusal(400, codes.invalidArgument, message);
  const column = rows.table.find(name);
  if (!column)
    throw invalid(`'${rows.table.name}' has no attribute with the logical name '${name}'.`);
  if (texts.length === 0) throw invalid(`The In condition on '${name}' has no values.`);
  const values = texts.map((text) => {
    const value = text.length > maxInValueLength ? undefined : parseValue(column, text);
    if (value === undefined) throw invalid(`The In condition on '${name}' cannot take '${text}'.`);
    return value;
  });
  return equalsAny(rows, column, values);
}

function match(
  { collation }: TableRows,
  column: Column,
  operator: Pattern,
  literal: Literal,
): RowFilter {
  if (!('maxLength' in column.type) || !literal.quoted) {
    throw badRequest(`'${operator}' takes a text column and a quoted text.`);
  }
  const like = `${operator === 'startswith' ? '' : '%'}${collation.fold(literal.text)}${operator === 'endswith' ? '' : '%'}`;
  const matches = likeMatcher(like);
  return {
    test: (row) => {
      const value = row[column.slot];
      return value !== undefined && matches(collation.fold(String(value)));
    },
  };
}

/** SQL's LIKE. The pieces between `%` are found one after another, so nothing backtracks. */
export function likeMatcher(like: string): (text: string) => boolean {
  const sources = [''];
  for (const token of like.match(/\[[^\]]+\]|./gs) ?? []) {
    sources.push(token === '%' ? '' : `${sources.pop()}${tokenSource(token)}`);
  }
  const pieces = sources.map((source, at) => {
    try {
      return new RegExp(
        `${at === 0 ? '^' : ''}${source}${at === sources.length - 1 ? '$' : ''}`,
        'gs',
      );
    } catch {
      throw badRequest(`The pattern '${like}' has an invalid range.`);
    }
  });
  return (text) => {
    let from = 0;
    return pieces.every((piece) => {
      piece.lastIndex = from;
      const found = piece.test(text);
      from = piece.lastIndex;
      return found;
    });
  };
}

function tokenSource(token: string): string {
  if (token === '_') return '.';
  return token.length > 1
    ? token.replaceAll('\\', '\\\\')
    : token.replace(/[\\^$.*+?()[\]{}|]/, '\\$&');
}
