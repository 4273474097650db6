// Which record a row stands for, where its id does not say: it has none, or shares it with a copy.
import type { Problem } from '../../changes/problem.ts';
import { groupBy } from '../../collections.ts';
import { NEW_RECORD } from '../../source/own-export.ts';
import { quote } from '../../wording.ts';
import type { AddedRecord } from './added-records.ts';
import type { AddedRows, NewRow } from './added-rows.ts';
import type { Texts } from './export-layout.ts';

/** In the id column of failed rows, which no longer stand beside the rows that told what they are. */
export const [COPY, UNSURE] = ['copy', 'unsure'];
export const REPEATED_ROW = 'REPEATED_ROW';

export interface OpenRow {
  readonly index: number;
  readonly texts: Texts;
  /** A digest of its cells. */
  readonly content: string;
  /** What its id cell says in place of an id. */
  readonly word?: string;
  /** Present for a row that has an id. */
  readonly exported?: {
    readonly id: string;
    readonly version: string;
    /** As it was handed out. */
    readonly texts: Texts;
    readonly isUnedited: boolean;
  };
}

export type Identity =
  /** `isUnchanged`: if a record has this id, it was made from these very cells. */
  | { readonly kind: 'added'; readonly id: string; readonly isUnchanged: boolean }
  /** Its record was added earlier, and is gone. */
  | { readonly kind: 'gone' }
  | { readonly kind: 'unsure'; readonly problem: Problem };

export interface Identifying {
  readonly added: AddedRows;
  readonly idHeader: string;
  readonly nameTarget: string | undefined;
  /** The user has said that the rows in doubt are new. */
  readonly createsAll: boolean;
  /** The rest of their file is not there, so that a record has no row says nothing. */
  readonly areFailedRows: boolean;
  /** For rows with no id: the records that they may have lost it of. */
  readonly findLost: (rows: readonly Texts[]) => Promise<(string | undefined)[]>;
}

/** By row index. A row that has no entry stands for the record of its id. */
export async function identifyRows(
  rows: readonly OpenRow[],
  context: Identifying,
): Promise<Map<number, Identity>> {
  const { added, createsAll, areFailedRows } = context;
  const identities = new Map<number, Identity>();
  const isSettled = ({ word }: OpenRow): boolean => createsAll || word === NEW_RECORD;
  const claim = (row: OpenRow, record: AddedRecord | undefined, isUnchanged: boolean): boolean => {
    if (!record) return false;
    const isGone = record.isGone && !isSettled(row);
    identities.set(
      row.index,
      isGone ? { kind: 'gone' } : { kind: 'added', id: record.id, isUnchanged },
    );
    return true;
  };
  const asNew = ({ texts, word }: OpenRow): NewRow => ({ texts, saysNew: word === NEW_RECORD });
  const byContent = (row: OpenRow): boolean => claim(row, added.claimByContent(row.texts), true);

  const fresh = rows.filter((row) => !row.exported && !byContent(row));
  const alone: OpenRow[] = [];
  const withIds = rows.filter(({ exported }) => exported);
  for (const group of groupBy(withIds, ({ exported }) => exported?.id).values()) {
    const original = group.find(({ exported }) => exported?.isUnedited);
    // An unedited row of another export, pasted below this one's, is no copy.
    const isCopy = ({ exported }: OpenRow): boolean =>
      !exported?.isUnedited || exported.version === original?.exported?.version;
    const others = group.filter((row) => row !== original && isCopy(row) && !byContent(row));
    if (original) fresh.push(...others);
    else if (others.length === 1) alone.push(...others);
  }
  fresh.sort((a, b) => a.index - b.index);

  const ids = new Map<OpenRow, string>();
  for (const row of fresh) {
    const { id, record } = await added.claimId(row.content);
    if (!claim(row, record, true)) ids.set(row, id);
  }
  for (const row of ids.keys()) {
    if (claim(row, added.claimByKey(asNew(row)), false)) ids.delete(row);
  }
  for (const row of alone) {
    const copy = added.copiesOf(row.exported?.version ?? '').find((it) => keepsEditOf(it, row));
    if (copy && !areFailedRows) identities.set(row.index, maybeCopy(copy, context));
  }

  const left = [...ids.keys()];
  const doubts = areFailedRows ? [] : added.doubts(left.map(asNew));
  const idless = left.filter((row) => !row.exported && !row.word && !isSettled(row));
  const lost = await context.findLost(areFailedRows ? [] : idless.map(({ texts }) => texts));
  const lostBy = new Map(idless.map((row, at) => [row, lost[at]]));
  left.forEach((row, at) => {
    const [doubt, lostId] = [doubts[at], lostBy.get(row)];
    const isUnsure = !createsAll && (doubt ?? lostId ?? row.word === UNSURE);
    const id = ids.get(row) as string;
    identities.set(
      row.index,
      isUnsure
        ? maybeRepeated(row, doubt, lostId, context)
        : { kind: 'added', id, isUnchanged: true },
    );
  });
  return identities;
}

/** Whether the row has a value that the copy was given, and that the exported row did not have. */
function keepsEditOf(copy: AddedRecord, { texts, exported }: OpenRow): boolean {
  return [...texts].some(
    ([target, text]) => text === copy.texts.get(target) && text !== exported?.texts.get(target),
  );
}

function maybeRepeated(
  { word }: OpenRow,
  added: AddedRecord | undefined,
  lostId: string | undefined,
  context: Identifying,
): Identity {
  const fault =
    lostId && !added
      ? 'The row has no id, but is like a record that no other row stands for, so it may have lost its hidden cells.'
      : 'The row might be an edit of one that an earlier load added, and would then make a second record.';
  const ifNew =
    word === NEW_RECORD
      ? `That row said ${NEW_RECORD} too, so the word does not settle it.`
      : `If it is a new record, type ${NEW_RECORD} in that column.`;
  const cause = `${fault} If it is that record, put the record's id in the hidden column ${quote(context.idHeader)}, or export again and edit it there. ${ifNew} To create all such rows, load again with --repeated-rows create.`;
  const detail = added ? describe(added, context) : lostId && `The record is ${lostId}.`;
  return { kind: 'unsure', problem: { code: REPEATED_ROW, cause, detail } };
}

function maybeCopy(copy: AddedRecord, context: Identifying): Identity {
  const cause = `The row may be the exported one, or the copy of it that an earlier load added. If it is the copy, put that record's id in the hidden column ${quote(context.idHeader)}. If not, export again and edit it there.`;
  return { kind: 'unsure', problem: { code: 'KEY', cause, detail: describe(copy, context) } };
}

function describe({ id, texts }: AddedRecord, { nameTarget = '' }: Identifying): string {
  const name = texts.get(nameTarget);
  return `The record is ${id}${name ? `, added as ${quote(name)}` : ''}.`;
}
