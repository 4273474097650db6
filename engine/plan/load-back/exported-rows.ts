import { digest } from '../../digest.ts';
import type { Mapping } from '../../mapping/mapping.ts';
import { isBlank, storedCell, type Cell } from '../../source/cell.ts';
import type { SourceRow } from '../../source/source.ts';
import { fromIso, fromSerial } from '../../source/workbook/date-cells.ts';
import type { MappedSource } from '../open-source.ts';

/** Clearing the sheet's formats leaves a number. Misread, it can only make a conflict. */
export function asModifiedOn(cell: Cell): Cell {
  if (typeof cell === 'number') return fromSerial(cell, 'date', false);
  return typeof cell === 'string' ? fromIso(cell.trim().replace(' ', 'T')) : cell;
}

/** What the hidden columns of a Dynamics 365 export say about each row. */
export class ExportedRows {
  /** The target of the id column. */
  readonly idTarget: string;
  /** By row index. A new row has the id that its record is to get. */
  readonly ids: Cell[] = [];
  /** By row index. */
  readonly modifiedOn: Cell[] = [];
  readonly #mapping: Mapping;
  readonly #positions: MappedSource['positions'];
  readonly #newRows = new Set<number>();
  readonly #timesSeen = new Map<string, number>();

  constructor(mapping: Mapping, { positions }: MappedSource) {
    this.idTarget = mapping.upsertKey?.[0] ?? '';
    this.#mapping = mapping;
    this.#positions = positions;
  }

  /** Takes every row once, in order. */
  async add(rows: readonly SourceRow[]): Promise<void> {
    const { columns, exportModifiedOn } = this.#mapping;
    const idHeader = columns.find(({ target }) => target === this.idTarget)?.source;
    for (const row of rows) {
      const [id, modifiedOn] = [this.cell(row, idHeader), this.cell(row, exportModifiedOn)];
      const isNew = isBlank(id) && isBlank(modifiedOn);
      if (isNew) this.#newRows.add(row.index);
      this.ids.push(isNew ? await this.#idFor(row) : id);
      this.modifiedOn.push(asModifiedOn(modifiedOn));
    }
  }

  /** Whether the user added the row. */
  isNew(rowIndex: number): boolean {
    return this.#newRows.has(rowIndex);
  }

  /** As the file stores it, before any `valueMap`. */
  cell({ cells }: SourceRow, header: string | undefined): Cell {
    return storedCell(
      header === undefined ? null : (cells[this.#positions.get(header) ?? -1] ?? null),
    );
  }

  /**
   * A new row has no key, and people load a file again once they have seen its conflicts. So the
   * id comes from the cells and not from the run: the next load finds the record that this one made.
   */
  async #idFor(row: SourceRow): Promise<string> {
    const { columns, targetEntitySet } = this.#mapping;
    const filled = columns.flatMap(({ source, constant, target }) => {
      const cell = constant ?? this.cell(row, source);
      return isBlank(cell) ? [] : JSON.stringify([target, cell]);
    });
    const content = await digest([targetEntitySet, ...filled.sort()].join());
    const twins = this.#timesSeen.get(content) ?? 0;
    this.#timesSeen.set(content, twins + 1);
    const hex = twins === 0 ? content : await digest(content + twins);
    // Version 8 is the one for ids of an application's own making.
    return hex.replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, '$1-$2-8$3-8$4-$5');
  }
}
