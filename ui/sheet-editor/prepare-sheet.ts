// What Publish does to the sheet before the review.
import { groupBy } from '../../engine/collections.ts';
import { isAsOriginal, OriginalFormat } from '../../engine/export/original.ts';
import { isBlank } from '../../engine/source/cell.ts';
import type { SourceRow } from '../../engine/source/source.ts';
import { isGuid } from '../../engine/values/guid.ts';
import { addStatusColumns, changeSheet } from './live-sheet.ts';
import type { Editing, ExportedSheet, SheetDraft } from './live-sheet.ts';
import { pastWrites } from './past-writes.ts';
import { labelOf, newLabel } from './row-results.ts';
import { leaveOtherEnvironments } from './unpublish-rows.ts';

export async function prepareSheet(context: Editing, sheet: ExportedSheet): Promise<void> {
  await addStatusColumns(context, sheet);
  if (sheet.isTemplate) await leaveOtherEnvironments(context, sheet);
  const stamp = crypto.randomUUID().slice(0, 8);
  await changeSheet(context, sheet, async (draft) => {
    labelNewRows(draft);
    await stampEditedRows(context, sheet, draft, stamp);
  });
}

/** So that each gets its id even if it is edited before the run has ended. */
function labelNewRows(draft: SheetDraft): void {
  const [rows, taken] = [new Set(newRows(draft)), new Set<string>()];
  for (const row of draft.rows) {
    const label = labelOf(row, draft);
    // A run that is still to be resumed knows the row by the label that it has.
    if (rows.has(row)) draft.setStatus(row, 'New', label && !taken.has(label) ? label : newLabel());
    else if (label) draft.setStatus(row);
    if (label && rows.has(row)) taken.add(label);
  }
}

/**
 * A row that lacks an edit which was loaded from it is taking that edit back. A new stamp keeps the
 * row as it was last saved, or in a copy of the sheet, from passing for the one that was loaded.
 */
async function stampEditedRows(
  { host }: Editing,
  { mapping }: ExportedSheet,
  draft: SheetDraft,
  stamp: string,
): Promise<void> {
  const { rows, layout } = draft;
  const edited = [...groupBy(rows, (row) => layout.idText(row))].flatMap(([id, [row, copy]]) =>
    row && !copy && layout.original(row)?.id === id && !isUnedited(draft, row) ? row : [],
  );
  if (edited.length === 0) return;
  const writes = [...(await pastWrites(host, mapping, draft)).values()].flat();
  // Such a row has not been renewed since, so the merge still needs that load.
  const loaded = new Set(writes.flatMap(({ version, copyOf }) => [version, copyOf]));
  const format = new OriginalFormat(Object.keys(mapping.exportedColumns ?? {}));
  for (const row of edited) {
    const original = layout.original(row);
    if (original && !loaded.has(layout.version(row)))
      draft.set(row, draft.originalAt, format.encode({ ...original, stamp }));
  }
}

/** Those with no id, and those that share one with an unedited row. */
function newRows(draft: SheetDraft): SourceRow[] {
  const { rows, layout } = draft;
  const columns = [...layout.exported.values()];
  const filled = rows.filter(({ cells }) => columns.some((at) => !isBlank(cells[at] ?? null)));
  return [...groupBy(filled, (row) => layout.idText(row))].flatMap(([id, group]) => {
    if (!isGuid(id)) return group;
    const original = group.length > 1 && group.find((row) => isUnedited(draft, row));
    return original ? group.filter((row) => row !== original) : [];
  });
}

function isUnedited({ layout }: SheetDraft, row: SourceRow): boolean {
  return [...layout.exported].every(([name, at]) => {
    const kept = layout.original(row)?.cells[name];
    return kept && isAsOriginal(row.cells[at] ?? null, kept);
  });
}
