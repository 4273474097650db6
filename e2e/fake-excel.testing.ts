// Excel's side of Office.js, under the names that go over its wire. Cells behave as Microsoft's
// reference says, and as no real Excel has confirmed.
import exceljs from 'exceljs';
import { Collection, ExcelError, Range } from './fake-range.testing.ts';
import { Sheet } from './fake-sheet.testing.ts';

const DAY_MS = 86_400_000;

export class FakeExcel {
  Name = 'Open.xlsx';
  Worksheets = Object.assign(new Collection([]), { Add: (name) => this.#addSheet(name) });
  Names = new Collection([]);
  Functions = {
    Date: (year, month, day) => ({ Value: this.#serial(Date.UTC(year, month - 1, day)) }),
  };
  /** By key, as JSON text. */
  settings = {};
  /** The latest requirement set of ExcelApi that it has. */
  apiVersion = '1.13';
  /** A request or an answer of more characters than this is refused. */
  mostCharacters = 5_000_000;
  /** The sheet in view. */
  active;
  onSelectionChanged;
  /** Called with each request's actions before it is run. What it throws is Excel's answer. */
  beforeSync;
  #date1904;

  /** Opens the cells of an exceljs workbook. Its tables are added with a sheet's `addTable`. */
  constructor(book) {
    this.#date1904 = book.properties.date1904;
    for (const source of book.worksheets) {
      const sheet = this.#addSheet(source.name);
      sheet.Visibility = source.state.replace(/^./, (first) => first.toUpperCase());
      sheet.columnFormats = source.columns?.map(({ numFmt }) => numFmt) ?? [];
      source.eachRow((row, down) =>
        row.eachCell(({ value: held, numFmt: format, address, master }, across) => {
          if (master.address !== address) return;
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
      sheet.merges = source.model.merges.map((reference) => {
        const [first, last] = reference.split(':').map((address) => source.getCell(address));
        const size = [last.row - first.row + 1, last.col - first.col + 1];
        return new Range(sheet, first.row - 1, first.col - 1, ...size);
      });
    }
  }

  /** Opens a saved workbook, with its tables. */
  static async open(bytes) {
    const book = await new exceljs.Workbook().xlsx.load(bytes, {
      ignoreNodes: ['dataValidations'],
    });
    const excel = new FakeExcel(book);
    for (const source of book.worksheets) {
      for (const { table } of source.getTables()) {
        const [first, last] = table.tableRef.split(':').map((address) => source.getCell(address));
        const size = { height: last.row - first.row, width: last.col - first.col + 1 };
        excel
          .sheet(source.name)
          .addTable({ name: table.name, top: first.row, left: first.col - 1, ...size });
      }
    }
    return excel;
  }

  /** The file that saving gives: the cells with their number formats, and the tables. */
  save() {
    const book = new exceljs.Workbook();
    book.properties.date1904 = this.#date1904;
    for (const sheet of this.Worksheets.items) {
      const state = sheet.Visibility.replace(/^./, (first) => first.toLowerCase());
      const saved = book.addWorksheet(sheet.Name, { state });
      for (const table of sheet.Tables.items) {
        const { RowIndex, ColumnIndex } = table.GetRange();
        saved.addTable({
          name: table.Name,
          ref: saved.getCell(RowIndex + 1, ColumnIndex + 1).address,
          columns: table.Columns.items.map(({ Name }) => ({ name: Name })),
          rows: table.GetDataBodyRange().Values.map((row) => row.map(() => null)),
        });
      }
      sheet.rows.forEach((row, down) =>
        row.forEach(({ value, format }, across) => {
          const numFmt = format ?? sheet.columnFormats[across];
          if (value !== '') Object.assign(saved.getCell(down + 1, across + 1), { value, numFmt });
        }),
      );
    }
    return book.xlsx.writeBuffer();
  }

  GetActiveCell() {
    const sheet = this.active ?? this.Worksheets.items[0];
    const [row, column] = sheet.selected ?? [1, 1];
    return new Range(sheet, row - 1, column - 1, 1, 1);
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
    // An object among the arguments goes by the id of its path.
    const argumentsOf = ({ Arguments = [], ReferencedObjectPathIds: ids }) =>
      Arguments.map((given, at) => (ids?.[at] ? objectAt(ids[at]) : given));
    const objectAt = (id) => {
      if (objects.has(id)) return objects.get(id);
      const { ObjectPathType: type, Name, ParentObjectPathId, ArgumentInfo } = ObjectPaths[id];
      // Office.js tells a service of its own when it has started.
      if (type === 2) return { NotifyActionHandlerReady() {} };
      const parent = type === 1 ? undefined : objectAt(ParentObjectPathId);
      const call = (method) => parent[method](...argumentsOf(ArgumentInfo));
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
      if (object === null) return null;
      if (type === 2) return loaded(object, QueryInfo.Select);
      if (type === 3)
        return Name.startsWith('_') ? null : (object[Name](...argumentsOf(ArgumentInfo)) ?? null);
      if (type === 4) object[Name] = ArgumentInfo.Arguments[0];
      // By this id a later sync finds the object again, without making it a second time.
      return { _Id: object.Id };
    };
    try {
      if (request.length > this.mostCharacters)
        throw new ExcelError('RequestPayloadSizeLimitExceeded');
      this.beforeSync?.(Actions);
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
    if (!/^(?!')[^\\/?*[\]:]{1,31}(?<!')$/.test(name) || /^history$/i.test(name))
      throw new ExcelError('InvalidArgument');
    this.Worksheets.refuseTaken(name);
    const sheet = new Sheet(this, name);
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
