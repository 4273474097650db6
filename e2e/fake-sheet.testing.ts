// A sheet of the stand-in for Excel, with its tables.
import { Collection, ExcelError, Range, SHEET_ROWS } from './fake-range.testing.ts';

class Table {
  /** `top`, `left`, `height` and `width` are of the data rows, counted from 0. */
  constructor(
    readonly sheet,
    readonly shape,
  ) {
    Object.assign(this, { Id: shape.name, ShowHeaders: !shape.columnNames });
    this.ShowTotals = shape.totalsRow ?? false;
  }

  get Name() {
    return this.shape.name;
  }
  set Name(name) {
    if (!/^[\p{L}_\\][\p{L}\d_.]*$/u.test(name) || /^([a-z]{1,3}\d+|[rc]|r\d+c\d+)$/i.test(name))
      throw new ExcelError('InvalidArgument');
    this.sheet.excel.Tables.refuseTaken(name);
    this.shape.name = name;
  }

  get AutoFilter() {
    return this.sheet.AutoFilter;
  }

  get Rows() {
    const { sheet, shape } = this;
    const Add = (_index, values) => {
      const { top, left, height, width } = shape;
      const added = new Range(sheet, top + height, left, values.length, width);
      sheet.shift(added, values.length);
      shape.height = height + values.length;
      added.Values = values;
      return { Index: height };
    };
    return { Add };
  }

  get Columns() {
    const { sheet, shape } = this;
    const names =
      shape.columnNames ?? new Range(sheet, shape.top - 1, shape.left, 1, shape.width).Values[0];
    const Add = (_index, _values, name) => {
      // What stands beside the table is pushed to the right.
      for (const row of sheet.rows.slice(shape.top - 1, shape.top + shape.height))
        row?.splice(shape.left + shape.width, 0, { value: '' });
      if (shape.columnNames) shape.columnNames.push(name);
      else sheet.cell(shape.top - 1, shape.left + shape.width).value = name;
      return { Id: ++shape.width, Name: name };
    };
    return Object.assign(new Collection(names.map((Name, at) => ({ Id: at + 1, Name }))), { Add });
  }

  GetRange() {
    const { top, left, height, width } = this.shape;
    const [above, below] = [Number(this.ShowHeaders), Number(this.ShowTotals)];
    return new Range(this.sheet, top - above, left, above + height + below, width);
  }

  GetDataBodyRange() {
    const { top, left, height, width } = this.shape;
    return new Range(this.sheet, top, left, height, width);
  }
}

export class Sheet {
  rows = [];
  /** As Excel numbers them. */
  hiddenRows = [];
  /** Whether it is a filter that hides them. */
  hasFilter = false;
  merges = [];
  columnFormats = [];
  looks = [];
  frozenRows = 0;
  cellsRead = 0;
  cellsWritten = 0;
  selected;
  Visibility = 'Visible';
  Tables = Object.assign(new Collection([]), { Add: (range) => this.#tableOver(range) });
  FreezePanes = { FreezeRows: (count) => void (this.frozenRows = count) };

  constructor(
    readonly excel,
    name,
  ) {
    Object.assign(this, { Id: crypto.randomUUID(), Name: name });
  }

  get AutoFilter() {
    return { IsDataFiltered: this.hasFilter };
  }

  cell(row, column) {
    return ((this.rows[row] ??= [])[column] ??= { value: '' });
  }
  addTable(shape) {
    this.Tables.items.push(new Table(this, shape));
    return this.Tables.items.at(-1);
  }
  /** All that has been set on a cell: its font, fill, width and validation. */
  lookOf(row, column) {
    const cell = new Range(this, row, column, 1, 1);
    const set = this.looks.filter(({ range }) => range.meets(cell));
    return Object.fromEntries(set.map(({ name, value }) => [name, value]));
  }
  /** Moves the cells from a range's top down by so many rows, or up over the range. */
  shift({ RowIndex, ColumnIndex, ColumnCount }, by) {
    // The reference says so of deleting a table's rows, and users report it of all shifting.
    if (this.hasFilter) throw new ExcelError('InsertDeleteConflict');
    const moved = new Range(this, RowIndex, ColumnIndex, SHEET_ROWS, ColumnCount);
    const tables = this.Tables.items.filter((table) => table.GetRange().meets(moved));
    const sticksOut = ({ shape: { left, width } }) =>
      left < ColumnIndex || left + width > ColumnIndex + ColumnCount;
    if (tables.some(sticksOut)) throw new ExcelError('InsertDeleteConflict');
    for (let across = ColumnIndex; across < ColumnIndex + ColumnCount; across++) {
      const cells = Array.from(this.rows, (row) => row?.[across]);
      const after =
        by < 0 ? cells.toSpliced(RowIndex, -by) : cells.toSpliced(RowIndex, 0, ...Array(by));
      for (let down = RowIndex; down < Math.max(cells.length, after.length); down++)
        (this.rows[down] ??= [])[across] = after[down] ?? { value: '' };
    }
    for (const { shape } of tables) {
      if (shape.top > RowIndex + Math.max(0, -by)) shape.top += by;
      else if (by > 0 && RowIndex < shape.top + shape.height) shape.height += by;
      // A table keeps one row, if only an empty one.
      else if (by < 0)
        shape.height = Math.max(
          1,
          shape.height - Math.min(-by, shape.top + shape.height - RowIndex),
        );
    }
  }
  #tableOver(range) {
    if (this.Tables.items.some((table) => table.GetRange().meets(range)))
      throw new ExcelError('InvalidArgument');
    return this.addTable({
      name: `Table${this.excel.Tables.items.length + 1}`,
      top: range.RowIndex + 1,
      left: range.ColumnIndex,
      height: Math.max(1, range.RowCount - 1),
      width: range.ColumnCount,
    });
  }
  GetRangeByIndexes(...bounds) {
    return new Range(this, ...bounds);
  }
  GetUsedRange(valuesOnly) {
    const all = new Range(this, 0, 0, SHEET_ROWS, 16_384);
    return all.GetUsedRangeOrNullObject(valuesOnly) ?? new Range(this, 0, 0, 1, 1);
  }
  Activate() {
    this.excel.active = this;
    this.excel.onSelectionChanged?.();
  }
  Delete() {
    if (this.Visibility === 'VeryHidden') throw new ExcelError('InvalidOperation');
    const { items } = this.excel.Worksheets;
    items.splice(items.indexOf(this), 1);
    if (this.excel.active === this) items[0].Activate();
  }
}
