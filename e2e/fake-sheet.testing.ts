// A sheet of the stand-in for Excel, with its ranges and tables.
const MOST_MERGED_AREAS = 512;

export class ExcelError extends Error {}

export class Collection {
  constructor(readonly items) {}

  Item(key) {
    const found = this.items.find(
      ({ Id, Name }) => Id === key || Name.toLowerCase() === String(key).toLowerCase(),
    );
    if (!found) throw new ExcelError('ItemNotFound');
    return found;
  }
}

/** What Excel makes of a value that is assigned to a cell. */
function typedIn(value) {
  if (typeof value !== 'string') return { value };
  if (value.startsWith("'")) return { value: value.slice(1) };
  if (/^[=+-]/.test(value)) return { value: '#NAME?', isError: true, formula: value };
  if (value.trim() !== '' && !Number.isNaN(Number(value))) return { value: Number(value) };
  return { value, isError: /^#(N\/A|.*[!?])$/.test(value) };
}

export class Range {
  Format = { Font: {} };

  constructor(
    readonly sheet,
    readonly RowIndex,
    readonly ColumnIndex,
    readonly RowCount,
    readonly ColumnCount,
  ) {}

  #map(each) {
    const { sheet, RowIndex, ColumnIndex } = this;
    return Array.from({ length: this.RowCount }, (_, down) =>
      Array.from({ length: this.ColumnCount }, (_, across) =>
        each(sheet.cell(RowIndex + down, ColumnIndex + across), down, across),
      ),
    );
  }

  #assign(grid, apply) {
    if (grid.length !== this.RowCount || grid.some(({ length }) => length !== this.ColumnCount)) {
      throw new ExcelError('InvalidArgument');
    }
    this.#map(
      (cell, down, across) => grid[down][across] !== null && apply(cell, grid[down][across]),
    );
  }

  get Values() {
    this.sheet.cellsRead += this.RowCount * this.ColumnCount;
    return this.#map(({ value }) => value);
  }
  set Values(grid) {
    this.#assign(grid, (cell, value) => Object.assign(cell, { isError: false }, typedIn(value)));
  }
  get NumberFormat() {
    return this.#map(({ format = 'General' }) => format);
  }
  set NumberFormat(grid) {
    this.#assign(grid, (cell, format) => (cell.format = format));
  }
  get ValueTypes() {
    const types = { string: 'String', number: 'Double', boolean: 'Boolean' };
    return this.#map(({ value, isError }) =>
      isError ? 'Error' : value === '' ? 'Empty' : types[typeof value],
    );
  }
  get RowHidden() {
    const hidden = this.#map((_, down) =>
      this.sheet.hiddenRows.includes(this.RowIndex + down + 1),
    ).flat();
    return hidden.every(Boolean) || (hidden.some(Boolean) ? null : false);
  }
  GetRowProperties() {
    return this.#map((_, down) => this.sheet.hiddenRows.includes(this.RowIndex + down + 1)).map(
      ([rowHidden]) => ({ rowHidden }),
    );
  }
  GetUsedRangeOrNullObject(valuesOnly) {
    const filled = this.sheet.rows.flatMap((row, down) =>
      row.flatMap(({ value }, across) =>
        value === '' ? [] : new Range(this.sheet, down, across, 1, 1),
      ),
    );
    const used = [...filled, ...(valuesOnly ? [] : this.sheet.merges)].filter((it) =>
      this.#meets(it),
    );
    if (used.length === 0) return null;
    const [top, bottom] = span(used.map((it) => [it.RowIndex, it.RowCount]));
    const [left, right] = span(used.map((it) => [it.ColumnIndex, it.ColumnCount]));
    return new Range(this.sheet, top, left, bottom - top, right - left);
  }
  GetMergedAreasOrNullObject() {
    const merged = this.sheet.merges.filter((it) => this.#meets(it));
    // The reference says that it fails, and not with which code.
    if (merged.length > MOST_MERGED_AREAS) throw new ExcelError('GeneralException');
    return merged.length > 0 ? { AreaCount: merged.length, Areas: new Collection(merged) } : null;
  }
  #meets({ RowIndex, ColumnIndex, RowCount, ColumnCount }) {
    return (
      RowIndex < this.RowIndex + this.RowCount &&
      this.RowIndex < RowIndex + RowCount &&
      ColumnIndex < this.ColumnIndex + this.ColumnCount &&
      this.ColumnIndex < ColumnIndex + ColumnCount
    );
  }
  Select() {
    this.sheet.selected = [this.RowIndex + 1, this.ColumnIndex + 1];
  }
}

/** From the first start to the last end. */
function span(runs) {
  return runs.reduce(
    ([from, to], [start, length]) => [Math.min(from, start), Math.max(to, start + length)],
    [Infinity, 0],
  );
}

class Table {
  /** `top`, `left`, `height` and `width` are of the data rows, counted from 0. */
  constructor(
    readonly sheet,
    readonly shape,
  ) {
    Object.assign(this, { Id: shape.name, Name: shape.name, ShowHeaders: !shape.columnNames });
    this.ShowTotals = shape.totalsRow ?? false;
  }

  get Columns() {
    const { sheet, shape } = this;
    const names =
      shape.columnNames ?? new Range(sheet, shape.top - 1, shape.left, 1, shape.width).Values[0];
    const Add = (_index, _values, name) => {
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
  merges = [];
  cellsRead = 0;
  selected;
  Visibility = 'Visible';
  Tables = new Collection([]);

  constructor(name) {
    Object.assign(this, { Id: `id of ${name}`, Name: name });
  }

  cell(row, column) {
    return ((this.rows[row] ??= [])[column] ??= { value: '' });
  }
  addTable(shape) {
    this.Tables.items.push(new Table(this, shape));
  }
  GetRangeByIndexes(...bounds) {
    return new Range(this, ...bounds);
  }
  GetUsedRange(valuesOnly) {
    const all = new Range(this, 0, 0, 1_048_576, 16_384);
    return all.GetUsedRangeOrNullObject(valuesOnly) ?? new Range(this, 0, 0, 1, 1);
  }
  Activate() {}
}
