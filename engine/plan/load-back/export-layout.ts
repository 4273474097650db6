import { comparable, OriginalFormat, type Original } from '../../export/original.ts';
import { shortHash } from '../../journal/run-index.ts';
import type { Mapping } from '../../mapping/mapping.ts';
import { isBlank, type Cell } from '../../source/cell.ts';
import { findHeader } from '../../source/headers.ts';
import { findOriginalColumn } from '../../source/own-export.ts';
import type { SourceRow } from '../../source/source.ts';
import { fromIso, fromSerial } from '../../source/workbook/date-cells.ts';
import { cellText } from '../../values/cell-text.ts';
import { parseGuid } from '../../values/guid.ts';

/** A row's mapped cells by target, as `comparable` gives them. A deleted column has no entry. */
export type Texts = ReadonlyMap<string, string>;

/** Clearing the sheet's formats leaves a number. Misread, it can only make a conflict. */
export function asModifiedOn(cell: Cell): Cell {
  if (typeof cell === 'number') return fromSerial(cell, 'date', false);
  return typeof cell === 'string' ? fromIso(cell.trim().replace(' ', 'T')) : cell;
}

/** Where an export's columns are: in a file as it is now, or as an earlier run read it. */
export class ExportLayout {
  readonly idTarget: string;
  readonly idAt: number;
  /** By target, but for the id. */
  readonly positions = new Map<string, number>();
  /** By logical name, the columns that dvload exported and that are still there. */
  readonly exported = new Map<string, number>();
  /** Absent for a Dynamics 365 export. */
  readonly tag: string | undefined;
  readonly isTemplate: boolean;
  /** The hidden original, or Dynamics 365's Modified On. */
  readonly #versionAt: number;
  readonly #format: OriginalFormat | undefined;
  #decoded: { readonly cell: Cell; readonly original?: Original } | undefined;

  constructor(mapping: Mapping, headers: readonly string[]) {
    const find = (header: string | undefined): number => {
      const match = header === undefined ? undefined : findHeader(headers, header);
      return match?.kind === 'found' ? match.index : -1;
    };
    const { columns, upsertKey, exportedColumns, exportModifiedOn } = mapping;
    this.idTarget = upsertKey?.[0] ?? '';
    for (const { source, target } of columns) {
      if (find(source) >= 0) this.positions.set(target, find(source));
    }
    this.idAt = this.positions.get(this.idTarget) ?? -1;
    this.positions.delete(this.idTarget);
    for (const [name, header] of Object.entries(exportedColumns ?? {})) {
      const at = this.positions.get(name) ?? find(header);
      if (at >= 0) this.exported.set(name, at);
    }
    const own = exportedColumns && findOriginalColumn(headers);
    this.tag = own?.tag;
    this.isTemplate = own?.isTemplate ?? false;
    this.#versionAt = own?.position ?? find(exportModifiedOn);
    this.#format = exportedColumns && new OriginalFormat(Object.keys(exportedColumns));
  }

  /** `undefined` where the column has been deleted. */
  cell({ cells }: SourceRow, target: string): Cell | undefined {
    const at = this.positions.get(target);
    return at === undefined ? undefined : (cells[at] ?? null);
  }

  texts({ cells }: SourceRow): Texts {
    return new Map([...this.positions].map(([to, at]) => [to, comparable(cells[at] ?? null)]));
  }

  /** A GUID in its one form, or else whatever the cell says. */
  idText({ cells }: SourceRow): string {
    const text = cellText(cells[this.idAt] ?? null).trim();
    return parseGuid(text) ?? text.toLowerCase();
  }

  versionCell({ cells }: SourceRow): Cell {
    return cells[this.#versionAt] ?? null;
  }

  /** Equal for the copies of a row that was handed out once. Empty for a row that was not. */
  version(row: SourceRow): string {
    const cell = this.versionCell(row);
    if (isBlank(cell)) return '';
    return this.#format ? shortHash([cellText(cell)]) : comparable(asModifiedOn(cell));
  }

  /** The version of this record that the row was handed out as. A copy of another row has none. */
  versionOf(row: SourceRow, id: string): string {
    const isOwn = this.idText(row) === id && (this.original(row)?.id ?? id) === id;
    return isOwn ? this.version(row) : '';
  }

  original(row: SourceRow): Original | undefined {
    const cell = this.versionCell(row);
    // Each of a row's cells asks in turn.
    if (this.#decoded?.cell !== cell)
      this.#decoded = { cell, original: this.#format?.decode(cell) };
    return this.#decoded.original;
  }
}
