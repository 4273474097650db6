import { buffer } from 'node:stream/consumers';
import exceljs from 'exceljs';
import { memoryJournals } from '../../../hosts/pptb/bridge-rig.testing.ts';
import { Sandbox } from '../../../sidecar/sandbox/sandbox.ts';
import { reaching } from '../../engine.testing.ts';
import { openTableExport } from '../../jobs/export-table.ts';
import { runLoad } from '../../jobs/load.ts';
import { runUndo } from '../../jobs/undo.ts';
import { failedRowsWorkbook } from '../../report/failed-rows-workbook.ts';
import { openSourceFile } from '../../source/source-file.ts';

export const ID = 'dvload id';
export const CITY = 'Address 1: City';

/**
 * Exports, edits with exceljs, and loads back, on a sandbox in this process.
 *
 * `resave` stands for another program that opens and saves each workbook before it is loaded.
 */
export function roundTrip({ resave = async (bytes) => bytes, ...sandboxOptions } = {}) {
  const sandbox = new Sandbox({ recordRequests: true, ...sandboxOptions });
  const { environment, api } = reaching(sandbox);

  const rig = {
    sandbox,
    environment,
    journals: memoryJournals(),

    api,

    /** The named values of each record, in the order of the first. */
    held: (set, ...names) =>
      sandbox
        .records(set)
        .map((record) => names.map((name) => record[name] ?? null))
        .sort((a, b) => (String(a) < String(b) ? -1 : 1)),

    async exportBytes(entitySet, columns, { form = 'xlsx', ...more } = {}) {
      const request = { entitySet, columns, timeZone: 'Europe/Berlin', ...more };
      const opened = await openTableExport({ environment, request, form });
      return { bytes: await buffer(opened.bytes()), mapping: opened.sheet.mapping };
    },

    async export(...given) {
      const { bytes, mapping } = await rig.exportBytes(...given);
      return editable(bytes, mapping);
    },

    async run(file, job = {}) {
      const { mapping, name = 'export.xlsx' } = file;
      const bytes = file.bytes ?? (await file.save());
      const saved = name.endsWith('.xlsx') ? await resave(bytes) : bytes;
      const source = await openSourceFile(name, new Blob([saved]));
      return runLoad({ mapping, file: source, environment, journals: rig.journals, ...job });
    },
    load: async (...given) => (await rig.run(...given)).result,
    async failedRows(state, mapping) {
      const file = await editable(await buffer(failedRowsWorkbook(state)), mapping);
      return Object.assign(file, { name: 'failed.xlsx' });
    },
    undo: () => runUndo({ environment, journals: rig.journals }),
  };
  return rig;
}

/** A workbook's first sheet as `headers` and `rows`, which `save` writes back over it. */
export async function editable(bytes, mapping) {
  const book = await new exceljs.Workbook().xlsx.load(bytes, { ignoreNodes: ['dataValidations'] });
  const [sheet] = book.worksheets;
  const [headers, ...cells] = sheet
    .getSheetValues()
    .filter(Boolean)
    .map((values) => Array.from(values).slice(1));
  const self = {
    book,
    mapping,
    headers,
    hidden: headers.slice(-2),
    rows: cells
      .filter((row) => row.length > 0)
      .map((row) => Object.fromEntries(headers.map((header, at) => [header, row[at] ?? null]))),
    row: (name) => self.rows.find((row) => Object.values(row).includes(name)),
    /** A copy of the file as it is now, to be edited apart from it. */
    copy: async (name) => Object.assign(await editable(await self.save(), mapping), { name }),
    async save() {
      sheet.eachRow((row) => row.eachCell((cell) => (cell.value = null)));
      // A cell with no format of its own would show in its column's, which has not moved with it.
      for (const column of sheet.columns) column.style = {};
      const lines = [self.headers, ...self.rows.map((row) => self.headers.map((it) => row[it]))];
      lines.forEach((line, top) =>
        line.forEach((value, left) => {
          const cell = sheet.getCell(top + 1, left + 1);
          cell.value = value ?? null;
          cell.style = { numFmt: value instanceof Date ? 'yyyy-mm-dd hh:mm:ss' : 'General' };
        }),
      );
      return Buffer.from(await book.xlsx.writeBuffer());
    },
  };
  return self;
}

export const ACCOUNT_COLUMNS = ['name', 'telephone1', 'address1_city'];

/** Some accounts in Oslo, their export, and a way for a colleague to change one by its name. */
export async function accounts(names = ['Contoso', 'Fabrikam', 'Litware']) {
  const rig = roundTrip();
  rig.sandbox.seed(
    'accounts',
    names.map((name, at) => ({ name, telephone1: `10${at}`, address1_city: 'Oslo' })),
  );
  const change = (name, values) => {
    const { accountid } = rig.sandbox.records('accounts').find((it) => it.name === name);
    return rig.api('PATCH', `accounts(${accountid})`, values);
  };
  const held = () => rig.held('accounts', ...ACCOUNT_COLUMNS);
  return { rig, change, held, file: await rig.export('accounts', ACCOUNT_COLUMNS) };
}
