// Which record each row of a sheet stands for, and which of its edits are unpublished. The planner
// is asked, since it alone knows of copied rows and of earlier loads.
import { blocksOf } from '../../engine/changes/blocks.ts';
import { isChange, type Item } from '../../engine/changes/change.ts';
import { conflictIn } from '../../engine/changes/conflict.ts';
import type { HeldRow } from '../../engine/export/refresh.ts';
import { previewLoad } from '../../engine/jobs/load.ts';
import type { Mapping } from '../../engine/mapping/mapping.ts';
import { isBlank } from '../../engine/source/cell.ts';
import type { SourceRow } from '../../engine/source/source.ts';
import { isGuid } from '../../engine/values/guid.ts';
import type { Host } from '../host.ts';
import { jobOf } from '../state/run/load.ts';
import type { SheetDraft } from './live-sheet.ts';
import { pastWrites } from './past-writes.ts';

export interface SheetRows {
  readonly held: readonly HeldRow[];
  /** New rows that still have the id of the row that they were copied from. */
  readonly copies: readonly SourceRow[];
  /** The records that have a row, be it one that is not `held`. */
  readonly ids: ReadonlySet<string>;
  /** Some row that would fail may stand for a record that an earlier load added. */
  readonly mayHideAdded: boolean;
  /** The rows that a load would write, or fail. */
  readonly unpublished: number;
}

export async function heldRows(
  host: Host,
  mapping: Mapping,
  draft: SheetDraft,
  signal?: AbortSignal,
): Promise<SheetRows> {
  const { layout, rows } = draft;
  const items = await plannedItems(host, mapping, draft, signal);
  const failed = rows.filter(({ index }) => (items.get(index)?.action ?? 'failed') === 'failed');
  const isOvertaken = await overtakenAmong(failed, host, mapping, draft);
  const unedited = new Set(
    [...items.values()].flatMap((it) => (it.action === 'unchanged' ? it.id : [])),
  );
  const found = { held: [] as HeldRow[], copies: [] as SourceRow[], ids: new Set<string>() };
  let [mayHideAdded, unpublished] = [false, 0];
  for (const row of rows) {
    const [item, given] = [items.get(row.index), layout.idText(row)];
    const hold = (id: string, edits?: HeldRow['unpublished']): void => {
      found.ids.add(id);
      if (edits ?? !isOvertaken(row, id)) found.held.push(heldRow(draft, row, id, edits));
    };
    if (item?.action !== 'unchanged' && item?.action !== 'skipped') unpublished++;
    if (item?.action === 'unchanged') hold(item.id, {});
    else if (item?.action === 'update') {
      hold(item.id, Object.fromEntries(Object.keys(item.values).map((it) => [it, item.old?.[it]])));
    } else if (item?.action === 'skipped') {
      // Its cells have been cleared, which changes no record.
      if (isGuid(given)) hold(given, {});
    } else if (item?.action === 'create' || unedited.has(given)) {
      if (isGuid(given)) found.copies.push(row);
    } else {
      const conflict = item && !isChange(item) ? conflictIn(item.problems) : undefined;
      const id = conflict?.id ?? layout.original(row)?.id ?? given;
      if (conflict ?? isGuid(given)) hold(id);
      else mayHideAdded = true;
    }
  }
  return { ...found, mayHideAdded, unpublished };
}

/** By row index. One that cannot be sent counts as failed. */
async function plannedItems(
  host: Host,
  mapping: Mapping,
  { file, rows }: SheetDraft,
  signal: AbortSignal | undefined,
): Promise<Map<number, Item>> {
  const items = new Map<number, Item>();
  if (rows.length === 0) return items;
  // The guards are for a run, and this plan is never run.
  const allowed = { allowClears: true, allowPartialRead: true, unfinished: 'restart' } as const;
  const { load, result } = await previewLoad({
    ...jobOf(host, mapping),
    ...allowed,
    mapping,
    file,
    signal,
  });
  if (!load) throw new Error(result.stopped?.message);
  try {
    for await (const block of blocksOf(load)) {
      for (const item of block.items) {
        const { row } = item;
        if (!row) continue;
        const first = items.get(row.index);
        if (isChange(item) && item.problem) items.set(row.index, { action: 'failed', row, id: '' });
        else if (!first) items.set(row.index, item);
        // A lookup of a row that comes later is written by a change of its own.
        else if (isChange(item) && first.action !== 'create' && first.action !== 'failed') {
          const before = isChange(first) ? first : undefined;
          const values = { ...before?.values, ...item.values };
          items.set(row.index, { ...item, values, old: { ...before?.old, ...item.old } });
        }
      }
    }
    return items;
  } finally {
    await load.close();
  }
}

/** A row that a run has written since it got its hidden original cannot be judged by that. */
async function overtakenAmong(
  rows: readonly SourceRow[],
  host: Host,
  mapping: Mapping,
  draft: SheetDraft,
): Promise<(row: SourceRow, id: string) => boolean> {
  if (rows.length === 0) return () => false;
  const writes = await pastWrites(host, mapping, draft);
  return (row, id) =>
    writes.get(id)?.some((it) => it.version === draft.layout.versionOf(row, id)) ?? false;
}

function heldRow(
  draft: SheetDraft,
  row: SourceRow,
  id: string,
  unpublished: HeldRow['unpublished'],
): HeldRow {
  const { layout, headers } = draft;
  const exported = [...layout.exported];
  const original = layout.original(row);
  const isNote = (header: string, at: number): boolean =>
    !isBlank(row.cells[at] ?? null) &&
    !header.startsWith('dvload ') &&
    !exported.some(([, position]) => position === at) &&
    !draft.hasFormula(row, at);
  return {
    ...{ number: row.number, id, unpublished },
    cells: Object.fromEntries(exported.map(([name, at]) => [name, row.cells[at] ?? null])),
    formulas: new Set(exported.flatMap(([name, at]) => (draft.hasFormula(row, at) ? name : []))),
    original: original?.id === id ? original : undefined,
    hasNotes: headers.length > exported.length + 2 && headers.some(isNote),
  };
}
