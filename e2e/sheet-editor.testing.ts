import exceljs from 'exceljs';
import { browserProfile, startUi } from './browser.testing.ts';
import { openPane } from './excel.testing.ts';
import { FakeExcel } from './fake-excel.testing.ts';

export function emptyWorkbook(date1904 = false) {
  const book = new exceljs.Workbook();
  book.properties.date1904 = date1904;
  book.addWorksheet('Sheet1');
  return new FakeExcel(book);
}

/** Gives a function that opens the pane beside a workbook, with what a person does there. */
export async function paneOpener(t, w, profile = {}) {
  const [{ origin }, context] = await Promise.all([
    startUi(t, w),
    browserProfile(t, { viewport: { width: 320, height: 800 }, ...profile }),
  ]);
  return async (excel, options = {}) => {
    const s = await openPane(context, origin, w, excel, options);
    const isIdle = () => s.button('Refresh').click({ trial: true });
    return Object.assign(s, {
      async get(table, sheet = table) {
        await s.pick('Table to export', table, new RegExp(`^${table} `));
        await s.press('Get into a sheet');
        await s.sees(`"${sheet}" has`);
        return userOf(excel.sheet(sheet));
      },
      /** Waits for the search to show what the selected cell has. */
      async holds(label, text) {
        const box = s.page.getByRole('combobox', { name: label });
        await s.page.waitForFunction(
          ([it, wanted]) => it.value === wanted,
          [await box.elementHandle(), text],
        );
      },
      /** Gives what the pane says of it. */
      async refresh() {
        await s.press('Refresh');
        await isIdle();
        return s.page.getByText('Refreshed.').innerText();
      },
      async publish() {
        await s.press('Publish');
        await s.sees('Review the changes');
        return s.counts();
      },
      async run() {
        await s.page
          .getByRole('button', { name: /^(Create|Update) \d/ })
          .last()
          .click();
        await s.sees('The results are beside the rows');
        await isIdle();
      },
    });
  };
}

/** What a person does in a sheet that starts at A1. Rows go by a value in them. */
export function userOf(sheet) {
  const values = () => sheet.GetUsedRange(true).Values;
  const columnOf = (header) => values()[0].indexOf(header);
  const rowOf = (value) => values().findIndex((row) => row.includes(value));
  const [table] = sheet.Tables.items;
  const self = {
    sheet,
    cell: (row, header) => sheet.cell(rowOf(row), columnOf(header)),
    lookOf: (row, header) => sheet.lookOf(row, columnOf(header)),
    under: (...headers) =>
      values()
        .slice(1)
        .map((row) => headers.map((header) => row[columnOf(header)])),
    type(row, cells, top = rowOf(row)) {
      for (const [header, value] of Object.entries(cells))
        sheet.cell(top, columnOf(header)).value = value;
    },
    /** Below the table, which Excel stretches over it unless told not to. */
    add(cells, { copyOf = undefined, stretches = true } = {}) {
      const top = values().length;
      if (copyOf) sheet.rows[top] = structuredClone(sheet.rows[rowOf(copyOf)]);
      self.type(undefined, cells, top);
      if (stretches) table.shape.height = top;
    },
    addColumn: (header) => table.Columns.Add(null, null, header),
    /** The rows of the table, that is. */
    reverse() {
      const { height } = table.shape;
      sheet.rows.splice(1, height, ...sheet.rows.slice(1, height + 1).reverse());
    },
    /** With no place to go, it is deleted. */
    moveColumn(header, to = undefined) {
      const [from, { width }] = [columnOf(header), table.shape];
      for (const row of [...sheet.rows, sheet.columnFormats]) {
        row.length = Math.max(row.length, width);
        const moved = row.splice(from, 1).filter(() => true);
        if (to !== undefined)
          row.splice(to, 0, moved[0] ?? (row === sheet.columnFormats ? undefined : { value: '' }));
      }
      if (to === undefined) table.shape.width--;
    },
    select: (row, header) => sheet.GetRangeByIndexes(rowOf(row), columnOf(header), 1, 1).Select(),
  };
  return self;
}
