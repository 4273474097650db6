import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import exceljs from 'exceljs';
import { withSecret } from '../sidecar/excel/addin.ts';
import { openAddress } from './browser.testing.ts';
import { FakeExcel } from './fake-excel.testing.ts';

const HOSTED = 'https://appsforoffice.microsoft.com/lib/1/hosted/';
const MANIFEST = readFileSync(new URL('../manifest.xml', import.meta.url), 'utf8');
const OFFICE_JS = new URL('../node_modules/@microsoft/office-js/dist/', import.meta.url);

/** What Excel for Windows puts into a pane before Office.js loads. It runs in the page. */
const hostScript = ({ settings, apiVersion }, background) => `{
  const saved = ${JSON.stringify(settings)};
  const facts = {
    AppType: 1, SolutionRef: 'dvload', AppVersionMajor: 16, AppVersionMinor: 0, AppUILocale: 'en-US',
    AppDataLocale: 'en-US', DocUrl: '', AppCapabilities: 1, ActivationMode: 0, ControlIntegrationLevel: 0,
    SupportedMatrix: '{"excelapi":"${apiVersion}"}', OfficeThemeInfo: '{"bodyBackgroundColor":${background}}',
    Settings: {
      Read(keys, values) { keys.push(...Object.keys(saved)); values.push(...Object.values(saved)); },
      Write: (keys, values) => void saveSettings(Object.fromEntries(keys.map((key, at) => [key, values[at]]))),
    },
  };
  const context = Object.fromEntries(Object.entries(facts).map(([name, fact]) => ['Get' + name, () => fact]));
  window.external = {
    GetHostInfo: () => 'Excel$Win32$16.01$en-US$$$disableLogging',
    GetContext: () => context,
    RegisterEvent(id, _target, handler, callback) {
      // The event DocumentSelectionChanged.
      if (id === 2) window.selectionChanged = () => handler(id, { toArray: () => [] });
      callback({ toArray: () => [0] });
    },
    Execute: async (id, parameters, callback) => {
      const answer = await syncWithExcel(parameters[0][4]);
      callback({ toArray: () => [0, [200, [], answer]] });
    },
  };
}`;

/** The address in the user's manifest, with a query and a fragment of Office's own. */
function paneAddress(origin, secret) {
  const [address] = /(?<=:44321)\/excel\.html[^"]*/.exec(withSecret(MANIFEST, secret));
  return `${origin}${address}&_host_Info=Excel$Win32$16.01$en-US$$$$0#&_serializer_version=1`;
}

/** Opens the built pane on Microsoft's own Office.js, which is served from its npm package. */
export async function openPane(context, origin, w, excel, { background = 0xffffff } = {}) {
  await context.route(`${HOSTED}**`, (route) =>
    route.fulfill({
      path: fileURLToPath(new URL(route.request().url().slice(HOSTED.length), OFFICE_JS)),
    }),
  );
  const page = await context.newPage();
  // A listener that throws fails the test.
  page.on('request', (request) => assert.ok(!request.headers().referer?.includes(w.secret)));
  await page.exposeFunction('syncWithExcel', (request) => excel.sync(request));
  await page.exposeFunction('saveSettings', (settings) => (excel.settings = settings));
  // The pane may have been closed.
  excel.onSelectionChanged = () => page.evaluate('window.selectionChanged?.()').catch(() => {});
  await page.addInitScript(hostScript(excel, background));
  return openAddress({ newPage: () => page }, paneAddress(origin, w.secret), w);
}

/** The example workbook, open in Excel. */
export async function exampleInExcel() {
  const book = await new exceljs.Workbook().xlsx.readFile(
    fileURLToPath(new URL('../examples/customers.xlsx', import.meta.url)),
  );
  const excel = new FakeExcel(book);
  for (const { name, rowCount, columnCount } of book.worksheets) {
    excel.sheet(name).addTable({ name, top: 1, left: 0, height: rowCount - 1, width: columnCount });
  }
  return excel;
}
