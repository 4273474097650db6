import { columnName, type Area } from '../../engine/source/workbook/cell-address.ts';
import { EXPORT_SHEET } from '../../engine/source/workbook/dynamics-export.ts';
import { escapeAttribute } from '../../engine/source/workbook/office-strings.ts';
import { rowsXml as blockXml, xmlText } from './rows-xml.ts';

/** One sheet, or one table on it. */
export interface Copy {
  readonly sheet: string;
  readonly date1904: boolean;
  readonly rowsXml: readonly Blob[];
  /** What the workbook says of itself, if it is a Dynamics 365 export. */
  readonly exportNote?: string;
  readonly table?: {
    readonly name: string;
    /** With its header row if it has one, and without its totals row. */
    readonly area: Area;
    readonly hasHeaderRow: boolean;
    readonly columnNames: readonly string[];
  };
}

const MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"';
const RELATIONS = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
const DATE_FORMAT = 22;
const TIME_FORMAT = 21;

/** By id, which is the relationship's type with any number after it. */
function relationships(targets: Readonly<Record<string, string>>): string {
  const each = Object.entries(targets).map(
    ([id, target]) =>
      `<Relationship Id="${id}" Type="${RELATIONS}/${id.replace(/\d+$/, '')}" Target="${target}"/>`,
  );
  return `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">${each.join('')}</Relationships>`;
}

function tableXml({ name, area, hasHeaderRow, columnNames }: NonNullable<Copy['table']>): string {
  const reference = `${columnName(area.left)}${area.top}:${columnName(area.right)}${area.bottom}`;
  const columns = columnNames.map(
    (column, at) => `<tableColumn id="${at + 1}" name="${xmlText(escapeAttribute(column))}"/>`,
  );
  return `<table ${MAIN} name="${xmlText(name)}" displayName="${xmlText(name)}" ref="${reference}" headerRowCount="${Number(hasHeaderRow)}"><tableColumns>${columns.join('')}</tableColumns></table>`;
}

/** As much of a workbook as dvload's reader needs. It is never shown to Excel. */
export async function packageCopy(copy: Copy): Promise<Blob> {
  const { sheet, date1904, rowsXml, exportNote, table } = copy;
  const { default: JSZip } = await import('jszip');
  const formats = [0, DATE_FORMAT, TIME_FORMAT].map((id) => `<xf numFmtId="${id}"/>`);
  const tableParts = table ? '<tableParts><tablePart r:id="table"/></tableParts>' : '';
  const noteSheet = exportNote
    ? `<sheet name="${EXPORT_SHEET}" sheetId="2" state="veryHidden" r:id="worksheet2"/>`
    : '';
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
        ...(exportNote && { worksheet2: 'note.xml' }),
      }),
    )
    .file(
      'xl/workbook.xml',
      `<workbook ${MAIN} xmlns:r="${RELATIONS}"><workbookPr date1904="${Number(date1904)}"/><sheets><sheet name="${xmlText(escapeAttribute(sheet))}" sheetId="1" r:id="worksheet"/>${noteSheet}</sheets></workbook>`,
    )
    .file(
      'xl/styles.xml',
      `<styleSheet ${MAIN}><cellXfs>${formats.join('')}</cellXfs></styleSheet>`,
    )
    .file(
      'xl/sheet.xml',
      new Blob([
        `<worksheet ${MAIN} xmlns:r="${RELATIONS}"><sheetData>`,
        ...rowsXml,
        `</sheetData>${tableParts}</worksheet>`,
      ]),
    );
  if (exportNote) {
    const cell = blockXml({ top: 0, left: 0, values: [[exportNote]] });
    zip.file('xl/note.xml', `<worksheet ${MAIN}><sheetData>${cell}</sheetData></worksheet>`);
  }
  if (table) {
    zip
      .file('xl/_rels/sheet.xml.rels', relationships({ table: 'table.xml' }))
      .file('xl/table.xml', tableXml(table));
  }
  return zip.generateAsync({ type: 'blob' });
}
