import type { DeferredMatch } from '../../changes/change.ts';
import type { Problem } from '../../changes/problem.ts';
import type { Reference } from '../../dataverse/records/record.ts';
import type { BoundColumn, LookupSide } from '../../mapping/bind-mapping.ts';
import type { Cell } from '../../source/cell.ts';
import { cellText } from '../../values/cell-text.ts';
import { isInexact, type Reading } from '../../values/value.ts';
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
const MOST_CANDIDATES = 4;

interface Context {
  readonly records: RowRecords;
  readonly pending: PendingChanges;
  readonly rowNumbers: readonly number[];
}

interface Candidate extends RowRecord {
  readonly place: LookupPlace;
}

/** The cell as it stands, and then without the spaces around it, which are rarely meant. */
export function entriesFor({ read, index, keyColumn }: LookupPlace, cell: Cell): LookupEntry[] {
  const forms = typeof cell === 'string' && cell !== cell.trim() ? [cell, cell.trim()] : [cell];
  return forms.flatMap((form) => {
    const reading = read(form);
    // A value that had to be cut to fit the column is not the one that the cell names.
    const isUsable = reading.kind === 'value' && !isInexact(reading, keyColumn);
    return isUsable ? [index.entry(reading.value)] : [];
  });
}

function entryFor(place: LookupPlace, cell: Cell): LookupEntry | undefined {
  const entries = entriesFor(place, cell);
  return entries.find(({ ids }) => ids.length > 0) ?? entries.at(-1);
}

/** The one record that a cell means, among those in Dataverse and those that the file brings. */
export function readLookup(
  { mapping, label }: BoundColumn,
  places: readonly LookupPlace[],
  cell: Cell,
  context: Context,
): LookupReading {
  const name = cellText(cell);
  const fail = (problem: Problem, understood?: boolean): LookupReading => ({
    kind: 'problem',
    problem: { code: 'LOOKUP', column: label, value: name, ...problem },
    understood,
  });
  const takesFirst = mapping.duplicateBehavior === 'first' && mapping.lookupResolution === 'text';
  const matchesFor = (chosen: LookupPlace, found: Partial<DeferredMatch>): DeferredMatch[] =>
    places.flatMap((place) => {
      const { table, keyColumn, isDeferred } = place;
      const isPending = place === chosen && context.pending.has(table, found.id ?? '');
      const value = isDeferred || isPending ? entryFor(place, cell)?.value : undefined;
      if (value === undefined) return [];
      const match = { table: table.logicalName, key: { [keyColumn.name]: value }, label };
      if (place !== chosen) return match;
      if (isDeferred) return { ...match, ...found, allowsOthers: takesFirst };
      const isAssumed = context.pending.isAssumed(table, [keyColumn], [value], found.id ?? '');
      return isAssumed ? { ...match, ...found, allowsOthers: true } : [];
    });

  const candidates = places.flatMap((place) => candidatesIn(place, cell, context));
  const [first] = candidates;
  if (first) {
    const tables = [...new Set(candidates.map(({ place }) => place))];
    if (tables.length > 1 || (candidates.length > 1 && !takesFirst)) {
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
    return { kind: 'reference', reference, isPending, matches: matchesFor(place, { id }) };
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
    return fail({ code: 'COERCE', cause: reading.cause }, reading.understood);
  }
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
    .map((id): Candidate => ({ place, id }));
  if (!entry || !place.fileRows) return stored;
  // Only a key is read before rows are matched. It is read again, in full, when its row is planned.
  const rows = records.keys
    ? place.fileRows.distinctWith(entry.value, records)
    : place.fileRows.with(entry.value).slice(0, stored.length > 0 ? 0 : 1);
  const candidates = new Map(stored.map((candidate) => [candidate.id, candidate]));
  for (const row of rows) {
    if (candidates.size >= MOST_CANDIDATES) break;
    const record = records.of(row);
    if (record && !candidates.has(record.id)) candidates.set(record.id, { place, ...record });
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
    return places.length > 1 ? `${place.table.logicalName} ${id}` : id;
  });
  const where = places.map(placeOf).join(' and ');
  const cause =
    places.length > 1
      ? `is in both ${where} (ambiguous lookup). Give the id of the one that is meant in "valueMap".`
      : `matches several records in ${where} (ambiguous text lookup). Match on a key, or set "duplicateBehavior": "first".`;
  const others = names.length < MOST_CANDIDATES ? '' : ' and more';
  return { cause, detail: `They are ${names.slice(0, MOST_CANDIDATES - 1).join(', ')}${others}.` };
}

function placeOf({ table, keyColumn }: LookupSide): string {
  return `${table.entitySet}.${keyColumn.name}`;
}
