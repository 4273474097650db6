// What earlier runs have written from the same export. The file does not say, as nothing rewrites it.
import type { Change } from '../../changes/change.ts';
import { addTo } from '../../collections.ts';
import type { Fields } from '../../dataverse/records/record.ts';
import { firstEntry, journalsOf, type KnownRun } from '../../journal/known-runs.ts';
import { replay } from '../../journal/replay.ts';
import { columnFacts } from '../../journal/run-index.ts';
import type { RunState } from '../../journal/run-state.ts';
import type { JournalStore } from '../../journal/store.ts';
import { isLoadBack, type Mapping } from '../../mapping/mapping.ts';
import { parseMapping } from '../../mapping/parse-mapping.ts';
import type { Cell } from '../../source/cell.ts';
import { NEW_RECORD } from '../../source/own-export.ts';
import type { SourceRow } from '../../source/source.ts';
import { ExportLayout } from './export-layout.ts';

/** One run that loaded the export, or a copy of it. */
export interface EarlierLoad {
  readonly sourceName: string;
  readonly isOfFailedRows: boolean;
  isUndone: boolean;
  /** Whether it may have been of this export, for one that has no tag to go by. */
  isOfThisExport: boolean;
  /** What its new records got in the columns that they were not given. */
  defaults: Fields;
}

/** One write to a record. */
export interface EarlierWrite {
  readonly load: EarlierLoad;
  /** As `ExportLayout.versionOf` gives it. */
  readonly version: string;
  /** For a create from a copied row: the version of the row that was copied. */
  readonly copyOf?: string;
  readonly isCreate: boolean;
  /** The row's id cell said that it is a new record. */
  readonly saidNew: boolean;
  /** The row's cells at the time, by target. Only the written ones, if the row has its original. */
  readonly cells: ReadonlyMap<string, Cell>;
  readonly values: Fields;
  readonly old?: Fields;
  /** Not so for a write that got no answer, or whose run has been undone. */
  isSure: boolean;
}

/** By record id, the latest write first. */
export type EarlierWrites = ReadonlyMap<string, readonly EarlierWrite[]>;

/** A Dynamics 365 export has no tag, so each run of the table that loaded any has to be read. */
const MOST_UNTAGGED_RUNS = 50;

export async function earlierWrites(
  runs: readonly KnownRun[],
  { mapping, layout }: { readonly mapping: Mapping; readonly layout: ExportLayout },
  inFile: ReadonlySet<string>,
): Promise<EarlierWrites> {
  const [idOrigin = ''] = columnFacts(
    mapping.columns.filter(({ target }) => target === layout.idTarget),
  ).origins;
  const likely = runs.filter((run) => run.mode === 'upsert' && run.origins.includes(idOrigin));
  const writes = new Map<string, EarlierWrite[]>();
  for (const run of layout.tag ? likely : likely.slice(0, MOST_UNTAGGED_RUNS)) {
    const journals = await journalsOf(run);
    const entry = journals && (await firstEntry(journals, run.name));
    if (!entry || !isLoadBack(entry.mapping)) continue;
    const then = new ExportLayout(parseMapping(entry.mapping), entry.source.headers);
    if (then.tag !== layout.tag) continue;
    const ofRun = await writesOfRun(journals, run, then, inFile);
    for (const [id, write] of ofRun.toReversed()) addTo(writes, id, write);
  }
  return writes;
}

async function writesOfRun(
  journals: JournalStore,
  { name, source }: KnownRun,
  layout: ExportLayout,
  inFile: ReadonlySet<string>,
): Promise<[string, EarlierWrite][]> {
  const load: EarlierLoad = {
    sourceName: source.name,
    isOfFailedRows: source.partial === true,
    isUndone: false,
    isOfThisExport: false,
    defaults: {},
  };
  const writes: [string, EarlierWrite][] = [];
  const add = (change: Change, isSure: boolean, isWhole = true): void => {
    const { row, id } = change;
    if (row) writes.push([id, { ...writeOf(change, row, layout, isWhole), load, isSure }]);
  };
  let hasExported = false;
  const see = (id: string): void => {
    hasExported = true;
    load.isOfThisExport ||= inFile.has(id);
  };
  let last: RunState | undefined;
  for await (const { entry, state, settled } of replay(journals, name)) {
    last = state;
    if (state.undo) break;
    if (entry.type === 'decided') entry.ids.forEach(see);
    if (entry.type === 'versions') load.defaults = { ...load.defaults, ...entry.untouched };
    for (const { change, outcome } of settled) {
      if (change.action === 'update' && change.purpose === 'row') see(change.id);
      if (outcome.kind === 'written' || outcome.kind === 'unneeded') {
        add(change, true, !change.awaitsRows);
      } else if (outcome.kind === 'refused' && outcome.incomplete) add(change, true, false);
    }
  }
  for (const change of last?.inDoubt.values() ?? []) add(change, false);
  load.isUndone = last?.undo !== undefined;
  if (load.isUndone) for (const [, write] of writes) write.isSure = false;
  load.isOfThisExport ||= !hasExported;
  return writes;
}

/** @param isWhole Whether a new record has had its second write too. */
function writeOf(
  { id, action, values: first, afterwards = {}, old }: Change,
  row: SourceRow,
  layout: ExportLayout,
  isWhole: boolean,
): Omit<EarlierWrite, 'load' | 'isSure'> {
  const values = isWhole ? { ...first, ...afterwards } : first;
  const hasOriginal = layout.original(row)?.id === id;
  const cells = new Map<string, Cell>();
  for (const [target, at] of layout.positions) {
    const isLeft = !isWhole && target in afterwards;
    if (!hasOriginal || target in values)
      cells.set(target, isLeft ? null : (row.cells[at] ?? null));
  }
  const isCreate = action === 'create';
  const copyOf = (isCreate && layout.version(row)) || undefined;
  const saidNew = layout.idText(row) === NEW_RECORD;
  return { version: layout.versionOf(row, id), copyOf, isCreate, saidNew, cells, values, old };
}
