import type { DeferredMatch } from '../../changes/change.ts';
import type { Problem } from '../../changes/problem.ts';
import { isTextColumn } from '../../dataverse/metadata/table.ts';
import { preferActive } from '../../dataverse/records/record-state.ts';
import type { Reference } from '../../dataverse/records/record.ts';
import type { BoundColumn, LookupSide } from '../../mapping/bind-mapping.ts';
import type { Cell } from '../../source/cell.ts';
import { shownText, storedText } from '../../values/cell-text.ts';
import { cleanKey } from '../../values/invisible.ts';
import { isInexact, type Reading } from '../../values/value.ts';
import { MOST_NAMED } from '../matching/differences.ts';
import { differsAsStored, storedFormProblem } from '../matching/key-forms.ts';
import type { PendingChanges } from '../pending-changes.ts';
import type { FileRows } from './file-rows.ts';
import type { LookupEntry, LookupIndex } from './lookup-index.ts';
import type { RowRecord, RowRecords } from './row-records.ts';

/** A record that a row points at and that `createIfMissing` has yet to make. */
export interface MissingRecord {
  readonly index: LookupIndex;
  readonly entry: LookupEntry;
}

export type LookupReading =
  | {
      readonly kind: 'reference';
      readonly reference: Reference;
      readonly missing?: MissingRecord;
      /** The index of the row that is to create the record, and has not been planned yet. */
      readonly awaits?: number;
      /** The record is created by an earlier change. */
      readonly isPending?: boolean;
      readonly matches?: readonly DeferredMatch[];
      /** It is a user who has been disabled. */
      readonly isDisabled?: boolean;
    }
  | { readonly kind: 'blank' }
  /** `understood`: no record has this value, as opposed to not knowing which record is meant. */
  | { readonly kind: 'problem'; readonly problem: Problem; readonly understood?: boolean };

/** One place where a lookup's cell is looked for. */
export interface LookupPlace extends LookupSide {
  readonly read: (cell: Cell) => Reading;
  readonly index: LookupIndex;
  /** Present where the file's own rows can be meant. */
  readonly fileRows?: FileRows;
  /** Earlier steps write to the table, and Dataverse works the column out. */
  readonly isDeferred: boolean;
}

/** Enough to say that a value is ambiguous, and to name some. Thousands of rows may share it. */
const MOST_CANDIDATES = MOST_NAMED + 1;

interface Context {
  readonly records: RowRecords;
  readonly pending: PendingChanges;
  readonly rowNumbers: readonly number[];
}

interface Candidate extends RowRecord {
  readonly place: LookupPlace;
  readonly isInactive?: boolean;
}

/** The cell as it stands, then without the spaces around it, and then without invisible marks. */
export function entriesFor({ read, index }: LookupPlace, cell: Cell): LookupEntry[] {
  const forms =
    typeof cell === 'string' ? new Set([cell, cell.trim(), cleanKey(cell).trim()]) : [cell];
  return [...forms].flatMap((form) => {
    const reading = read(form);
    const isUsable = reading.kind === 'value' && !isInexact(reading);
    return isUsable ? [index.entry(reading.value)] : [];
  });
}

/** For a cell such as 123 shown as `000123`: its value as it is stored. */
export function storedEntry(
  column: BoundColumn,
  { index, keyColumn }: LookupPlace,
  cell: Cell,
): LookupEntry | undefined {
  const differs = isTextColumn(keyColumn) && differsAsStored(column, cell);
  return differs ? index.entry(storedText(cell)) : undefined;
}

export function takesFirst({ mapping }: BoundColumn): boolean {
  return mapping.duplicateBehavior === 'first' && mapping.lookupResolution === 'text';
}

function isInactiveIn(entry: LookupEntry | undefined, id: string): boolean {
  return entry?.inactiveIds?.includes(id) ?? false;
}

function entryFor(place: LookupPlace, cell: Cell): LookupEntry | undefined {
  const entries = entriesFor(place, cell);
  const found = entries.filter(({ ids }) => ids.length > 0);
  return preferActive(found, (it) => isInactiveIn(it, it.ids[0] ?? ''))[0] ?? entries.at(-1);
}

/** The one record that a cell means, among those in Dataverse and those that the file brings. */
export function readLookup(
  column: BoundColumn,
  places: readonly LookupPlace[],
  cell: Cell,
  context: Context,
): LookupReading {
  const { mapping, label } = column;
  const name = shownText(cell);
  const fail = (problem: Problem, understood?: boolean): LookupReading => ({
    kind: 'problem',
    problem: { code: 'LOOKUP', column: label, value: name, ...problem },
    understood,
  });
  const matchesFor = (chosen: LookupPlace, found: Partial<DeferredMatch>): DeferredMatch[] =>
    places.flatMap((place) => {
      const { table, keyColumn, isDeferred } = place;
      const isPending = place === chosen && context.pending.has(table, found.id ?? '');
      const value = isDeferred || isPending ? entryFor(place, cell)?.value : undefined;
      if (value === undefined) return [];
      const match = { table: table.logicalName, key: { [keyColumn.name]: value }, label };
      if (place !== chosen) return match;
      if (isDeferred) return { ...match, ...found, allowsOthers: takesFirst(column) };
      const isAssumed = context.pending.isAssumed(table, [keyColumn], [value], found.id ?? '');
      return isAssumed ? { ...match, ...found, allowsOthers: true } : [];
    });

  const candidates = preferActive(
    places.flatMap((place) => candidatesIn(place, cell, context)),
    ({ isInactive = false }) => isInactive,
  );
  const [first] = candidates;
  if (first) {
    const tables = [...new Set(candidates.map(({ place }) => place))];
    if (tables.length > 1 || (candidates.length > 1 && !takesFirst(column))) {
      return fail(ambiguity(tables, candidates, context));
    }
    const { id, place, createdBy } = first;
    if (createdBy !== undefined && context.records.hasFailed(createdBy)) {
      const cause = 'is a row of this file that failed. Fix that row, and load both again.';
      return fail({ cause, detail: `It is row ${context.rowNumbers[createdBy]}.` }, true);
    }
    const reference = { table: place.table.logicalName, id, name };
    if (createdBy !== undefined && context.records.isOpen(createdBy)) {
      return { kind: 'reference', reference, awaits: createdBy };
    }
    const isPending = createdBy !== undefined || context.pending.isCreated(place.table, id);
    const isDisabled = first.isInactive && reference.table === 'systemuser';
    const matches = matchesFor(place, { id });
    return { kind: 'reference', reference, isPending, isDisabled, matches };
  }

  const [place] = places;
  const reading = place?.read(cell);
  if (!place || !reading || reading.kind === 'blank') return { kind: 'blank' };
  const similar = similarRow(places, cell);
  if (similar !== undefined) {
    const cause =
      'differs from a row of this file by its accents alone, so it may or may not mean that row. Spell both alike.';
    return fail({ cause, detail: `It is row ${context.rowNumbers[similar]}.` });
  }
  if (reading.kind === 'problem' && (!reading.understood || mapping.createIfMissing)) {
    const { cause, setting, understood } = reading;
    return fail({ code: 'COERCE', cause, setting }, understood);
  }
  const stored = places.map((it) => storedEntry(column, it, cell)).find((it) => it?.ids.length);
  if (stored) return fail(storedFormProblem(String(stored.value)));
  const later = mapping.createIfMissing ? undefined : places.find(({ isDeferred }) => isDeferred);
  const placeholder = later && entryFor(later, cell)?.plannedId;
  if (placeholder) {
    const reference = { table: later.table.logicalName, id: placeholder, name };
    const matches = matchesFor(later, { id: placeholder, isPlaceholder: true });
    return { kind: 'reference', reference, matches };
  }
  const entry = mapping.createIfMissing ? entryFor(place, cell) : undefined;
  if (!entry) {
    const cause = `matches nothing in ${places.map(placeOf).join(' or ')} (lookup unresolved). Fix the cell, or create the record first.`;
    return fail({ cause }, true);
  }

  const reference = { table: place.table.logicalName, id: entry.plannedId, name };
  return { kind: 'reference', reference, missing: { index: place.index, entry } };
}

function candidatesIn(place: LookupPlace, cell: Cell, { records }: Context): Candidate[] {
  const entry = entryFor(place, cell);
  const stored = (entry?.ids ?? [])
    .slice(0, MOST_CANDIDATES)
    .map((id): Candidate => ({ place, id, isInactive: isInactiveIn(entry, id) }));
  if (!entry || !place.fileRows) return stored;
  // Only a key is read before rows are matched. It is read again, in full, when its row is planned.
  const rows = records.keys
    ? place.fileRows.distinctWith(entry.value, records)
    : place.fileRows.with(entry.value).slice(0, stored.length > 0 ? 0 : 1);
  const candidates = new Map(stored.map((candidate) => [candidate.id, candidate]));
  for (const row of rows) {
    if (candidates.size >= MOST_CANDIDATES) break;
    const record = records.of(row);
    if (!record || candidates.has(record.id) || isInactiveIn(entry, record.id)) continue;
    candidates.set(record.id, { place, ...record });
  }
  return [...candidates.values()];
}

function similarRow(places: readonly LookupPlace[], cell: Cell): number | undefined {
  const place = places.find(({ fileRows }) => fileRows);
  const value = place && entryFor(place, cell)?.value;
  if (value === undefined || place?.fileRows?.with(value).length) return undefined;
  return place?.fileRows?.like(value);
}

function ambiguity(
  places: readonly LookupPlace[],
  found: readonly Candidate[],
  context: Context,
): Problem {
  const names = found.map(({ place, id, createdBy }) => {
    if (createdBy !== undefined) return `row ${context.rowNumbers[createdBy]} of this file`;
    const name = place.index.differences.get(id) ?? id;
    return places.length > 1 ? `${place.table.logicalName} ${name}` : name;
  });
  const where = places.map(placeOf).join(' and ');
  const cause =
    places.length > 1
      ? `is in both ${where} (ambiguous lookup). Give the id of the one that is meant in "valueMap".`
      : `matches several records in ${where} (ambiguous text lookup). Match on a key, or set "duplicateBehavior": "first".`;
  const others = names.length < MOST_CANDIDATES ? '' : ' and more';
  const detail = `They are ${names.slice(0, MOST_NAMED).join(', ')}${others}.`;
  return { cause, detail, setting: places.length > 1 ? undefined : 'duplicateBehavior' };
}

function placeOf({ table, keyColumn }: LookupSide): string {
  return `${table.entitySet}.${keyColumn.name}`;
}
