import { isAsOriginal, comparable, type Original } from '../../export/original.ts';
import { shortHash } from '../../journal/run-index.ts';
import type { Mapping } from '../../mapping/mapping.ts';
import { Refusal } from '../../refusal.ts';
import { isBlank } from '../../source/cell.ts';
import type { Source, SourceRow } from '../../source/source.ts';
import { listSome, quote } from '../../wording.ts';
import { NoticeTally } from '../notices.ts';
import type { ExportLayout } from './export-layout.ts';

/** One row that has its neighbour's name may be an edit. This many are not. */
const MOVED_BY_ONE_CELL = 3;
const ROWS_SAMPLED = 200;
const NO_HEADER = /^(col_\d+|dvload .*)$/;
const NOT_LOADED = 'the column cannot be written to a record that exists, so the edit is left out.';

interface Context {
  readonly mapping: Mapping;
  readonly source: Pick<Source, 'name' | 'headers'>;
  readonly layout: ExportLayout;
  /** The targets that an update can write. */
  readonly updatable: ReadonlySet<string>;
}

/** Looks for what has been done to dvload's own export that would make its merge wrong. */
export class SheetCheck {
  readonly #context: Context;
  readonly #notices = new NoticeTally();
  /** By a hash of a row's visible cells as exported: its number, or 0 if several had them. */
  readonly #asExported = new Map<string, number>();
  readonly #asEdited: { hash: string; number: number; edits: number }[] = [];
  /** Columns that have gone, each with every header that is not known. */
  readonly #renames: { name: string; at: number; same: number; filled: number }[];
  readonly #strangers: readonly number[];
  readonly #rows = { whole: 0, damaged: 0 };

  constructor(context: Context) {
    const { mapping, source, layout, updatable } = context;
    this.#context = context;
    const known = new Set([...layout.exported.values(), ...layout.positions.values(), layout.idAt]);
    this.#strangers = source.headers.flatMap((header, at) =>
      known.has(at) || NO_HEADER.test(header) ? [] : at,
    );
    this.#renames = Object.keys(mapping.exportedColumns ?? {})
      .filter((name) => updatable.has(name) && !layout.exported.has(name))
      .flatMap((name) => this.#strangers.map((at) => ({ name, at, same: 0, filled: 0 })));
  }

  seeDamaged(): void {
    this.#rows.damaged++;
  }

  see({ cells, number }: SourceRow, original: Original): void {
    const { layout, source, updatable } = this.#context;
    for (const rename of this.#rows.whole++ < ROWS_SAMPLED ? this.#renames : []) {
      const kept = original.cells[rename.name];
      if (!kept?.text) continue;
      rename.filled++;
      if (isAsOriginal(cells[rename.at] ?? null, kept)) rename.same++;
    }
    let edits = 0;
    for (const [name, at] of layout.exported) {
      const [cell = null, kept] = [cells[at], original.cells[name]];
      if (!kept || isAsOriginal(cell, kept)) continue;
      edits++;
      if (updatable.has(name) || isBlank(cell)) continue;
      this.#notices.add({ column: source.headers[at] ?? '', text: NOT_LOADED }, number);
    }
    if (edits === 0 || layout.exported.size < 2) return;
    const short = [...layout.exported].filter(([name]) => !original.cells[name]?.long);
    const before = shortHash(short.map(([name]) => original.cells[name]?.text ?? ''));
    this.#asExported.set(before, this.#asExported.has(before) ? 0 : number);
    const hash = shortHash(short.map(([, at]) => comparable(cells[at] ?? null)));
    if (hash !== before) this.#asEdited.push({ hash, number, edits });
  }

  /** Refuses a sheet that cannot be merged, and gives the warnings of any other. */
  check(): string[] {
    const { source, mapping } = this.#context;
    const refusal = (fault: string): Refusal => new Refusal('SOURCE', `${source.name} ${fault}`);
    if (this.#rows.whole === 0 && this.#rows.damaged > 0) {
      throw refusal(
        'cannot be merged: its hidden column of exported values is damaged, or this mapping is that of an export with other columns. Use the mapping that came with the file, or export again and copy your edits over.',
      );
    }
    const moved = this.#asEdited.filter(({ hash }) => this.#asExported.get(hash));
    const first = moved.find(({ edits }) => edits > 1) ?? moved.at(-MOVED_BY_ONE_CELL);
    if (first) {
      throw refusal(
        `has rows that were moved without their hidden cells, so they would be written to the wrong records: row ${first.number} has the values that were exported for the record of row ${this.#asExported.get(first.hash)}. Undo that in the sheet, and sort or move whole rows. Or export again, and copy your edits over.`,
      );
    }
    const renamed = this.#renames.find(({ same, filled }) => same * 2 > filled);
    if (renamed) {
      const [now = '', before = ''] = [
        source.headers[renamed.at],
        mapping.exportedColumns?.[renamed.name],
      ];
      throw refusal(
        `has the header ${quote(now)} where it was exported with ${quote(before)}, so edits under it would not load. Change it back, or delete the column.`,
      );
    }
    const strangers = this.#strangers.map((at) => quote(source.headers[at] ?? ''));
    return [
      ...(strangers.length > 0
        ? [`Cells under ${listSome(strangers)} are not a part of the export, and are not loaded.`]
        : []),
      ...this.#notices.warnings(),
    ];
  }
}
