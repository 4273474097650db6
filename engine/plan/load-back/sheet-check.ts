import type { Problem } from '../../changes/problem.ts';
import type { Table } from '../../dataverse/metadata/table.ts';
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
/** What Dataverse makes a person's full name of. */
const NAME_PARTS = ['firstname', 'lastname'];
const NO_HEADER = /^(col_\d+|dvload .*)$/;
const NOT_LOADED = 'the column cannot be written to a record that exists, so the edit is left out.';
const READ_ONLY = 'the column cannot be written, so what a new row has in it is left out.';

interface Context {
  readonly mapping: Mapping;
  readonly table: Table | undefined;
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

  seeNew(row: SourceRow): void {
    const { layout, source } = this.#context;
    const copied = layout.original(row)?.cells;
    for (const [name, at] of layout.exported) {
      const [cell = null, kept] = [row.cells[at], copied?.[name]];
      if (layout.positions.has(name) || isBlank(cell)) continue;
      if (kept && isAsOriginal(cell, kept)) continue;
      this.#notices.add({ column: source.headers[at] ?? '', text: READ_ONLY }, row.number);
    }
  }

  /** For a new row that gives a name which Dataverse works out, as a contact's, and not its parts. */
  namelessProblem(row: SourceRow): Problem | undefined {
    const { layout, source, table } = this.#context;
    const name = table?.primaryName ?? '';
    const at = layout.positions.has(name) ? undefined : layout.exported.get(name);
    if (!table || at === undefined || isBlank(row.cells[at] ?? null)) return undefined;
    const parts = table.columns.filter((it) => NAME_PARTS.includes(it.name));
    const isGiven = parts.some((it) => !isBlank(layout.cell(row, it.name) ?? null));
    if (parts.length === 0 || isGiven) return undefined;
    const headers = parts.map(({ displayName }) => quote(displayName)).join(' or ');
    const cause = `Dataverse works this column out, so the new record would have no name. Fill in ${headers}, in an export that has that column.`;
    return { code: 'COERCE', column: source.headers[at], cause };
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
    const texts = short.map(([, at]) => comparable(cells[at] ?? null));
    const hash = shortHash(texts);
    if (hash !== before && texts.some(Boolean)) this.#asEdited.push({ hash, number, edits });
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
