// A published row is renewed, and so has no edit any more. Where its write no longer holds, the row
// gets its edits back. Otherwise Publish would have nothing to write, and Refresh would drop them.
import { isSameEnvironment } from '../../engine/dataverse/environment-id.ts';
import {
  plainValue,
  type Fields,
  type StoredRecord,
} from '../../engine/dataverse/records/record.ts';
import type { ExportSheet } from '../../engine/export/export-sheet.ts';
import { isAsOriginal } from '../../engine/export/original.ts';
import { refreshRows, type HeldRow } from '../../engine/export/refresh.ts';
import type { KnownRun } from '../../engine/journal/known-runs.ts';
import type { EarlierWrite } from '../../engine/plan/load-back/earlier-loads.ts';
import { COPY } from '../../engine/plan/load-back/identify-rows.ts';
import type { SourceRow } from '../../engine/source/source.ts';
import { sameValue } from '../../engine/values/stored.ts';
import { count, quote } from '../../engine/wording.ts';
import { heldRows } from './held-rows.ts';
import { changeSheet, type Editing, type ExportedSheet, type SheetDraft } from './live-sheet.ts';
import { pastWrites } from './past-writes.ts';
import { reopen, writeRenewed } from './refresh-sheet.ts';

/** Follows the undo of the run with this journal, and says so if it has changed a row. */
export async function showUndo(
  context: Editing,
  sheet: ExportedSheet,
  journal: string,
): Promise<string | undefined> {
  const { selection, layout } = await reopen(context, sheet, {});
  // By record, since a second try does not see what the first one has done.
  const undone = new Set<string>();
  await changeSheet(context, sheet, async (draft) => {
    const { host } = context;
    const writes = await pastWrites(host, sheet.mapping, draft, ({ name }) => name === journal);
    const records = await selection.byIds([...writes.keys()]);
    const mark = (row: SourceRow, id: string): void => {
      draft.setStatus(row, 'Undone');
      undone.add(id);
    };
    for (const row of draft.rows) {
      const id = draft.layout.idText(row);
      if (!records.has(id) && makeNewAgain(draft, row, writes.get(id))) mark(row, id);
    }

    const all = await heldRows(host, sheet.mapping, draft);
    const held = all.held.flatMap((row): HeldRow | [] => {
      const restored = restoredIn(records.get(row.id), writes.get(row.id), layout);
      if (!row.unpublished || Object.keys(restored).length === 0) return [];
      return { ...row, unpublished: { ...row.unpublished, ...restored } };
    });
    const refreshed = refreshRows(layout, held, records);
    for (const [{ id }, row] of writeRenewed(draft, layout, { ...all, held }, refreshed))
      mark(row, id);
  });
  if (undone.size === 0) return undefined;
  return `After the undo, your edits in ${count(undone.size, 'row')} of ${quote(sheet.place.sheet)} are unpublished again. To drop an edit, delete its row and press Refresh.`;
}

/** A template's rows that were published to another environment are new to this one. */
export async function leaveOtherEnvironments(
  context: Editing,
  sheet: ExportedSheet,
): Promise<void> {
  const { selection, environment } = await reopen(context, sheet, {});
  const isElsewhere = (run: KnownRun): boolean => !isSameEnvironment(run, environment);
  await changeSheet(context, sheet, async (draft) => {
    const writes = await pastWrites(context.host, sheet.mapping, draft, isElsewhere);
    const records = await selection.byIds([...writes.keys()]);
    for (const row of draft.rows) {
      const id = draft.layout.idText(row);
      if (!records.has(id)) makeNewAgain(draft, row, writes.get(id));
    }
  });
}

/** The values that the record has got back. An undo leaves what someone has changed since. */
function restoredIn(
  record: StoredRecord | undefined,
  writes: readonly EarlierWrite[] | undefined,
  { columns }: ExportSheet,
): Fields {
  const entries = columns.flatMap(({ column }) => {
    const { name } = column;
    const old = writes?.findLast(({ values }) => name in values)?.old?.[name];
    if (!record || old === undefined) return [];
    const isBack = sameValue(column, plainValue(old), plainValue(record.fields[name] ?? null));
    return isBack ? [[name, old] as const] : [];
  });
  return Object.fromEntries(entries);
}

/** False if none of the writes has created the row's record. */
function makeNewAgain(
  draft: SheetDraft,
  row: SourceRow,
  writes: readonly EarlierWrite[] = [],
): boolean {
  if (!writes.some(({ isCreate }) => isCreate)) return false;
  const { layout } = draft;
  const original = layout.original(row);
  const isRenewed = original?.id === layout.idText(row);
  draft.set(row, layout.idAt, original && !isRenewed ? COPY : null);
  if (!isRenewed) return true;
  draft.set(row, draft.originalAt, null);
  // What Dataverse has filled in, such as an autonumber, was that record's.
  for (const [name, at] of layout.exported) {
    const kept = original.cells[name];
    if (!kept || !isAsOriginal(row.cells[at] ?? null, kept) || draft.hasFormula(row, at)) continue;
    draft.set(row, at, writes.find(({ values }) => name in values)?.cells.get(name) ?? null);
  }
  return true;
}
