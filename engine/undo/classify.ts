import { groupBy } from '../collections.ts';
import type { DataverseClient } from '../dataverse/client.ts';
import type { Flaws } from '../dataverse/gateway.ts';
import {
  columnsNamed,
  CREATED_ON_OVERRIDE,
  findColumn,
  type Column,
  type Table,
} from '../dataverse/metadata/table.ts';
import { readByIds } from '../dataverse/records/find-records.ts';
import { holds, type Field, type Fields, type StoredRecord } from '../dataverse/records/record.ts';
import { mayBeRounded } from '../values/numbers/doubles.ts';
import type { Change } from '../changes/change.ts';
import { ACTIVE, stateColumns, stateFields } from '../dataverse/records/record-state.ts';
import { AUTHORS, editableColumns, otherEditor } from './edits.ts';
import type { Effect, Effects } from './effects.ts';

/** A record that undo does not take back. */
export interface Left {
  readonly id: string;
  readonly table: string;
  /** What people call the record. */
  readonly name?: string;
  readonly reason: string;
}

export type Verdict =
  | { readonly kind: 'write'; readonly change: Change }
  | { readonly kind: 'left'; readonly left: Left }
  /** The record is as it was before the run. */
  | { readonly kind: 'back'; readonly id: string };

export interface JudgeOptions {
  readonly client: DataverseClient;
  readonly effects: Effects;
  /** Those of the gateway that read the old values. */
  readonly runFlaws?: Flaws;
}

const TIMES = ['createdon', CREATED_ON_OVERRIDE, 'modifiedon'];

/** Reads each record as it is now, and says whether the run's effect on it can be taken back. */
export async function judge(open: readonly Effect[], options: JudgeOptions): Promise<Verdict[]> {
  const verdicts: Verdict[][] = [];
  for (const group of groupBy(open, ({ table, action }) => `${action} ${table}`).values()) {
    const [{ table: name, action }] = group as [Effect];
    const table = options.effects.tables.get(name);
    if (!table) verdicts.push(group.map((it) => leave(it, undefined, 'Its table is gone.')));
    else if (action === 'create') verdicts.push(await judgeCreated(table, group, options));
    else if (action === 'update') verdicts.push(await judgeUpdated(table, group, options));
    else {
      const reason = 'The run deleted it, which cannot be undone. The journal has its values.';
      verdicts.push(group.map((it) => leave(it, nameIn(table, it.old), reason)));
    }
  }
  return verdicts.flat();
}

export function nameIn({ primaryName }: Table, fields: Fields = {}): string | undefined {
  const name = fields[primaryName ?? ''];
  return typeof name === 'string' ? name : undefined;
}

function leave({ id, table }: Effect, name: string | undefined, reason: string): Verdict {
  return { kind: 'left', left: { id, table, name, reason } };
}

function idsOf(effects: readonly Effect[]): string[] {
  return effects.map(({ id }) => id);
}

async function judgeUpdated(
  table: Table,
  effects: readonly Effect[],
  { client, runFlaws }: JudgeOptions,
): Promise<Verdict[]> {
  const written = effects.flatMap(({ wrote }) => Object.keys(wrote));
  const columns = columnsNamed(table, [...written, table.primaryName]);
  const records = await readByIds({ client, table, columns, withEtags: true }, idsOf(effects));
  const { flaws } = client.gateway;
  return effects.map((effect): Verdict => {
    const { id, wrote, old } = effect;
    const record = records.get(id);
    const loaded = columns.filter(({ name }) => name in wrote);
    const before = { id, fields: old, currencyId: record?.currencyId };
    const altered = loaded.filter((it) => !holds(before, it, wrote[it.name] ?? null, runFlaws));
    const differs =
      (values: Fields) =>
      (column: Column): boolean =>
        !record || !holds(record, column, values[column.name] ?? null, flaws);
    if (!altered.some(differs(old))) return { kind: 'back', id };
    if (!record) return leave(effect, nameIn(table, wrote), 'It has been deleted since the run.');

    const name = nameIn(table, record.fields);
    const changed = loaded.find(differs(wrote));
    if (changed)
      return leave(effect, name, `Its ${changed.displayName} is not what the run wrote.`);
    const unsure = altered.find((column) => mayBeMisread(column, old[column.name], runFlaws));
    if (unsure) {
      return leave(effect, name, `Its old ${unsure.displayName} could not be read exactly.`);
    }
    const state = stateColumns(table).filter((column) => loaded.includes(column));
    const restored = [...altered, ...(altered.some((it) => state.includes(it)) ? state : [])];
    const values = Object.fromEntries(restored.map((it) => [it.name, old[it.name] ?? null]));
    return { kind: 'write', change: undoing(effect, 'update', values, record) };
  });
}

function mayBeMisread(column: Column, field: Field | undefined, flaws: Flaws = {}): boolean {
  if (field === undefined || typeof field === 'object') return false;
  const isGarbled = flaws.garblesText === true && String(field).includes('\ufffd');
  return isGarbled || (flaws.roundsNumbers === true && mayBeRounded(column, field));
}

function undoing(
  { table, id }: Effect,
  action: Change['action'],
  values: Fields,
  { fields: old, etag }: StoredRecord,
): Change {
  return { purpose: 'undo', action, table, id, values, old, etag };
}

async function judgeCreated(
  table: Table,
  effects: readonly Effect[],
  { client, effects: { untouched } }: JudgeOptions,
): Promise<Verdict[]> {
  const query = { client, table, withEtags: true };
  const shown = columnsNamed(table, [table.primaryName]);
  const records = await readByIds({ ...query, columns: shown }, idsOf(effects));
  const suspects = effects.filter(({ id, version, isRewritten }) => {
    const record = records.get(id);
    return record && (isRewritten || version === undefined || record.etag !== version);
  });
  const columns = [...editableColumns(table), ...columnsNamed(table, [...AUTHORS, ...TIMES])];
  const whole = await readByIds({ ...query, columns, whole: true }, idsOf(suspects));
  const suspected = new Set(suspects);

  return effects.map((effect): Verdict => {
    const record = records.get(effect.id);
    const inFull = whole.get(effect.id);
    if (!record || (suspected.has(effect) && !inFull)) return { kind: 'back', id: effect.id };
    const edit = inFull && editOf(table, effect, inFull, untouched.get(table.logicalName));
    if (edit) return leave(effect, nameIn(table, record.fields), edit);
    const fields = { ...effect.wrote, ...record.fields };
    const etag = (inFull ?? record).etag;
    return { kind: 'write', change: undoing(effect, 'delete', {}, { ...record, fields, etag }) };
  });
}

/**
 * For a new record whose ETag proves nothing: it was never read, was read after a second write, or
 * has moved on, as it does when a later run changes the record and is undone. The record then has
 * to be as the run left it.
 */
function editOf(
  table: Table,
  { wrote, perhaps = {}, version, isRewritten }: Effect,
  record: StoredRecord,
  untouched: Fields | undefined,
): string | undefined {
  const editor = otherEditor(record);
  if (editor) return `It has been edited since the run, by ${editor}.`;
  const { createdon, modifiedon, [CREATED_ON_OVERRIDE]: importedOn } = record.fields;
  const isUnmodified = modifiedon && modifiedon === (importedOn ?? createdon);
  const isAsBorn = version === undefined && !isRewritten && isUnmodified;
  const isAsLeft = version !== undefined && record.etag === version;
  if (version !== undefined && !isAsLeft && !untouched) return 'It has been edited since the run.';

  const born = findColumn(table, 'statecode') && stateFields(table, ACTIVE);
  const expected: Fields = { ...untouched, ...born, ...wrote };
  const edited = editableColumns(table).find((column) => {
    const { name, hasDefault } = column;
    // What else a record was born with came from a default or a plug-in.
    if (!(name in wrote) && (isAsBorn || (hasDefault && !(name in expected)))) return false;
    // What a plug-in fills differs by record, so only a column that is otherwise empty can tell.
    if (isAsLeft && (hasDefault || (expected[name] ?? null) !== null)) return false;
    const allowed = [expected[name] ?? null, ...(name in perhaps ? [perhaps[name] ?? null] : [])];
    return !allowed.some((field) => holds(record, column, field));
  });
  return edited && `It has been edited since the run: its ${edited.displayName} differs.`;
}
