import { columnName, type Area } from '../../engine/source/workbook/cell-address.ts';
import { escapeAttribute } from '../../engine/source/workbook/office-strings.ts';
import { rowOfTexts, SheetXml, xmlText } from './rows-xml.ts';

/** One sheet, or one table on it. */
export interface Copy {
  readonly sheet: string;
  readonly date1904: boolean;
  readonly xml: SheetXml;
  readonly merges: readonly Area[];
  /** By sheet, the first column of the hidden sheets in which exports describe themselves. */
  readonly notes: ReadonlyMap<string, readonly string[]>;
  readonly table?: {
    readonly name: string;
    /** With its header row and its totals row, if it has them. */
    readonly area: Area;
    readonly hasHeaderRow: boolean;
    readonly hasTotalsRow: boolean;
    readonly columnNames: readonly string[];
  };
}

const MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"';
const RELATIONS = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
/** Lower ids are those of the built-in formats. */
const FIRST_FORMAT_ID = 164;

/** By id, which is the relationship's type with any number after it. */
function relationships(targets: Readonly<Record<string, string>>): string {
  const each = Object.entries(targets).map(
    ([id, target]) =>
      `<Relationship Id="${id}" Type="${RELATIONS}/${id.replace(/\d+$/, '')}" Target="${target}"/>`,
  );
  return `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">${each.join('')}</Relationships>`;
}

function referenceTo({ top, left, bottom, right }: Area): string {
  return `${columnName(left)}${top}:${columnName(right)}${bottom}`;
}

/** Office.js gives the code of a built-in format too, in its form for the United States. */
function stylesXml(formats: readonly string[]): string {
  const codes = formats.map(
    (code, at) => `<numFmt numFmtId="${FIRST_FORMAT_ID + at}" formatCode="${xmlText(code)}"/>`,
  );
  const styles = formats.map((_, at) => `<xf numFmtId="${FIRST_FORMAT_ID + at}"/>`);
  return `<styleSheet ${MAIN}><numFmts>${codes.join('')}</numFmts><cellXfs>${styles.join('')}</cellXfs></styleSheet>`;
}

function mergesXml(merges: readonly Area[]): string {
  const each = merges.map((area) => `<mergeCell ref="${referenceTo(area)}"/>`);
  return each.length > 0 ? `<mergeCells>${each.join('')}</mergeCells>` : '';
}

function tableXml(table: NonNullable<Copy['table']>): string {
  const { name, area, hasHeaderRow, hasTotalsRow, columnNames } = table;
  const columns = columnNames.map(
    (column, at) => `<tableColumn id="${at + 1}" name="${xmlText(escapeAttribute(column))}"/>`,
  );
  return `<table ${MAIN} name="${xmlText(name)}" displayName="${xmlText(name)}" ref="${referenceTo(area)}" headerRowCount="${Number(hasHeaderRow)}" totalsRowCount="${Number(hasTotalsRow)}"><tableColumns>${columns.join('')}</tableColumns></table>`;
}

/** As much of a workbook as dvload's reader needs. It is never shown to Excel. */
export async function packageCopy(copy: Copy): Promise<Blob> {
  const { sheet, date1904, xml, merges, table } = copy;
  const { default: JSZip } = await import('jszip');
  const tableParts = table ? '<tableParts><tablePart r:id="table"/></tableParts>' : '';
  const notes = [...copy.notes].map(([name, texts], at) => ({ name, texts, id: at + 2 }));
  const noteSheets = notes.map(
    ({ name, id }) =>
      `<sheet name="${name}" sheetId="${id}" state="veryHidden" r:id="worksheet${id}"/>`,
  );
  const zip = new JSZip()
    .file(
      '[Content_Types].xml',
      '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"/>',
    )
    .file('_rels/.rels', relationships({ officeDocument: 'xl/workbook.xml' }))
    .file(
      'xl/_rels/workbook.xml.rels',
      relationships({
        worksheet: 'sheet.xml',
        styles: 'styles.xml',
        ...Object.fromEntries(notes.map(({ id }) => [`worksheet${id}`, `note${id}.xml`])),
      }),
    )
    .file(
      'xl/workbook.xml',
      `<workbook ${MAIN} xmlns:r="${RELATIONS}"><workbookPr date1904="${Number(date1904)}"/><sheets><sheet name="${xmlText(escapeAttribute(sheet))}" sheetId="1" r:id="worksheet"/>${noteSheets.join('')}</sheets></workbook>`,
    )
    .file('xl/styles.xml', stylesXml(xml.formats))
    .file(
      'xl/sheet.xml',
      new Blob([
        `<worksheet ${MAIN} xmlns:r="${RELATIONS}"><sheetData>`,
        ...xml.rows,
        `</sheetData>${mergesXml(merges)}${tableParts}</worksheet>`,
      ]),
    );
  for (const { texts, id } of notes) {
    const note = new SheetXml();
    texts.forEach((text, top) => note.add(rowOfTexts(top, 0, [text])));
    zip.file(
      `xl/note${id}.xml`,
      new Blob([`<worksheet ${MAIN}><sheetData>`, ...note.rows, '</sheetData></worksheet>']),
    );
  }
  if (table) {
    zip
      .file('xl/_rels/sheet.xml.rels', relationships({ table: 'table.xml' }))
      .file('xl/table.xml', tableXml(table));
  }
  return zip.generateAsync({ type: 'blob' });
}
