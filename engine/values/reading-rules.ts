import type { Column } from '../dataverse/metadata/table.ts';
import type { Convention } from './conventions/text-formats.ts';
import type { Kind } from './kind.ts';
import type { Reading, Value } from './value.ts';

/** Everything that decides how one mapped column's cells are read. */
export interface ReadingRules {
  readonly kind: Kind;
  readonly column: Column;
  readonly format?: string;
  readonly optionMap?: Readonly<Record<string, number>>;
  readonly locale?: string;
  readonly timeZone: string;
  readonly convention: Convention;
}

/** A cell that is neither blank nor an error. */
export type FilledCell = string | number | boolean | Date;

export type FilledCellReader = (cell: FilledCell) => Reading;

export type Problem = Extract<Reading, { kind: 'problem' }>;

export function accept(value: NonNullable<Value>, caution?: string): Reading {
  return caution === undefined ? { kind: 'value', value } : { kind: 'value', value, caution };
}

export function problem(cause: string): Problem {
  return { kind: 'problem', cause };
}

/** The cell's meaning is clear, but the column cannot hold it. */
export function beyondColumn(cause: string): Problem {
  return { kind: 'problem', cause, understood: true };
}
