import { connectClient } from '../../engine/dataverse/client.ts';
import { isSameEnvironment, type EnvironmentId } from '../../engine/dataverse/environment-id.ts';
import { LiveCatalog } from '../../engine/dataverse/metadata/catalog.ts';
import type { StoredRecord } from '../../engine/dataverse/records/record.ts';
import { openExportSheet, type ExportSheet } from '../../engine/export/export-sheet.ts';
import { refreshRows, type HeldRow, type Refreshed } from '../../engine/export/refresh.ts';
import { openSelection, type Selection } from '../../engine/export/selection.ts';
import type { Job } from '../../engine/jobs/job.ts';
import { COPY } from '../../engine/plan/load-back/identify-rows.ts';
import type { SourceRow } from '../../engine/source/source.ts';
import { cellText } from '../../engine/values/cell-text.ts';
import { count, listSome, quote } from '../../engine/wording.ts';
import { STATUS_HEADER } from '../workbook.ts';
import { heldRows, type SheetRows } from './held-rows.ts';
import { changeSheet, type Editing, type ExportedSheet, type SheetDraft } from './live-sheet.ts';

export type Progress = Pick<Job, 'signal' | 'onProgress' | 'onWarning'>;

/** Brings in what others have changed, and says what that was. */
export async function refreshSheet(
  context: Editing,
  sheet: ExportedSheet,
  progress: Progress,
): Promise<string> {
  const { selection, layout } = await reopen(context, sheet, progress);
  const isChosen = sheet.note.records !== undefined;
  const chosen = new Map<string, StoredRecord>();
  for await (const records of isChosen ? selection.records() : []) {
    for (const record of records) chosen.set(record.id, record);
    progress.onProgress?.({ phase: 'reading', done: chosen.size });
  }
  // By record, since a second try does not see what the first one has done.
  const done = { updated: new Set<string>(), added: new Set<string>(), removed: new Set<string>() };
  const remarks = await changeSheet(context, sheet, async (draft) => {
    const rows = await heldRows(context.host, sheet.mapping, draft, progress.signal);
    // A row that was added here stays outside the view too. Without it, the next new row might be
    // an edit of it, and would fail.
    const others = [...rows.ids].filter(
      (id) => !chosen.has(id) && (!isChosen || id.endsWith(sheet.tag)),
    );
    const records = new Map([...chosen, ...(await selection.byIds(others))]);
    const all = refreshRows(layout, rows.held, records);
    // A template's rows may have been published to another environment.
    const refreshed = isChosen ? all : { ...all, removed: [], orphaned: [] };
    const removed = new Set(refreshed.removed);
    const isNew = ({ id }: StoredRecord): boolean =>
      !rows.ids.has(id) && !(rows.mayHideAdded && id.endsWith(sheet.tag));
    const added = [...chosen.values()].filter(isNew);
    progress.signal?.throwIfAborted();

    const renewed = writeRenewed(draft, layout, rows, refreshed);
    for (const [held, row] of renewed) {
      if (Object.keys(refreshed.changed.get(held.number)?.cells ?? {}).length > 0)
        done.updated.add(held.id);
      if (removed.has(held.number) && !draft.isFiltered) done.removed.add(held.id);
      const isSettled = held.unpublished && Object.keys(held.unpublished).length === 0;
      if (isSettled && !/^(Created|Updated)$/.test(cellText(draft.under(STATUS_HEADER, row))))
        draft.setStatus(row);
    }
    if (!draft.isFiltered) {
      draft.removed.push(...refreshed.removed);
      for (const record of added) addRecord(draft, layout, record);
      for (const { id } of added) done.added.add(id);
    }
    return remarksOn(rows, refreshed, draft.isFiltered ? added.length + removed.size : 0);
  });
  const changes = Object.entries(done).flatMap(([how, { size }]) =>
    size > 0 ? `${count(size, 'row')} ${how}` : [],
  );
  const summary = changes.length > 0 ? `${changes.join(', ')}.` : 'No row has changed.';
  return [`Refreshed. ${summary}`, ...remarks].join(' ');
}

/** Reads the records of rows that have just been published, as Dataverse has made them. */
export async function renewRows(
  context: Editing,
  sheet: ExportedSheet,
  ids: ReadonlySet<string>,
): Promise<void> {
  const { selection, layout } = await reopen(context, sheet, {});
  const records = await selection.byIds([...ids]);
  await changeSheet(context, sheet, async (draft) => {
    const all = await heldRows(context.host, sheet.mapping, draft);
    const rows = { ...all, held: all.held.filter(({ id }) => records.has(id)) };
    writeRenewed(draft, layout, rows, refreshRows(layout, rows.held, records, true));
  });
}

/** The sheet's own columns, whatever its view has become. */
export async function reopen(
  { host }: Editing,
  { note, mapping, tag, place, isTemplate }: ExportedSheet,
  { signal, onWarning }: Progress,
): Promise<{ selection: Selection; layout: ExportSheet; environment: EnvironmentId }> {
  const {
    environmentUrl,
    targetEntitySet: entitySet,
    timeZone = 'UTC',
    exportedColumns = {},
  } = mapping;
  const client = connectClient(host.connect(environmentUrl), {}, { signal });
  const environment = { environmentUrl, organizationId: await client.organizationId() };
  if (!isTemplate && !isSameEnvironment(note, environment)) {
    throw new Error(
      `${quote(place.sheet)} came from another environment than the one that is now at ${new URL(environmentUrl).host}. Get the records into a new sheet.`,
    );
  }
  const [catalog, names] = [new LiveCatalog(client), Object.keys(exportedColumns)];
  const request = { ...note.records, entitySet, columns: names, timeZone };
  const selection = await openSelection(request, { client, catalog, onWarning });
  const columns = selection.columns.filter(({ name }) => names.includes(name));
  const { table } = selection;
  const layout = await openExportSheet({
    catalog,
    table,
    columns,
    timeZone,
    environment,
    tag,
    isTemplate: false,
  });
  return { selection, layout, environment };
}

/** Gives each held row with the sheet's row. */
export function writeRenewed(
  draft: SheetDraft,
  { format }: ExportSheet,
  { held, copies }: SheetRows,
  { changed, removed }: Refreshed,
): [HeldRow, SourceRow][] {
  const { layout } = draft;
  const byNumber = new Map(draft.rows.map((row) => [row.number, row]));
  const pairs = held.map((it): [HeldRow, SourceRow] => [it, byNumber.get(it.number) as SourceRow]);
  const [gone, touched] = [new Set(removed), new Set<string>()];
  for (const [{ id, number, unpublished }, row] of pairs) {
    const change = changed.get(number);
    if (change ?? gone.has(number)) touched.add(id);
    if (!change) continue;
    for (const [name, cell] of Object.entries(change.cells))
      draft.set(row, layout.exported.get(name) ?? -1, cell);
    if (change.original) draft.set(row, draft.originalAt, format.encode(change.original));
    if (unpublished) draft.set(row, layout.idAt, id);
  }
  // Without the row that it was copied from, a copy would pass for an edit of that record.
  for (const row of copies) if (touched.has(layout.idText(row))) draft.set(row, layout.idAt, COPY);
  return pairs;
}

function addRecord(draft: SheetDraft, sheet: ExportSheet, record: StoredRecord): void {
  const { exported, idAt } = draft.layout;
  const positions = [
    ...sheet.columns.map(({ column }) => exported.get(column.name) ?? -1),
    idAt,
    draft.originalAt,
  ];
  const cells = sheet.rowOf(record);
  draft.add(positions.flatMap((at, step) => (at < 0 ? [] : [[at, cells[step] ?? null] as const])));
}

function remarksOn(
  { unpublished }: SheetRows,
  { orphaned, removed }: Refreshed,
  waiting: number,
): string[] {
  const moved = waiting > 0 ? [] : removed;
  const numbers = orphaned
    .slice(0, 20)
    .map((number) => number - moved.filter((it) => it < number).length);
  return [
    unpublished > 0 && `Your unpublished edits in ${count(unpublished, 'row')} are kept.`,
    orphaned.length > 0 &&
      `${count(orphaned.length, 'record has', 'records have')} been deleted or left the view, and stayed for what you typed in row ${listSome(numbers)}.`,
    waiting > 0 &&
      `A filter is on, so Excel cannot add or remove ${count(waiting, 'row')}. Clear it, and refresh again.`,
  ].filter((it) => it !== false);
}
