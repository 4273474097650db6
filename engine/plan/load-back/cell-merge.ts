import { stateColumns } from '../../dataverse/records/record-state.ts';
import {
  holds,
  isReference,
  plainValue,
  shownField,
  type Field,
  type StoredRecord,
} from '../../dataverse/records/record.ts';
import { exportCell } from '../../export/export-cell.ts';
import { comparable } from '../../export/original.ts';
import type { BoundMapping } from '../../mapping/bind-mapping.ts';
import { isBlank, storedCell, LONGEST_CELL, type Cell } from '../../source/cell.ts';
import type { SourceRow } from '../../source/source.ts';
import { MODIFIED_ON } from '../../source/workbook/dynamics-export.ts';
import { roundDecimal, significantDigits } from '../../values/numbers/decimal-text.ts';
import { sameValue } from '../../values/stored.ts';
import type { Input } from '../column-survey.ts';
import type { Converter } from '../convert.ts';
import { isSameSecond } from './as-exported.ts';
import type { ExportedRows } from './exported-rows.ts';
import { mergeBase, valueBase, type BaseQuery, type MergeBase } from './merge-base.ts';

export interface MergeOptions {
  readonly bound: BoundMapping;
  readonly exported: ExportedRows;
  readonly converter: Converter;
}

/** A cell that the user has changed, and that the record does not agree with. */
export interface CellEdit {
  readonly input: Input;
  /** Absent where nothing tells which side has changed. */
  readonly base?: MergeBase;
  /** The record's value may have changed too. */
  readonly isClash: boolean;
  /** It is what Excel kept of a longer text. */
  readonly isCut: boolean;
}

interface Compared {
  readonly input: Input;
  readonly cell: Cell;
  readonly base?: MergeBase;
  readonly isKept: boolean;
}

/** A cell this near to Excel's limit is still the start of its text, with an edit in it. */
const NEARLY_FULL = LONGEST_CELL * 0.9;
/** Excel shows, and saves as text, about this many digits of a number with no format. */
const DIGITS_SHOWN = 10;

/** Merges a row, its record, and what both started from. */
export class CellMerge {
  readonly #options: MergeOptions;
  readonly #updatable: readonly Input[];

  constructor(options: MergeOptions, inputs: readonly Input[]) {
    const { key } = options.bound;
    this.#options = options;
    this.#updatable = inputs.filter(
      ({ column, mapping }) => column.updatable && !mapping.createOnly && !key.includes(column),
    );
  }

  /** Whether the record is as Dynamics 365 exported it. */
  isCurrent({ index }: SourceRow, { fields }: StoredRecord): boolean {
    const { modifiedOn, zone } = this.#options.exported;
    const [cell, stored] = [modifiedOn[index], fields[MODIFIED_ON]];
    if (!(cell instanceof Date) || typeof stored !== 'string') return false;
    return isSameSecond(cell, zone.wallClock(Date.parse(stored)));
  }

  editsOf(row: SourceRow, record: StoredRecord): CellEdit[] {
    const { converter, bound, exported } = this.#options;
    const isCurrent = exported.kindOf(row.index).kind === 'exported' && this.isCurrent(row, record);
    const all = this.#updatable.flatMap(
      (input) => this.#compare(input, row, record, isCurrent) ?? [],
    );
    // Where several headers feed one lookup, a blank under one must not clear what another keeps.
    const isKeptBeside = ({ input, cell }: Compared): boolean =>
      isBlank(cell) &&
      all.some((it) => it.isKept && !isBlank(it.cell) && it.input.column === input.column);
    const unlike = all.filter((it) => !it.isKept && !isKeptBeside(it));
    if (unlike.length === 0) return [];

    const { fields, problems } = converter.convert(
      row,
      unlike.map(({ input }) => input),
    );
    const edited = unlike.filter((compared) => {
      const { column, mapping } = compared.input;
      const field = fields[column.name];
      if (problems.some(({ target }) => target === mapping.target)) return true;
      if (field === undefined || holds(record, column, field, bound.flaws)) return false;
      return !this.#isRespelt(compared, field);
    });
    // A state is written with a status, so an edit of either meets a change to the other.
    const state = stateColumns(bound.table);
    const hasNewState = all.some(
      ({ input, base }) => state.includes(input.column) && base?.isHeld === false,
    );
    return edited.map(({ input, cell, base }) => ({
      ...{ input, base },
      isClash: !base?.isHeld || (hasNewState && state.includes(input.column)),
      isCut: (base?.length ?? 0) > LONGEST_CELL && isNearlyFull(cell),
    }));
  }

  /** `undefined` for a column that the file does not have. */
  #compare(
    input: Input,
    row: SourceRow,
    record: StoredRecord,
    isCurrent: boolean,
  ): Compared | undefined {
    const { exported, bound } = this.#options;
    const { layout, rounds, zone } = exported;
    const { column, mapping } = input;
    // In dvload's own export, a constant is for new rows alone.
    const given = (layout.tag ? undefined : mapping.constant) ?? layout.cell(row, mapping.target);
    if (given === undefined) return undefined;
    const cell = storedCell(given);
    const query: BaseQuery = {
      ...{ row, record, column, cell, layout, rounds, zone },
      ...{ target: mapping.target, flaws: bound.flaws },
    };
    const stored = shownField(record, column);
    const asItIs = valueBase(stored, query);
    // A column that the user has added to the file and to its mapping is loaded as in any file.
    const isAdded = layout.tag !== undefined && !layout.exported.has(mapping.target);
    const base = isCurrent ? asItIs : (mergeBase(query) ?? (isAdded ? asItIs : undefined));
    const agrees = layout.tag
      ? comparable(exportCell(column, stored, zone)) === comparable(cell)
      : asItIs.isKept(cell);
    const isKept = agrees || (base?.isKept(cell) ?? false) || (isAdded && isBlank(cell));
    return { input, cell, base, isKept };
  }

  /** Whether the cell is the one that was handed out, as another format or program writes it. */
  #isRespelt({ input: { column }, cell, base }: Compared, field: Field): boolean {
    if (base?.field === undefined) return false;
    const [value, before] = [plainValue(field), plainValue(base.field)];
    if (sameValue(column, value, before)) return true;
    if (isReference(field) || typeof value !== 'string' || typeof before !== 'string') return false;
    // Text that Excel has saved has what it showed: no seconds, and fewer digits.
    const isText = typeof cell === 'string';
    if (column.type === 'datetime') {
      const { zone } = this.#options.exported;
      const [now, then] = [value, before].map((it) => comparable(exportCell(column, it, zone)));
      const hasNoSeconds = isText && /^[^:]*:[^:]*$/.test(cell);
      return now === then || (hasNoSeconds && value.slice(0, 16) === before.slice(0, 16));
    }
    if (!isText || !('precision' in column) || significantDigits(value) < DIGITS_SHOWN)
      return false;
    return roundDecimal(before, value.split('.')[1]?.length ?? 0) === value;
  }
}

function isNearlyFull(cell: Cell): boolean {
  return typeof cell === 'string' && cell.length > NEARLY_FULL && cell.length <= LONGEST_CELL;
}
