import type { Problem } from '../../changes/problem.ts';
import type { DataverseClient } from '../../dataverse/client.ts';
import { activeKeys, type Column, type Table } from '../../dataverse/metadata/table.ts';
import { digest } from '../../digest.ts';
import { comparable, type Original } from '../../export/original.ts';
import type { KnownRun } from '../../journal/known-runs.ts';
import { Refusal } from '../../refusal.ts';
import { evenBlocks } from '../../source/blocks.ts';
import { isBlank, storedCell, type Cell } from '../../source/cell.ts';
import { NEW_RECORD } from '../../source/own-export.ts';
import type { SourceRow } from '../../source/source.ts';
import { openTimeZone, type TimeZone } from '../../values/dates/time-zone.ts';
import { count } from '../../wording.ts';
import type { Input, SurveyedMapping } from '../column-survey.ts';
import type { MappedSource } from '../open-source.ts';
import { addedRecords } from './added-records.ts';
import { AddedRows } from './added-rows.ts';
import { earlierWrites, type EarlierWrites } from './earlier-loads.ts';
import { EarlierRounds } from './earlier-rounds.ts';
import { asModifiedOn, ExportLayout, type Texts } from './export-layout.ts';
import { COPY, identifyRows, UNSURE, type Identity, type OpenRow } from './identify-rows.ts';
import { recordsBehind } from './lost-ids.ts';
import { NOTHING_TO_READ, RowEdits, type CellsToRead } from './row-edits.ts';
import { SheetCheck } from './sheet-check.ts';

/** What a row is, as far as that can be told without reading its record. */
export type RowKind =
  /** It has an id, and is compared with its record. */
  | { readonly kind: 'exported' }
  /** It is as it was handed out, or has been cleared, so its record is not even read. */
  | { readonly kind: 'untouched' | 'cleared' }
  | { readonly kind: 'damaged'; readonly problem: Problem }
  | Identity;

/** What tells of earlier loads of the export. */
export interface Recall {
  readonly client: DataverseClient;
  readonly runs: () => Promise<readonly KnownRun[]>;
  readonly createsAll: boolean;
}

const [EXPORTED, UNTOUCHED, CLEARED] = [
  { kind: 'exported' },
  { kind: 'untouched' },
  { kind: 'cleared' },
] as const;
const NO_ID = ['', NEW_RECORD, COPY, UNSURE];
const ROWS_AT_ONCE = 1000;
/** Fewer cells than this may have been cleared one by one, unless the name is among them. */
const CELLS_OF_A_CLEARED_ROW = 3;

/** Which record each row of an edited export stands for, and which of its cells are to be read. */
export class ExportedRows {
  readonly layout: ExportLayout;
  readonly zone: TimeZone;
  /** By row index: the id that the row gives. */
  readonly ids: string[] = [];
  /** By row index, for a Dynamics 365 export. */
  readonly modifiedOn: Cell[] = [];
  /** By logical name, how many untouched rows have a value. */
  readonly filled = new Map<string, number>();
  readonly warnings: string[] = [];
  rounds: EarlierRounds;
  readonly #bound: SurveyedMapping;
  readonly #source: MappedSource;
  /** By target, those that the file has. */
  readonly #columns: ReadonlyMap<string, Column>;
  readonly #edits: RowEdits;
  readonly #check: SheetCheck | undefined;
  readonly #kinds: RowKind[] = [];
  /** By row index, a digest of the cells of each row that has no id. */
  readonly #contents = new Map<number, string>();
  readonly #inFile = new Set<string>();
  readonly #sharedIds = new Set<string>();

  constructor(bound: SurveyedMapping, source: MappedSource) {
    const { mapping, columns } = bound;
    const layout = (this.layout = new ExportLayout(mapping, source.headers));
    this.zone = openTimeZone(mapping.timeZone ?? 'UTC');
    this.#bound = bound;
    this.#source = source;
    this.#columns = new Map(
      columns.flatMap(({ mapping: { target }, column }) =>
        layout.positions.has(target) ? [[target, column] as const] : [],
      ),
    );
    this.#edits = new RowEdits(layout, this.#columns);
    this.rounds = this.#roundsOf(new Map());
    const updatable = new Set(
      columns.flatMap((it) =>
        it.column.updatable && !it.mapping.createOnly ? it.mapping.target : [],
      ),
    );
    this.#check = layout.tag ? new SheetCheck({ mapping, source, layout, updatable }) : undefined;
  }

  kindOf(rowIndex: number): RowKind {
    return this.#kinds[rowIndex] ?? EXPORTED;
  }

  /** The id of the record to read for a row. A new row has the one that its record is to get. */
  keyOf(rowIndex: number): Cell {
    const row = this.kindOf(rowIndex);
    if (row.kind === 'added') return row.id;
    return (row.kind === 'exported' && this.ids[rowIndex]) || null;
  }

  cellsToRead(row: SourceRow): CellsToRead {
    const { kind } = this.kindOf(row.index);
    if (kind !== 'exported' && kind !== 'added') return NOTHING_TO_READ;
    const id = this.ids[row.index] ?? '';
    const original = kind === 'exported' ? this.layout.original(row) : undefined;
    const isOvertaken = original?.id !== id || this.rounds.writesOf(row, id).length > 0;
    return isOvertaken ? this.#edits.all(row, kind === 'added') : this.#edits.edited(row, original);
  }

  /** Those of the inputs that are read in a row, and the cell for each. */
  reading(row: SourceRow, inputs: readonly Input[]): [Input[], (input: Input) => Cell] {
    const { idTarget, tag } = this.layout;
    const { cells, targets } = this.cellsToRead(row);
    const takesConstants = !tag || this.kindOf(row.index).kind === 'added';
    const isRead = ({ mapping: { target, constant } }: Input): boolean =>
      constant === undefined ? target === idTarget || targets.has(target) : takesConstants;
    return [
      inputs.filter(isRead),
      (input) => (input.mapping.target === idTarget ? this.keyOf(row.index) : input.cellOf(cells)),
    ];
  }

  /** The row for the change set and the journal, with an id cell that says what it turned out to be. */
  marked(row: SourceRow): SourceRow {
    const found = this.kindOf(row.index);
    const isCopy = found.kind === 'added' && !this.#contents.has(row.index);
    const word = found.kind === 'unsure' ? UNSURE : isCopy && COPY;
    return word ? { ...row, cells: row.cells.with(this.layout.idAt, word) } : row;
  }

  /** Takes every row once, in order. */
  async add(rows: readonly SourceRow[]): Promise<void> {
    const { layout } = this;
    for (const row of rows) {
      const [given, version] = [layout.idText(row), layout.versionCell(row)];
      if (!layout.tag) this.modifiedOn.push(asModifiedOn(version));
      if (row.recordId) this.#inFile.add(row.recordId);
      const isNew = NO_ID.includes(given) && (given !== '' || isBlank(version));
      if (isNew) this.#contents.set(row.index, await this.#contentOf(row));
      const original = isNew || row.malformed ? undefined : layout.original(row);
      // The id of a record that was added from a copy of the row may have been put in since.
      const isOwn = original && (original.id === given || !given.endsWith(layout.tag ?? ''));
      const id = isOwn ? original.id : isNew ? '' : given;
      if (!original && !isNew && !row.malformed && !isBlank(version)) this.#check?.seeDamaged();
      const kind = isOwn ? this.#compare(row, original, given) : EXPORTED;
      if (id && kind !== CLEARED) (this.#inFile.has(id) ? this.#sharedIds : this.#inFile).add(id);
      this.ids.push(id);
      this.#kinds.push(kind);
    }
  }

  /**
   * Settles the rows that the first pass could not, which may take a second one.
   *
   * @param readAgain Told of each row that may have more cells to read than the first pass gave.
   */
  async settle(recall: Recall | undefined, readAgain: (row: SourceRow) => void): Promise<void> {
    const { layout, zone } = this;
    const { mapping, table } = this.#bound;
    const { name, mark } = this.#source;
    const { tag, isTemplate } = layout;
    this.warnings.push(...(this.#check?.check() ?? []));
    const [inFile, columns] = [this.#inFile, this.#columns];
    const reader = recall && table && { client: recall.client, table, columns, zone };
    const runs = (await recall?.runs()) ?? [];
    this.rounds = this.#roundsOf(await earlierWrites(runs, { mapping, layout }, inFile));
    const { rounds } = this;
    const copied = new Set([...rounds.writes.values()].flat().flatMap((it) => it.copyOf ?? []));
    const mayAdd = this.#contents.size + copied.size > 0 || (tag && this.#sharedIds.size > 0);
    const earlier = reader && mayAdd ? await addedRecords(reader, rounds.writes, tag, inFile) : [];
    const mayHaveLostIds = reader && tag && !isTemplate && this.#contents.size > 0;
    const needsCells =
      rounds.writes.size + earlier.length > 0 ||
      mayHaveLostIds ||
      (tag && this.#sharedIds.size > 0);
    const open = needsCells
      ? await this.#openRows(copied, readAgain)
      : [...this.#contents].map(([index, content]) => ({ index, content, texts: new Map() }));

    const nameTarget = table && nameAmong(columns, table);
    const keys = (table ? activeKeys(table) : [])
      .map((key) => key.map((column) => column.name))
      .filter((key) => key.length > 0 && key.every((target) => columns.has(target)));
    const ofFile = tag ? earlier : earlier.filter(({ load }) => load?.isOfThisExport);
    const added = new AddedRows(ofFile, {
      name,
      tag,
      isTemplate,
      columns,
      nameTarget,
      keys,
      rounds,
      inFile,
    });
    const identities = await identifyRows(open, {
      ...{ added, nameTarget },
      idHeader: this.#source.headers[layout.idAt] ?? '',
      createsAll: recall?.createsAll ?? false,
      areFailedRows: mark !== undefined,
      findLost: async (rows) => {
        if (!mayHaveLostIds || rows.length === 0) return [];
        const isAnyEnough = inFile.size === 0;
        const isKnown = (id: string): boolean => inFile.has(id) || id.endsWith(tag);
        const found = await recordsBehind(
          rows,
          { ...reader, nameTarget },
          { inFile: isKnown, isAnyEnough },
        );
        const lost = found.filter(Boolean).length;
        if (isAnyEnough && lost > 1 && lost * 2 >= rows.length) throw noIdsLeft(name, lost);
        return found;
      },
    });
    for (const [index, identity] of identities) this.#kinds[index] = identity;
    this.warnings.push(...rounds.warnings());
  }

  #compare(row: SourceRow, original: Original, givenId: string): RowKind {
    const { exported } = this.layout;
    if ([...exported.values()].every((at) => isBlank(row.cells[at] ?? null))) {
      const had = [...exported.keys()].filter((name) => original.cells[name]?.text);
      const hadName = exported.size > 1 && had.includes(this.#bound.table?.primaryName ?? '');
      if (hadName || had.length >= CELLS_OF_A_CLEARED_ROW) return CLEARED;
    }
    this.#check?.see(row, original);
    if (this.#edits.edited(row, original) === NOTHING_TO_READ) {
      for (const [name, { field, long }] of Object.entries(original.cells)) {
        if (field !== null || long) this.filled.set(name, (this.filled.get(name) ?? 0) + 1);
      }
      return UNTOUCHED;
    }
    if (givenId === original.id) return EXPORTED;
    const cause = `This hidden cell no longer holds the id that the row was exported with. Put that back, or type ${NEW_RECORD} there for a new record.`;
    const column = this.#source.headers[this.layout.idAt];
    return {
      kind: 'damaged',
      problem: { code: 'KEY', column, cause, detail: `It was ${original.id}.` },
    };
  }

  /** The second pass. `copied` has the versions of the rows that records were added from. */
  async #openRows(
    copied: ReadonlySet<string>,
    readAgain: (row: SourceRow) => void,
  ): Promise<OpenRow[]> {
    const { layout, rounds } = this;
    const open: OpenRow[] = [];
    for await (const rows of evenBlocks(this.#source, ROWS_AT_ONCE)) {
      for (const row of rows) {
        const { index } = row;
        const [id = '', content] = [this.ids[index], this.#contents.get(index)];
        const { kind } = this.kindOf(index);
        if (content !== undefined) {
          open.push({ index, content, texts: layout.texts(row), word: layout.idText(row) });
          continue;
        }
        if (row.malformed || (kind !== 'exported' && kind !== 'untouched')) continue;
        const hasWrites = rounds.writesOf(row, id).length > 0;
        if (hasWrites) this.#kinds[index] = EXPORTED;
        rounds.see(row, id);
        const mayBeCopy =
          layout.tag !== undefined &&
          (this.#sharedIds.has(id) ||
            (kind === 'exported' && copied.size > 0 && copied.has(layout.version(row))));
        if (mayBeCopy) open.push(await this.#withId(row, id, kind === 'untouched'));
        if (hasWrites || mayBeCopy) readAgain({ ...row, ...this.#edits.all(row, false) });
      }
    }
    return open;
  }

  async #withId(row: SourceRow, id: string, isUntouched: boolean): Promise<OpenRow> {
    const { layout, rounds } = this;
    const [texts, kept] = [layout.texts(row), layout.original(row)?.cells];
    const writes = rounds.writesOf(row, id).filter(({ isSure }) => isSure);
    const exported: Texts = new Map([...texts.keys()].map((to) => [to, kept?.[to]?.text ?? '']));
    const isAsLoaded = [...texts].every(([target, text]) => {
      const then = writes.find(({ cells }) => cells.has(target))?.cells.get(target);
      return text === (then === undefined ? exported.get(target) : comparable(then));
    });
    return {
      ...{ index: row.index, texts, content: await this.#contentOf(row) },
      exported: {
        ...{ id, version: layout.version(row), texts: exported },
        isUnedited: isUntouched || (writes.length > 0 && isAsLoaded),
      },
    };
  }

  #contentOf(row: SourceRow): Promise<string> {
    const { layout } = this;
    const { columns, targetEntitySet } = this.#bound.mapping;
    const filled = columns.flatMap(({ constant, target }) => {
      const cell = constant ?? storedCell(layout.cell(row, target) ?? null);
      if (isBlank(cell)) return [];
      // Records that 1.0.0 added from a Dynamics 365 export have ids of the cells as stored.
      return JSON.stringify([target, layout.tag ? comparable(cell) : cell]);
    });
    return digest([targetEntitySet, ...filled.sort()].join());
  }

  #roundsOf(writes: EarlierWrites): EarlierRounds {
    const { layout, zone } = this;
    return new EarlierRounds(writes, {
      name: this.#source.name,
      layout,
      zone,
      columns: this.#columns,
    });
  }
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
