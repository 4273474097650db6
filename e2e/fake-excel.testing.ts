// Excel's side of Office.js, under the names that go over its wire. Cells behave as Microsoft's
// reference says, and as no real Excel has confirmed.
const DAY_MS = 86_400_000;

class ExcelError extends Error {}

class Collection {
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

class Range {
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
  Select() {
    this.sheet.selected = [this.RowIndex + 1, this.ColumnIndex + 1];
  }
}

class Table {
  /** `top`, `left`, `height` and `width` are of the data rows, counted from 0. */
  constructor(
    readonly sheet,
    readonly shape,
  ) {
    Object.assign(this, { Id: shape.name, Name: shape.name, ShowHeaders: !shape.columnNames });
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

  GetDataBodyRange() {
    const { top, left, height, width } = this.shape;
    return new Range(this.sheet, top, left, height, width);
  }
}

class Sheet {
  rows = [];
  /** As Excel numbers them. */
  hiddenRows = [];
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
  GetUsedRange() {
    const filled = this.rows.flatMap((row, down) =>
      row.flatMap(({ value }, across) => (value === '' ? [] : { down, across })),
    );
    const [downs, acrosses] = ['down', 'across'].map((way) =>
      filled.map((cell) => cell[way]).sort((a, b) => a - b),
    );
    const [top = 0, left = 0] = [downs[0], acrosses[0]];
    return new Range(
      this,
      top,
      left,
      (downs.at(-1) ?? 0) - top + 1,
      (acrosses.at(-1) ?? 0) - left + 1,
    );
  }
  Activate() {}
}

export class FakeExcel {
  Name = 'Open.xlsx';
  Worksheets = Object.assign(new Collection([]), { Add: (name) => this.#addSheet(name) });
  Functions = {
    Date: (year, month, day) => ({ Value: this.#serial(Date.UTC(year, month - 1, day)) }),
  };
  /** By key, as JSON text. */
  settings = {};
  /** A request or an answer of more characters than this is refused. */
  mostCharacters = 5_000_000;
  #date1904;

  /** Opens the cells of an exceljs workbook. Its tables are added with a sheet's `addTable`. */
  constructor(book) {
    this.#date1904 = book.properties.date1904;
    for (const source of book.worksheets) {
      const sheet = this.#addSheet(source.name);
      source.eachRow((row, down) =>
        row.eachCell(({ value: held, numFmt: format }, across) => {
          const value =
            held instanceof Date
              ? this.#serial(held.getTime())
              : (held.error ?? held.result ?? held);
          Object.assign(sheet.cell(down - 1, across - 1), {
            value,
            format,
            isError: Boolean(held.error),
          });
        }),
      );
    }
  }

  get Tables() {
    return new Collection(this.Worksheets.items.flatMap(({ Tables }) => Tables.items));
  }

  sheet(name) {
    return this.Worksheets.Item(name);
  }

  /** Answers one `context.sync()`. */
  sync(request) {
    const { Actions, ObjectPaths } = JSON.parse(request);
    const objects = new Map();
    const objectAt = (id) => {
      if (objects.has(id)) return objects.get(id);
      const { ObjectPathType: type, Name, ParentObjectPathId, ArgumentInfo } = ObjectPaths[id];
      // Office.js tells a service of its own when it has started.
      if (type === 2) return { NotifyActionHandlerReady() {} };
      const parent = type === 1 ? undefined : objectAt(ParentObjectPathId);
      const call = (method) => parent[method](...(ArgumentInfo.Arguments ?? []));
      const ways = {
        1: () => this,
        3: () => call(Name),
        4: () => parent[Name],
        5: () => call('Item'),
      };
      return objects.set(id, ways[type]()).get(id);
    };
    const perform = ({ ActionType: type, ObjectPathId, Name, ArgumentInfo, QueryInfo }) => {
      const object = objectAt(ObjectPathId);
      if (type === 2) return loaded(object, QueryInfo.Select);
      if (type === 3)
        return Name.startsWith('_')
          ? null
          : (object[Name](...(ArgumentInfo.Arguments ?? [])) ?? null);
      if (type === 4) object[Name] = ArgumentInfo.Arguments[0];
      // By this id a later sync finds the object again, without making it a second time.
      return { _Id: object.Id };
    };
    try {
      if (request.length > this.mostCharacters)
        throw new ExcelError('RequestPayloadSizeLimitExceeded');
      const answer = JSON.stringify({
        Results: Actions.map((action) => ({ ActionId: action.Id, Value: perform(action) })),
      });
      if (answer.length > this.mostCharacters)
        throw new ExcelError('ResponsePayloadSizeLimitExceeded');
      return answer;
    } catch (error) {
      if (!(error instanceof ExcelError)) throw error;
      return JSON.stringify({ Error: { Code: error.message, Message: error.message } });
    }
  }

  #addSheet(name) {
    const sheet = new Sheet(name);
    this.Worksheets.items.push(sheet);
    return sheet;
  }

  #serial(time) {
    return (time - (this.#date1904 ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, 30))) / DAY_MS;
  }
}

function loaded(object, names) {
  if (object instanceof Collection) {
    return { _Items: object.items.map((item) => ({ _Id: item.Id, ...loaded(item, names) })) };
  }
  const capitalised = names.map((name) =>
    name.replace(/^(items\/)?(.)/, (_all, _items, first) => first.toUpperCase()),
  );
  return Object.fromEntries(capitalised.map((name) => [name, object[name]]));
}
