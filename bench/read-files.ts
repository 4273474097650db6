// The files that bench/read.ts reads, written as streams so that a million rows fit in memory.
import { createWriteStream } from 'node:fs';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import JSZip from 'jszip';
import { columnName } from '../engine/source/workbook/cell-address.ts';

export interface BenchFile {
  readonly form: 'table' | 'sheet' | 'csv';
  readonly rows: number;
  /** Rows after this many repeat the texts of earlier ones. */
  readonly distinctRows: number;
}

export const COLUMNS = 20;
/** Columns of each kind, from the left. The rest hold numbers. */
const KINDS = { ownText: 2, label: 6, date: 3, boolean: 1 };
const LABELS = 500;

export const MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"';
const OFFICE = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
const PACKAGE = 'http://schemas.openxmlformats.org/package/2006';
const HEADERS = Array.from({ length: COLUMNS }, (_, index) => `Column ${index + 1}`);
const LETTERS = HEADERS.map((_, index) => columnName(index + 1));

/** Scattered, so that the file packs no better than real data, and the same on every run. */
export function noise(row: number, column: number): number {
  const mixed = Math.imul(row * COLUMNS + column, 0x9e3779b1);
  return Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) >>> 8;
}

function sharedString(index: number): string {
  if (index < COLUMNS) return `Column ${index + 1}`;
  return index < COLUMNS + LABELS ? `Label ${index}` : `Customer ${noise(index, 0)} no. ${index}`;
}

/** A cell's attributes and its stored value. */
function cell({ distinctRows }: BenchFile, row: number, column: number): [string, number] {
  if (row === 0) return [' t="s"', column];
  const random = noise(row, column);
  let end = KINDS.ownText;
  if (column < end) {
    return [' t="s"', COLUMNS + LABELS + ((row - 1) % distinctRows) * KINDS.ownText + column];
  }
  if (column < (end += KINDS.label)) return [' t="s"', COLUMNS + (random % LABELS)];
  if (column < (end += KINDS.date)) return [' s="1"', 40_000 + (random % 6000)];
  if (column < end + KINDS.boolean) return [' t="b"', random % 2];
  return ['', column % 2 === 0 ? random % 10_000 : random / 100];
}

export function lines(
  start: string,
  count: number,
  line: (at: number) => string,
  end = '',
): Readable {
  function* pieces(): Generator<Buffer> {
    let piece = start;
    for (let at = 0; at < count; at++) {
      piece += line(at);
      if (piece.length < 65_536) continue;
      yield Buffer.from(piece);
      piece = '';
    }
    yield Buffer.from(piece + end);
  }
  return Readable.from(pieces(), { objectMode: false });
}

function relationships(targets: Readonly<Record<string, string>>): string {
  const links = Object.entries(targets).map(
    ([kind, target], at) =>
      `<Relationship Id="rId${at + 1}" Type="${OFFICE}/${kind}" Target="${target}"/>`,
  );
  return `<Relationships xmlns="${PACKAGE}/relationships">${links.join('')}</Relationships>`;
}

/** A workbook of one sheet, `xl/worksheets/sheet1.xml`, from that and any other parts. */
export function packed(parts: Readonly<Record<string, string | Readable>>): NodeJS.ReadableStream {
  const common = {
    '[Content_Types].xml': `<Types xmlns="${PACKAGE}/content-types"/>`,
    '_rels/.rels': relationships({ officeDocument: 'xl/workbook.xml' }),
    'xl/workbook.xml': `<workbook ${MAIN} xmlns:r="${OFFICE}"><sheets><sheet name="Data" sheetId="1" r:id="rId1"/></sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': relationships({
      worksheet: 'worksheets/sheet1.xml',
      sharedStrings: 'sharedStrings.xml',
      styles: 'styles.xml',
    }),
    'xl/styles.xml': `<styleSheet ${MAIN}><cellXfs count="2"><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>`,
  };
  const zip = new JSZip();
  for (const [name, content] of Object.entries({ ...common, ...parts })) zip.file(name, content);
  return zip.generateNodeStream({
    streamFiles: true,
    compression: 'DEFLATE',
    compressionOptions: { level: 1 },
  });
}

function workbook(file: BenchFile): NodeJS.ReadableStream {
  const rowXml = (row: number): string => {
    const cells = LETTERS.map((letter, column) => {
      const [attributes, value] = cell(file, row, column);
      return `<c r="${letter}${row + 1}"${attributes}><v>${value}</v></c>`;
    });
    return `<row r="${row + 1}" spans="1:${COLUMNS}">${cells.join('')}</row>`;
  };
  const tableParts =
    file.form === 'table' ? '<tableParts count="1"><tablePart r:id="rId1"/></tableParts>' : '';
  const parts: Record<string, string | Readable> = {
    'xl/sharedStrings.xml': lines(
      `<sst ${MAIN}>`,
      COLUMNS + LABELS + file.distinctRows * KINDS.ownText,
      (at) => `<si><t>${sharedString(at)}</t></si>`,
      '</sst>',
    ),
    'xl/worksheets/sheet1.xml': lines(
      `<worksheet ${MAIN} xmlns:r="${OFFICE}"><sheetData>`,
      file.rows + 1,
      rowXml,
      `</sheetData>${tableParts}</worksheet>`,
    ),
  };
  if (file.form === 'table') {
    const columns = HEADERS.map((name, at) => `<tableColumn id="${at + 1}" name="${name}"/>`);
    parts['xl/worksheets/_rels/sheet1.xml.rels'] = relationships({ table: '../tables/table1.xml' });
    parts['xl/tables/table1.xml'] =
      `<table ${MAIN} id="1" name="Data" displayName="Data" ref="A1:${columnName(COLUMNS)}${file.rows + 1}"><tableColumns count="${COLUMNS}">${columns.join('')}</tableColumns></table>`;
  }
  return packed(parts);
}

function csv(file: BenchFile): Readable {
  const field = (row: number, column: number): string | number => {
    const [attributes, value] = cell(file, row, column);
    if (attributes !== ' t="s"') return value;
    return column === 0 ? `"${sharedString(value)}"` : sharedString(value);
  };
  const line = (row: number): string => HEADERS.map((_, column) => field(row, column)).join(',');
  return lines('', file.rows + 1, (row) => `${line(row)}\r\n`);
}

export function writeBenchFile(path: string, file: BenchFile): Promise<void> {
  return pipeline(file.form === 'csv' ? csv(file) : workbook(file), createWriteStream(path));
}
