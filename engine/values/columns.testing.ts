import assert from 'node:assert/strict';
import type { Column, ColumnType, DateBehavior, Option } from '../dataverse/metadata/table.ts';
import type { Cell } from '../source/cell.ts';
import { createCellReader } from './cell-reader.ts';
import { surveyConvention, type ConventionSettings } from './conventions/convention.ts';
import { naturalKind } from './kind.ts';
import type { ReadingRules } from './reading-rules.ts';
import type { Reading, Value } from './value.ts';

export type Settings = ConventionSettings & Partial<Omit<ReadingRules, 'column' | 'convention'>>;

export const SEED = 20260131;
const NOW = Date.UTC(2026, 5, 15);

export function column(type: ColumnType): Column {
  return {
    ...type,
    name: 'new_sample',
    displayName: 'Sample',
    creatable: true,
    updatable: true,
    required: 'none',
    hasDefault: false,
  };
}

export function options(labels: Record<number, string | string[]>): Option[] {
  return Object.entries(labels).map(([value, names]) => ({
    value: Number(value),
    labels: [names].flat(),
  }));
}

const dates = (behavior: DateBehavior) =>
  column({ type: 'datetime', behavior, showsTime: behavior !== 'DateOnly' });

export const text = column({ type: 'string', maxLength: 40 });
export const guid = column({ type: 'uniqueidentifier' });
export const integer = column({
  type: 'integer',
  min: '-2147483648',
  max: '2147483647',
  precision: 0,
});
export const bigint = column({
  type: 'bigint',
  min: '-9223372036854775808',
  max: '9223372036854775807',
  precision: 0,
});
export const decimal = column({
  type: 'decimal',
  min: '-100000000000',
  max: '100000000000',
  precision: 10,
});
export const money = (precision: number, currencyPrecision?: Record<string, number>) =>
  column({
    type: 'money',
    min: '-922337203685477',
    max: '922337203685477',
    precision,
    currencyPrecision,
  });
export const dateOnly = dates('DateOnly');
export const userLocal = dates('UserLocal');
export const zoneless = dates('TimeZoneIndependent');

/** Surveys the cells and then reads them, as a load does. A string is the reason for a refusal. */
function load(target: Column, cells: readonly Cell[], settings: Settings): Reading[] | string {
  const kind = settings.kind ?? naturalKind(target) ?? 'string';
  const survey = surveyConvention(kind, settings, target.type);
  cells.forEach((cell, at) => survey.see(cell, at + 2));
  const conclusion = survey.conclude();
  if (conclusion.kind === 'ambiguous') return `${conclusion.reason} ${conclusion.advice}`;
  const { convention } = conclusion;
  const read = createCellReader({
    timeZone: 'UTC',
    now: NOW,
    ...settings,
    kind,
    column: target,
    convention,
  });
  return cells.map((cell) => read(cell));
}

export function readings(target: Column, cells: readonly Cell[], settings: Settings = {}) {
  const result = load(target, cells, settings);
  if (typeof result === 'string') assert.fail(result);
  return result;
}

export const FAILS = Symbol('fails its row');

export function values(target: Column, cells: readonly Cell[], settings: Settings = {}) {
  return readings(target, cells, settings).map((reading) =>
    reading.kind === 'value' ? reading.value : reading.kind === 'blank' ? null : FAILS,
  );
}

export function refusal(target: Column, cells: readonly Cell[], settings: Settings = {}): string {
  const result = load(target, cells, settings);
  if (typeof result !== 'string') assert.fail(`was read as ${JSON.stringify(result)}`);
  return result;
}

/** The caution or the cause that a lone cell gets; empty if it gets neither. */
export function remark(target: Column, cell: Cell, settings: Settings = {}): string {
  const [reading] = readings(target, [cell], settings);
  if (reading?.kind === 'problem') return reading.cause;
  return reading?.kind === 'value' ? (reading.caution ?? '') : '';
}

/** Reads each cell as a column of its own. */
export function assertEach(
  target: Column,
  cases: readonly (readonly [Cell, Value | typeof FAILS])[],
  settings: Settings = {},
): void {
  const actual = cases.map(([cell]) => [cell, values(target, [cell], settings)[0]]);
  assert.deepEqual(actual, cases);
}

export function assertAllFail(target: Column, cells: readonly Cell[], settings: Settings = {}) {
  assertEach(
    target,
    cells.map((cell) => [cell, FAILS]),
    settings,
  );
}
