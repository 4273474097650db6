// Records as JSON rows that run_mapping reads back as they are.
import type { Column, TableName } from '../../engine/dataverse/metadata/table.ts';
import { isWritable, STAMPS } from '../../engine/dataverse/metadata/table.ts';
import {
  isReference,
  shownField,
  type StoredRecord,
} from '../../engine/dataverse/records/record.ts';
import { SECURED } from '../../engine/export/export-cell.ts';
import { MOST_LOOKUP_TABLES } from '../../engine/export/load-back-column.ts';
import { labelsOf } from '../../engine/export/option-labels.ts';
import type { Selection } from '../../engine/export/selection.ts';
import type { ColumnMapping } from '../../engine/mapping/mapping.ts';
import { isExactInJson, type JsonRow, type JsonValue } from '../../engine/source/json-rows.ts';
import { createCellReader } from '../../engine/values/cell-reader.ts';
import { offsetAt } from '../../engine/values/dates/time-zone.ts';
import { MINUTE } from '../../engine/values/dates/written-date.ts';
import { naturalKind } from '../../engine/values/kind.ts';
import { sameValue } from '../../engine/values/stored.ts';
import type { Value } from '../../engine/values/value.ts';
import { wasShortened } from './excerpt.ts';
import { noteKey } from './inline.ts';

type Filled = NonNullable<Value>;
/** A lookup is written by its record's id, so one cell has no second meaning. */
type Written = Omit<ColumnMapping, 'treatEmptyAsNull'>;

export interface RecordRows {
  /** Updates the records by their ids, and only where a value differs. It has no defaults. */
  readonly mapping: object;
  readonly rowOf: (record: StoredRecord) => JsonRow;
}

/** @param tables Those that the lookups can point at. */
export function recordRows(
  selection: Pick<Selection, 'table' | 'columns' | 'timeZone'>,
  tables: readonly TableName[],
  longestText: number,
): RecordRows {
  const { table, timeZone } = selection;
  const { primaryId, entitySet } = table;
  const columns = selection.columns
    .filter(({ name }) => name !== primaryId)
    .map((column) => {
      const written = writtenAs(column, tables);
      return { written, keysOf: columnKeys(column, { written, timeZone, longestText }) };
    });
  const id = { source: primaryId, target: primaryId, kind: 'uniqueidentifier' };
  return {
    mapping: {
      targetEntitySet: entitySet,
      ...{ conflictMode: 'update', upsertKey: [primaryId], skipUnchanged: true, timeZone },
      columns: [id, ...columns.flatMap(({ written }) => written ?? [])],
    },
    rowOf: (record) =>
      Object.fromEntries([[primaryId, record.id], ...columns.flatMap((it) => it.keysOf(record))]),
  };
}

function writtenAs(column: Column, tables: readonly TableName[]): Written | undefined {
  const { name, updatable, secured } = column;
  if (!isWritable(column) || !updatable || secured || STAMPS.includes(name)) return undefined;
  const plain = { source: name, target: name, ...readingOf(column) };
  if (column.type !== 'lookup') return plain;
  const [first, ...others] = tables
    .filter(({ logicalName }) => column.targets.some(({ table }) => table === logicalName))
    .map(({ entitySet }) => ({ bindEntitySet: entitySet }));
  if (!first || column.targets.length > MOST_LOOKUP_TABLES) return undefined;
  const alsoBindTo = others.length > 0 ? others : undefined;
  return { ...plain, ...first, lookupResolution: 'guid', alsoBindTo };
}

/** A column that shows only the day holds a time too, which `dateonly` would change. */
function readingOf(column: Column): Pick<ColumnMapping, 'kind' | 'optionMap'> {
  if (column.type === 'datetime' && column.behavior !== 'DateOnly') return { kind: 'datetime' };
  const kind = naturalKind(column) ?? 'string';
  const hasLabels = 'options' in column && column.type !== 'boolean';
  return { kind, optionMap: hasLabels ? labelsOf(column).optionMap : undefined };
}

interface KeySettings {
  readonly written: Written | undefined;
  readonly timeZone: string;
  readonly longestText: number;
}

/** A value gets the column's own key only if it is whole, and would be loaded back unchanged. */
function columnKeys(
  column: Column,
  { written, timeZone, longestText }: KeySettings,
): (record: StoredRecord) => [string, JsonValue][] {
  const { name } = column;
  const read = createCellReader({ ...readingOf(column), column, timeZone, convention: {} });
  const readsAs = (form: Filled, value: Filled): boolean => {
    const reading = read(form);
    return reading.kind === 'value' && !reading.caution && sameValue(column, reading.value, value);
  };
  return (record) => {
    const field = shownField(record, column);
    if (field === null)
      return [column.secured ? [noteKey(name, 'secured'), SECURED] : [name, null]];
    if (isReference(field)) {
      if (column.secured) return [[noteKey(name, 'secured'), field.name ?? field.id]];
      const isOfSeveral = column.type === 'lookup' && column.targets.length > 1;
      const table: [string, JsonValue] = [noteKey(name, 'table'), field.table ?? null];
      return [
        [name, field.id],
        [noteKey(name, 'name'), field.name ?? null],
        ...(isOfSeveral ? [table] : []),
      ];
    }
    const forms = formsOf(column, field, timeZone);
    const exact = forms.find((form) => readsAs(form, field));
    const value = exact ?? field;
    if (column.secured) return [[noteKey(name, 'secured'), value]];
    const isWhole = String(value).length <= longestText && !wasShortened(value);
    return [[isWhole && (exact !== undefined || !written) ? name : noteKey(name, 'shown'), value]];
  };
}

/** The ways to write a value, the easiest to read first. */
function formsOf(column: Column, value: Filled, timeZone: string): Filled[] {
  if (typeof value === 'boolean') return [value];
  const text = String(value);
  if ('precision' in column) return isExactInJson(Number(text)) ? [Number(text), text] : [text];
  if ('options' in column) {
    const { labels } = labelsOf(column);
    const numbers = text.split(',');
    const list = numbers.map((number) => labels.get(Number(number)) ?? number).join('; ');
    // The last semicolon keeps a label with a comma in one piece.
    return column.type === 'multichoice' ? [list, `${list};`, numbers.join('; ')] : [list, value];
  }
  if (column.type !== 'datetime' || column.behavior === 'DateOnly') return [value];
  return [column.behavior === 'UserLocal' ? inZone(text, timeZone) : text.replace('Z', ''), value];
}

/** Such as `2026-01-31T10:00:00+01:00`: the time that the user sees, and still one instant. */
function inZone(instant: string, timeZone: string): string {
  const time = Date.parse(instant);
  const minutes = Math.round(offsetAt(timeZone, time) / MINUTE);
  if (minutes === 0) return instant;
  const clock = new Date(time + minutes * MINUTE).toISOString().replace(/(\.000)?Z$/, '');
  const offset = new Date(Math.abs(minutes) * MINUTE).toISOString().slice(11, 16);
  return `${clock}${minutes < 0 ? '-' : '+'}${offset}`;
}
