import type { Column, ColumnType } from '../dataverse/metadata/table.ts';
import { count, figure } from '../wording.ts';

/** The kinds of column that dvload creates, under Power Apps' names for them. */
export const KIND_NAMES = {
  string: 'Text',
  memo: 'Multiline text',
  integer: 'Whole number',
  decimal: 'Decimal',
  boolean: 'Yes/no',
  dateonly: 'Date only',
  datetime: 'Date and time',
} as const;

export type NewKind = keyof typeof KIND_NAMES;

export const LONGEST = { primaryName: 850, string: 4000, memo: 1_048_576 } as const;

/** A type as a cell reader takes it. */
export function asColumn(type: ColumnType): Column {
  const traits = { creatable: true, updatable: true, required: 'none', hasDefault: false } as const;
  return { ...type, ...traits, name: '', displayName: '' };
}

export function describeType(kind: NewKind, type: ColumnType): string {
  if ('maxLength' in type) return `up to ${figure(type.maxLength)} characters`;
  if (type.type === 'decimal') return count(type.precision, 'decimal place');
  if (kind !== 'datetime' || type.type !== 'datetime') return '';
  return type.behavior === 'UserLocal' ? "in each user's time zone" : 'as written, in no time zone';
}
