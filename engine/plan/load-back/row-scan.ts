import type { Problem } from '../../changes/problem.ts';
import type { Column } from '../../dataverse/metadata/table.ts';
import { digest } from '../../digest.ts';
import { comparable, type Original } from '../../export/original.ts';
import { isBlank, storedCell, type Cell } from '../../source/cell.ts';
import { NEW_RECORD } from '../../source/own-export.ts';
import type { SourceRow } from '../../source/source.ts';
import { openTimeZone, type TimeZone } from '../../values/dates/time-zone.ts';
import type { SurveyedMapping } from '../column-survey.ts';
import type { MappedSource } from '../open-source.ts';
import { asModifiedOn, ExportLayout } from './export-layout.ts';
import { COPY, UNSURE, type Identity } from './identify-rows.ts';
import { NOTHING_TO_READ, RowEdits } from './row-edits.ts';
import { SheetCheck } from './sheet-check.ts';

/** What a row is, as far as that can be told without reading its record. */
export type RowKind =
  /** It has an id, and is compared with its record. */
  | { readonly kind: 'exported' }
  /** It is as it was handed out, or has been cleared, so its record is not even read. */
  | { readonly kind: 'untouched' | 'cleared' }
  /** It has no id, and nothing that a record could be made of: a remark, say. */
  | { readonly kind: 'empty' }
  | { readonly kind: 'damaged'; readonly problem: Problem }
  | Identity;

export const EXPORTED: RowKind = { kind: 'exported' };
const UNTOUCHED: RowKind = { kind: 'untouched' };
const CLEARED: RowKind = { kind: 'cleared' };
const EMPTY: RowKind = { kind: 'empty' };
const NO_ID = ['', NEW_RECORD, COPY, UNSURE];
/** Fewer cells than this may have been cleared one by one, unless the name is among them. */
const CELLS_OF_A_CLEARED_ROW = 3;

/** What one pass over an edited export shows, each row taken by itself. */
export class RowScan {
  readonly bound: SurveyedMapping;
  readonly source: MappedSource;
  readonly layout: ExportLayout;
  readonly zone: TimeZone;
  /** By target, those that the file has. */
  readonly columns: ReadonlyMap<string, Column>;
  readonly edits: RowEdits;
  /** Absent for a Dynamics 365 export. */
  readonly check: SheetCheck | undefined;
  /** By row index: the id that the row gives. */
  readonly ids: string[] = [];
  /** By row index. A row with no id counts as exported until it has been identified. */
  readonly kinds: RowKind[] = [];
  /** By row index, for a Dynamics 365 export. */
  readonly modifiedOn: Cell[] = [];
  /** By row index, a digest of the cells of each row that has no id. */
  readonly contents = new Map<number, string>();
  /** By logical name, how many untouched rows have a value. */
  readonly filled = new Map<string, number>();
  readonly inFile = new Set<string>();
  readonly sharedIds = new Set<string>();

  constructor(bound: SurveyedMapping, source: MappedSource) {
    const { mapping, table, columns } = bound;
    const layout = (this.layout = new ExportLayout(mapping, source.headers));
    this.bound = bound;
    this.source = source;
    this.zone = openTimeZone(mapping.timeZone ?? 'UTC');
    this.columns = new Map(
      columns.flatMap(({ mapping: { target }, column }) =>
        layout.positions.has(target) ? [[target, column] as const] : [],
      ),
    );
    this.edits = new RowEdits(layout, this.columns);
    const updatable = new Set(
      columns.flatMap((it) =>
        it.column.updatable && !it.mapping.createOnly ? it.mapping.target : [],
      ),
    );
    this.check = layout.tag
      ? new SheetCheck({ mapping, table, source, layout, updatable })
      : undefined;
  }

  /** Takes every row once, in order. */
  async add(rows: readonly SourceRow[]): Promise<void> {
    const { layout } = this;
    for (const row of rows) {
      const [given, version] = [layout.idText(row), layout.versionCell(row)];
      if (!layout.tag) this.modifiedOn.push(asModifiedOn(version));
      if (row.recordId) this.inFile.add(row.recordId);
      const isNew = NO_ID.includes(given) && (given !== '' || isBlank(version));
      const isEmpty = isNew && !row.malformed && areBlank(row, layout.positions);
      if (isNew) this.check?.seeNew(row);
      if (isNew && !isEmpty) this.contents.set(row.index, await this.contentOf(row));
      const original = isNew || row.malformed ? undefined : layout.original(row);
      // The id of a record that was added from a copy of the row may have been put in since.
      const isOwn = original && (original.id === given || !given.endsWith(layout.tag ?? ''));
      const id = isOwn ? original.id : isNew ? '' : given;
      if (!original && !isNew && !row.malformed && !isBlank(version)) this.check?.seeDamaged();
      const kind = isOwn ? this.#compare(row, original, given) : isEmpty ? EMPTY : EXPORTED;
      if (id && kind !== CLEARED) (this.inFile.has(id) ? this.sharedIds : this.inFile).add(id);
      this.ids.push(id);
      this.kinds.push(kind);
    }
  }

  contentOf(row: SourceRow): Promise<string> {
    const { layout } = this;
    const { columns, targetEntitySet } = this.bound.mapping;
    const filled = columns.flatMap(({ constant, target }) => {
      const cell = constant ?? storedCell(layout.cell(row, target) ?? null);
      if (isBlank(cell)) return [];
      // Records that 1.0.0 added from a Dynamics 365 export have ids of the cells as stored.
      return JSON.stringify([target, layout.tag ? comparable(cell) : cell]);
    });
    return digest([targetEntitySet, ...filled.sort()].join());
  }

  #compare(row: SourceRow, original: Original, givenId: string): RowKind {
    const { exported } = this.layout;
    this.check?.see(row, original);
    if (areBlank(row, exported)) {
      const had = [...exported.keys()].filter((name) => original.cells[name]?.text);
      const hadName = exported.size > 1 && had.includes(this.bound.table?.primaryName ?? '');
      if (hadName || had.length >= CELLS_OF_A_CLEARED_ROW) return CLEARED;
    }
    if (this.edits.edited(row, original) === NOTHING_TO_READ) {
      for (const [name, { field, long }] of Object.entries(original.cells)) {
        if (field !== null || long) this.filled.set(name, (this.filled.get(name) ?? 0) + 1);
      }
      return UNTOUCHED;
    }
    if (givenId === original.id) return EXPORTED;
    const cause = `This hidden cell no longer holds the id that the row was exported with. Put that back, or type ${NEW_RECORD} there for a new record.`;
    const column = this.source.headers[this.layout.idAt];
    return {
      kind: 'damaged',
      problem: { code: 'KEY', column, cause, detail: `It was ${original.id}.` },
    };
  }
}

function areBlank({ cells }: SourceRow, positions: ReadonlyMap<string, number>): boolean {
  return [...positions.values()].every((at) => isBlank(cells[at] ?? null));
}
