import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import exceljs from 'exceljs';
import { loadWorkspace } from './in-process.testing.ts';

const example = (name) => fileURLToPath(new URL(`../examples/${name}`, import.meta.url));
const TABLES = ['accounts', 'contacts'];

const book = await new exceljs.Workbook().xlsx.readFile(example('customers.xlsx'));
const rowsOf = (table) => {
  const sheet = book.worksheets[TABLES.indexOf(table)];
  const cells = (row) => Array.from({ length: sheet.columnCount }, (_, at) => row[at + 1] ?? null);
  return sheet.getSheetValues().slice(1).map(cells);
};

/** The cells as Excel shows them under one country's settings. */
function shownIn(locale, { currency = undefined, month = '2-digit' } = {}) {
  const date = new Intl.DateTimeFormat(locale, {
    day: '2-digit',
    month,
    year: 'numeric',
    timeZone: 'UTC',
  });
  const money = new Intl.NumberFormat(locale, {
    minimumFractionDigits: 2,
    ...(currency && { style: 'currency', currency }),
  });
  return (cell, header) => {
    if (cell instanceof Date) return date.format(cell);
    return header === 'Credit Limit' && typeof cell === 'number'
      ? money.format(cell)
      : `${cell ?? ''}`;
  };
}

function delimited(rows, show, delimiter, lineEnd = '\r\n') {
  const field = (text) => (text.includes(delimiter) ? `"${text}"` : text);
  const line = (row) => row.map((cell, at) => field(show(cell, rows[0][at]))).join(delimiter);
  return rows.map(line).join(lineEnd) + lineEnd;
}

async function sheetWithTitle(rows) {
  const saved = new exceljs.Workbook();
  saved.properties.date1904 = true;
  const [headers, ...data] = rows;
  const shouted = headers.map((header) => ` ${header.toUpperCase()} `);
  const indented = [['Customer list'], [], shouted, ...data].map((row) => [null, ...row]);
  saved.addWorksheet('Export').addRows(indented);
  return Buffer.from(await saved.xlsx.writeBuffer());
}

const WAYS = [
  [
    'CSV UTF-8, American',
    'csv',
    (rows) => `\ufeff${delimited(rows, shownIn('en-US', { currency: 'USD' }), ',')}`,
  ],
  [
    'CSV for an old Mac, British',
    'csv',
    (rows) => delimited(rows, shownIn('en-GB', { month: 'long' }), ',', '\r').trimEnd(),
  ],
  [
    'CSV in the Windows code page, German',
    'csv',
    (rows) => Buffer.from(delimited(rows, shownIn('de-DE'), ';'), 'latin1'),
    { encoding: 'windows-1252' },
  ],
  [
    'Unicode Text, French',
    'txt',
    (rows) =>
      Buffer.from(
        `\ufeff${delimited(rows, shownIn('fr-FR', { currency: 'USD', month: 'long' }), '\t')}`,
        'utf16le',
      ),
    { locale: 'fr-FR' },
  ],
  [
    'CSV with a sep= line, Swiss',
    'csv',
    (rows) => `sep=|\n${delimited(rows, shownIn('de-CH'), '|', '\n')}\n\n`,
  ],
  ['a 1904 workbook with a title and no table', 'xlsx', sheetWithTitle, { sourceTable: null }],
];

/** Loads both of the example's tables, and gives what the sandbox then holds. */
async function loadExample(t, fileOf, settings = {}) {
  const w = await loadWorkspace(t);
  const failed = [];
  const targets = {};
  for (const table of TABLES) {
    const mapping = JSON.parse(await readFile(example(`${table}.dvmap.json`), 'utf8'));
    await w.mapping({ ...mapping, ...settings, environmentUrl: w.url });
    const { json } = await w.run(await fileOf(w, table));
    assert.equal(json.error, undefined);
    failed.push(json.errors.map(({ rowIndex, column }) => [rowIndex, column]));
    targets[table] = mapping.columns.map(({ target }) => target);
  }
  const accounts = new Map(w.held('accounts', 'accountid', 'name'));
  const companies = w.held('contacts', 'emailaddress1', '_parentcustomerid_value');
  return {
    failed,
    records: TABLES.map((table) => w.held(table, ...targets[table])),
    companies: companies.map(([, id]) => accounts.get(id)),
  };
}

test('the example, saved again in other ways, loads the same records', async (t) => {
  const original = await loadExample(t, () => example('customers.xlsx'));
  assert.deepEqual(
    original.records.map(({ length }) => length),
    [20, 60],
  );
  for (const [name, extension, save, settings] of WAYS) {
    await t.test(name, async (subtest) => {
      const fileOf = async (w, table) => {
        await w.write(`${table}.${extension}`, await save(rowsOf(table)));
        return `${table}.${extension}`;
      };
      assert.deepEqual(await loadExample(subtest, fileOf, settings), original);
    });
  }
});

test('inspect says what it concluded, and names the encoding that a file needs', async (t) => {
  const w = await loadWorkspace(t);
  const text = 'Export\n\nName;Betrag;Datum;Lieferung\nMüller;1.234,5;13.04.2026;03.04.2026\n';
  await w.write('export.csv', Buffer.from(text, 'latin1'));

  const refused = await w.dvload('inspect', 'export.csv');
  assert.equal(refused.code, 2);
  assert.match(refused.stderr, /encoding.*windows-1252/);

  const { stdout } = await w.dvload('inspect', 'export.csv', '--encoding', 'windows-1252');
  assert.match(stdout, /^Delimiter +";"$/m);
  assert.match(stdout, /^Header row +3$/m);
  assert.match(stdout, /^Betrag +numbers with a decimal comma$/m);
  assert.match(stdout, /^Datum +dates, day first$/m);
  assert.match(stdout, /^Lieferung +dates.* ambiguous/m);
  assert.match(stdout, /^Müller /m);
});
