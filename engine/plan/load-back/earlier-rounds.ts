import type { Column } from '../../dataverse/metadata/table.ts';
import { comparable, isAsOriginal } from '../../export/original.ts';
import type { Cell } from '../../source/cell.ts';
import type { SourceRow } from '../../source/source.ts';
import type { TimeZone } from '../../values/dates/time-zone.ts';
import { count } from '../../wording.ts';
import { isAsExported } from './as-exported.ts';
import type { EarlierLoad, EarlierWrite, EarlierWrites } from './earlier-loads.ts';
import type { ExportLayout } from './export-layout.ts';

/** Whether a load was an earlier round of edits in this file, or one in another copy of the export. */
export type Relation = 'round' | 'copy' | 'unclear';

/** How many of a load's edits the file still has, and in how many it has the exported value. */
interface Evidence {
  kept: number;
  lacking: number;
}

/** People take back an edit or two by hand. For more, they use undo. */
const MOST_TAKEN_BACK = 2;

interface Context {
  readonly name: string;
  readonly layout: ExportLayout;
  readonly zone: TimeZone;
  /** By target. */
  readonly columns: ReadonlyMap<string, Column>;
}

/**
 * Tells which earlier loads this file carries on from. A cell with its exported value is an edit
 * that was taken back if it does, and no edit at all in a copy that a colleague has worked on.
 */
export class EarlierRounds {
  readonly writes: EarlierWrites;
  readonly #context: Context;
  readonly #evidence = new Map<EarlierLoad, Evidence>();

  constructor(writes: EarlierWrites, context: Context) {
    this.writes = writes;
    this.#context = context;
  }

  /** The writes that were made from this very row, in any copy of the file. */
  writesOf(row: SourceRow, id: string): readonly EarlierWrite[] {
    const all = this.writes.get(id);
    if (!all) return [];
    const version = this.#context.layout.versionOf(row, id);
    return all.filter((write) => write.version === version);
  }

  /** Takes each row that stands for an exported record. */
  see(row: SourceRow, id: string): void {
    const writes = this.writesOf(row, id);
    const isExported = this.writes.has(id) && this.#context.layout.versionOf(row, id) !== '';
    // The row was handed out after that load had written its record.
    for (const write of isExported ? (this.writes.get(id) ?? []) : []) {
      if (!writes.includes(write)) write.load.isOfThisExport = false;
    }
    // A cell that is as a later load wrote it lacks nothing of the loads before that one.
    const upToDate = new Set<string>();
    for (const write of writes) {
      for (const [target, then] of write.isCreate ? [] : write.cells) {
        const now = this.#context.layout.cell(row, target);
        if (now === undefined) continue;
        const isKept = comparable(now) === comparable(then);
        if (isKept && write.isSure && target in write.values) upToDate.add(target);
        if (this.isAsHandedOut(then, target, row, write) !== false) continue;
        if (isKept) this.#of(write.load).kept++;
        else if (!upToDate.has(target) && this.isAsHandedOut(now, target, row, write)) {
          this.#of(write.load).lacking++;
        }
      }
    }
  }

  /** The file has a row that this load added. */
  seeAdded(load: EarlierLoad): void {
    this.#of(load).kept++;
  }

  keepsAnyOf(load: EarlierLoad): boolean {
    return this.#of(load).kept > 0;
  }

  relationOf(load: EarlierLoad): Relation {
    const { kept, lacking } = this.#of(load);
    const hasName = load.sourceName === this.#context.name;
    if (kept >= lacking || (hasName && lacking <= MOST_TAKEN_BACK)) return 'round';
    return hasName || kept > 0 ? 'unclear' : 'copy';
  }

  /** Whether a written column's cell is as it was exported; `undefined` for any other column. */
  isAsHandedOut(
    cell: Cell,
    target: string,
    row: SourceRow,
    { values, old }: EarlierWrite,
  ): boolean | undefined {
    const { layout, columns, zone } = this.#context;
    const column = columns.get(target);
    if (!column || !(column.name in values)) return undefined;
    const original = layout.original(row)?.cells[target];
    if (original) return isAsOriginal(cell, original);
    return isAsExported(cell, column, old?.[column.name] ?? null, zone);
  }

  warnings(): string[] {
    return [...this.#evidence].flatMap(([load, { kept, lacking }]) => {
      if (kept > 0 || lacking === 0 || load.isOfFailedRows || load.isUndone) return [];
      const edits = count(lacking, 'edit');
      return {
        copy: `${load.sourceName} has been loaded from the same export, with ${edits} that this file lacks. It is taken for another copy, and those edits stay. To take them back, undo its run.`,
        round: `This file takes back ${edits} that an earlier load of ${load.sourceName} wrote. If it is another copy of the export, give it another name, and they stay.`,
        unclear: [],
      }[this.relationOf(load)];
    });
  }

  #of(load: EarlierLoad): Evidence {
    let evidence = this.#evidence.get(load);
    if (!evidence) this.#evidence.set(load, (evidence = { kept: 0, lacking: 0 }));
    return evidence;
  }
}
