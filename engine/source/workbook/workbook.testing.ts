// Builds workbooks from XML, so that a test can spell a file as any writer does.
import { crc32, deflateRawSync } from 'node:zlib';

export type Parts = Record<string, string | Uint8Array>;

export interface ZipOptions {
  stored?: boolean;
  zip64?: boolean;
  comment?: string;
  /** Unpacked sizes to state in place of the true ones, by part. */
  statedSizes?: Record<string, number>;
}

/** Little-endian fields, each given as its width in bytes and its value. */
function fields(...list: [number, number][]): Buffer {
  return Buffer.concat(
    list.map(([width, value]) => {
      const bytes = Buffer.alloc(8);
      bytes.writeBigUInt64LE(BigInt(value));
      return bytes.subarray(0, width);
    }),
  );
}

export function zip(parts: Parts, options: ZipOptions = {}): Buffer {
  const { stored, zip64, comment = '', statedSizes = {} } = options;
  const narrow = (value: number): [number, number] => [4, zip64 ? 0xffffffff : value];
  let body = Buffer.alloc(0);
  let directory = Buffer.alloc(0);
  for (const [path, content] of Object.entries(parts)) {
    const [name, bytes] = [Buffer.from(path), Buffer.from(content)];
    const packed = stored ? bytes : deflateRawSync(bytes, { level: 1 });
    const size = statedSizes[path] ?? bytes.length;
    const wide = fields([2, 1], [2, 24], [8, size], [8, packed.length], [8, body.length]);
    const extra = zip64 ? wide : Buffer.alloc(0);
    const shared = Buffer.concat([
      fields([2, 45], [2, 0], [2, stored ? 0 : 8], [4, 0], [4, crc32(bytes)]),
      fields(narrow(packed.length), narrow(size), [2, name.length], [2, extra.length]),
    ]);
    const place = fields([2, 0], [4, 0], [4, 0], narrow(body.length));
    const entry = [fields([4, 0x02014b50], [2, 45]), shared, place, name, extra];
    directory = Buffer.concat([directory, ...entry]);
    body = Buffer.concat([body, fields([4, 0x04034b50]), shared, name, extra, packed]);
  }
  const count = Object.keys(parts).length;
  const end64 = [
    fields([4, 0x06064b50], [8, 44], [4, 0], [8, 0], [8, count], [8, count]),
    fields([8, directory.length], [8, body.length]),
    fields([4, 0x07064b50], [4, 0], [8, body.length + directory.length], [4, 1]),
  ];
  return Buffer.concat([
    body,
    directory,
    ...(zip64 ? end64 : []),
    fields([4, 0x06054b50], [4, 0], [2, count], [2, count]),
    fields(narrow(directory.length), narrow(body.length), [2, comment.length]),
    Buffer.from(comment),
  ]);
}

type Plain = string | number | null;

export interface SheetFixture {
  name?: string;
  state?: 'hidden' | 'veryHidden';
  kind?: 'worksheet' | 'chartsheet';
  /** Values from A1, or the XML inside `sheetData`. */
  rows: Plain[][] | string;
  merges?: string[];
  tables?: { name: string; ref: string; attributes?: string; columns?: string[] }[];
}

export interface WorkbookFixture {
  sheets: SheetFixture[];
  /** The XML inside each `si`. */
  strings?: string[];
  /** Built-in ids or format codes, for styles 1 and up. */
  formats?: (number | string)[];
  date1904?: string;
}

export const SHEET_PART = 'xl/worksheets/sheet1.xml';
const OFFICE = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
const MAIN = `xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main" xmlns:r="${OFFICE}"`;

export function escapeXml(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('"', '&quot;');
}

export function rowsXml(rows: Plain[][]): string {
  const cellXml = (value: Plain, address: string) => {
    if (value === null) return '';
    if (typeof value === 'number') return `<c r="${address}"><v>${value}</v></c>`;
    return `<c r="${address}" t="inlineStr"><is><t>${escapeXml(value)}</t></is></c>`;
  };
  const rowXml = (cells: Plain[], row: number) =>
    cells.map((value, column) => cellXml(value, String.fromCharCode(65 + column) + row)).join('');
  return rows.map((cells, at) => `<row r="${at + 1}">${rowXml(cells, at + 1)}</row>`).join('');
}

function links(targets: string[][]): string {
  const list = targets.map(
    ([kind, target], at) =>
      `<Relationship Id="rId${at + 1}" Type="${OFFICE}/${kind}" Target="${target}"/>`,
  );
  return `<Relationships>${list.join('')}</Relationships>`;
}

function stylesXml(formats: (number | string)[]): string {
  const codes = formats.map((code, at) =>
    typeof code === 'string'
      ? `<numFmt numFmtId="${164 + at}" formatCode="${escapeXml(code)}"/>`
      : '',
  );
  const styles = formats.map(
    (id, at) => `<xf numFmtId="${typeof id === 'string' ? 164 + at : id}"/>`,
  );
  // The named style is a date, so that counting it among the cells' styles would show.
  return `<styleSheet ${MAIN}><numFmts>${codes.join('')}</numFmts><cellStyleXfs><xf numFmtId="14"/></cellStyleXfs><cellXfs><xf numFmtId="0"/>${styles.join('')}</cellXfs></styleSheet>`;
}

export function workbookParts(fixture: WorkbookFixture): Record<string, string> {
  const { sheets, strings = [], formats = [], date1904 = '0' } = fixture;
  const list = sheets.map(
    ({ name, state = 'visible' }, at) =>
      `<sheet name="${name ?? `Sheet${at + 1}`}" sheetId="${at + 1}" state="${state}" r:id="rId${at + 1}"/>`,
  );
  const parts: Record<string, string> = {
    '_rels/.rels': links([['officeDocument', 'xl/workbook.xml']]),
    'xl/workbook.xml': `<workbook ${MAIN}><workbookPr date1904="${date1904}"/><sheets>${list.join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': links([
      ...sheets.map(({ kind = 'worksheet' }, at) => [kind, `worksheets/sheet${at + 1}.xml`]),
      ['sharedStrings', 'sharedStrings.xml'],
      ['styles', 'styles.xml'],
    ]),
    'xl/sharedStrings.xml': `<sst ${MAIN}>${strings.map((xml) => `<si>${xml}</si>`).join('')}</sst>`,
    'xl/styles.xml': stylesXml(formats),
  };
  sheets.forEach(({ rows, merges = [], tables = [] }, at) => {
    const merged = merges.map((ref) => `<mergeCell ref="${ref}"/>`).join('');
    // The dimension is wrong on purpose, as it is in many files.
    parts[`xl/worksheets/sheet${at + 1}.xml`] =
      `<worksheet ${MAIN}><dimension ref="A1"/><sheetData>${typeof rows === 'string' ? rows : rowsXml(rows)}</sheetData>${merged && `<mergeCells>${merged}</mergeCells>`}</worksheet>`;
    parts[`xl/worksheets/_rels/sheet${at + 1}.xml.rels`] = links(
      tables.map(({ name }) => ['table', `../tables/${name}.xml`]),
    );
    for (const { name, ref, attributes = '', columns = [] } of tables) {
      const names = columns.map((column) => `<tableColumn name="${column}"/>`).join('');
      parts[`xl/tables/${name}.xml`] =
        `<table ${MAIN} name="Inner" displayName="${name}" ref="${ref}" ${attributes}><tableColumns>${names}</tableColumns></table>`;
    }
  });
  return parts;
}

export function workbook(...sheets: SheetFixture[]): Buffer {
  return zip(workbookParts({ sheets }));
}
