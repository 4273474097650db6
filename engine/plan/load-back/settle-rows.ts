// Settles the rows that cannot be judged one by one: those that earlier loads bear on, copies and
// new ones. It takes a second pass only where there is something to compare them with.
import type { DataverseClient } from '../../dataverse/client.ts';
import { activeKeys, type Column, type Table } from '../../dataverse/metadata/table.ts';
import { comparable } from '../../export/original.ts';
import type { KnownRun } from '../../journal/known-runs.ts';
import { Refusal } from '../../refusal.ts';
import { evenBlocks } from '../../source/blocks.ts';
import type { SourceRow } from '../../source/source.ts';
import { count } from '../../wording.ts';
import { addedRecords, type RecordReader } from './added-records.ts';
import { AddedRows } from './added-rows.ts';
import { earlierWrites } from './earlier-loads.ts';
import { EarlierRounds } from './earlier-rounds.ts';
import type { Texts } from './export-layout.ts';
import { identifyRows, type OpenRow } from './identify-rows.ts';
import { recordsBehind } from './lost-ids.ts';
import { EXPORTED, type RowScan } from './row-scan.ts';

/** What tells of earlier loads of the export. */
export interface Recall {
  readonly client: DataverseClient;
  readonly runs: () => Promise<readonly KnownRun[]>;
  /** The user has said that the rows in doubt are new. */
  readonly createsAll: boolean;
}

/** Told of each row that may have more cells to read than the first pass gave. */
export type ReadAgain = (row: SourceRow) => void;

const ROWS_AT_ONCE = 1000;

/** Puts what it finds into `scan.kinds`. */
export async function settleRows(
  scan: RowScan,
  recall: Recall | undefined,
  readAgain: ReadAgain,
): Promise<EarlierRounds> {
  const { layout, zone, columns, inFile, contents, source } = scan;
  const { mapping, table } = scan.bound;
  const { tag, isTemplate } = layout;
  const { name } = source;
  const writes = await earlierWrites((await recall?.runs()) ?? [], { mapping, layout }, inFile);
  const rounds = new EarlierRounds(writes, { name, layout, zone, columns });
  const copied = new Set([...writes.values()].flat().flatMap(({ copyOf }) => copyOf ?? []));
  const hasCopies = tag !== undefined && scan.sharedIds.size > 0;

  const nameTarget = table && nameAmong(columns, table);
  const reader = recall && table && { client: recall.client, table, columns, zone, nameTarget };
  const mayAdd = contents.size + copied.size > 0 || hasCopies;
  const earlier = reader && mayAdd ? await addedRecords(reader, writes, tag, inFile) : [];
  const mayHaveLostIds = reader && tag && !isTemplate && contents.size > 0;
  const open =
    writes.size + earlier.length > 0 || hasCopies || mayHaveLostIds
      ? await openRows(scan, rounds, copied, readAgain)
      : [...contents].map(([index, content]) => ({ index, content, texts: new Map() }));

  const keys = (table ? activeKeys(table) : [])
    .map((key) => key.map((column) => column.name))
    .filter((key) => key.length > 0 && key.every((target) => columns.has(target)));
  const ofFile = tag ? earlier : earlier.filter(({ load }) => load?.isOfThisExport);
  const context = { name, tag, isTemplate, columns, nameTarget, keys, rounds, inFile };
  const identities = await identifyRows(open, {
    added: new AddedRows(ofFile, context),
    nameTarget,
    idHeader: source.headers[layout.idAt] ?? '',
    createsAll: recall?.createsAll ?? false,
    areFailedRows: source.mark !== undefined,
    findLost: async (rows) => (mayHaveLostIds ? findLost(rows, scan, reader) : []),
  });
  for (const [index, identity] of identities) scan.kinds[index] = identity;
  return rounds;
}

/** The second pass. `copied` has the versions of the rows that records were added from. */
async function openRows(
  scan: RowScan,
  rounds: EarlierRounds,
  copied: ReadonlySet<string>,
  readAgain: ReadAgain,
): Promise<OpenRow[]> {
  const { layout, ids, kinds, contents, sharedIds, edits } = scan;
  const open: OpenRow[] = [];
  for await (const rows of evenBlocks(scan.source, ROWS_AT_ONCE)) {
    for (const row of rows) {
      const { index } = row;
      const [id = '', content, kind] = [ids[index], contents.get(index), kinds[index]?.kind];
      if (content !== undefined) {
        open.push({ index, content, texts: layout.texts(row), word: layout.idText(row) });
        continue;
      }
      if (row.malformed) continue;
      // Whoever copies a row and clears the copy's id means a new record.
      if (sharedIds.has(id) && kind !== 'cleared' && layout.tag && layout.idText(row) === '') {
        open.push(await withId(row, false, scan, rounds));
        readAgain({ ...row, cells: edits.all(row, false).cells });
        continue;
      }
      if (kind !== 'exported' && kind !== 'untouched') continue;
      const hasWrites = rounds.writesOf(row, id).length > 0;
      if (hasWrites) kinds[index] = EXPORTED;
      rounds.see(row, id);
      const wasCopied = kind === 'exported' && copied.size > 0 && copied.has(layout.version(row));
      const mayBeCopy = layout.tag !== undefined && (sharedIds.has(id) || wasCopied);
      if (mayBeCopy) open.push(await withId(row, kind === 'untouched', scan, rounds));
      if (hasWrites || mayBeCopy) readAgain({ ...row, cells: edits.all(row, false).cells });
    }
  }
  return open;
}

async function withId(
  row: SourceRow,
  isUntouched: boolean,
  scan: RowScan,
  rounds: EarlierRounds,
): Promise<OpenRow> {
  const { layout } = scan;
  const id = scan.ids[row.index] ?? '';
  const [texts, kept] = [layout.texts(row), layout.original(row)?.cells];
  const writes = rounds.writesOf(row, id).filter(({ isSure }) => isSure);
  const exported: Texts = new Map([...texts.keys()].map((to) => [to, kept?.[to]?.text ?? '']));
  const isAsLoaded = [...texts].every(([target, text]) => {
    const then = writes.find(({ cells }) => cells.has(target))?.cells.get(target);
    return text === (then === undefined ? exported.get(target) : comparable(then));
  });
  const isUnedited = isUntouched || (writes.length > 0 && isAsLoaded);
  return {
    ...{ index: row.index, texts, content: await scan.contentOf(row) },
    exported: { id, version: layout.version(row), texts: exported, isUnedited },
  };
}

async function findLost(
  rows: readonly Texts[],
  { inFile, layout, source }: RowScan,
  reader: RecordReader,
): Promise<(string | undefined)[]> {
  const isAnyEnough = inFile.size === 0;
  const isKnown = (id: string): boolean => inFile.has(id) || id.endsWith(layout.tag ?? '');
  const found = await recordsBehind(rows, reader, { inFile: isKnown, isAnyEnough });
  const lost = found.filter(Boolean).length;
  if (isAnyEnough && lost > 1 && lost * 2 >= rows.length) throw noIdsLeft(source.name, lost);
  return found;
}

/** The name, or where Dataverse works that out, the text that a record can least do without. */
function nameAmong(columns: ReadonlyMap<string, Column>, table: Table): string | undefined {
  const texts = [...columns].filter(([, { type, secured }]) => type === 'string' && !secured);
  const name = texts.find(([, column]) => column.name === table.primaryName);
  return (name ?? texts.find(([, { required }]) => required !== 'none') ?? texts[0])?.[0];
}

function noIdsLeft(name: string, rows: number): Refusal {
  return new Refusal(
    'SOURCE',
    `${name} cannot be merged: no row has its hidden cells, though ${count(rows, 'row')} are like records that exist, and would be created again. Go back to a copy that has them, or export again and copy your edits over.`,
  );
}
