import type { FileBytes } from './file-bytes.ts';
import { gigabytes, LIMITS } from './limits.ts';
import { isUndeclaredXml } from './markup.ts';

export const SAVE_AS_XLSX = 'Open it in Excel and save it as an Excel Workbook (.xlsx).';
const GIVE_ROWS = 'Give dvload an Excel Workbook (.xlsx) or a CSV file.';
const UNPACK = 'Unpack it, and give dvload the workbook or CSV file inside.';

const IS_XML = `is an XML document, such as an XML Spreadsheet 2003. ${SAVE_AS_XLSX}`;
/** Enough to see past a licence in a comment. */
const OPENING_BYTES = 8192;

const COMPOUND_FILE = '\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1';

/** Openings of files that are handed in for spreadsheets, matched against one character a byte. */
/* eslint-disable no-control-regex -- signatures are binary */
const FOREIGN_BYTES: readonly (readonly [RegExp, string])[] = [
  [/^%PDF-/, `is a PDF document. ${GIVE_ROWS}`],
  [/^(\x1F\x8B|7z\xBC\xAF|Rar!\x1A)/, `is a compressed archive. ${UNPACK}`],
  [/^(\x89PNG|\xFF\xD8\xFF|GIF8[79]a)/, `is a picture. ${GIVE_ROWS}`],
  [/^\x09[\x00\x02\x04\x08][\x04\x06\x08\x10]\x00/, `is an old .xls workbook. ${SAVE_AS_XLSX}`],
  [/^(\xFF\xFE\x00\x00|\x00\x00\xFE\xFF)/, 'is UTF-32 text. Save it as UTF-8.'],
];
/* eslint-enable no-control-regex */

const FOREIGN_TEXT: readonly (readonly [RegExp, string])[] = [
  [
    /^(<(!doctype html|!--|(html|head|body|meta|table|style|div)[\s>])|MIME-Version:)/i,
    `is a web page (HTML), whatever its name says. If it shows your rows, open it in Excel and save it as an Excel Workbook (.xlsx).`,
  ],
  [/^<(\?xml|Workbook\s)/, IS_XML],
  [/^(\[\s*)?\{\s*"[^"\n]*"\s*:/, `is a JSON document. ${GIVE_ROWS}`],
  [/^\{\\rtf/, `is a rich text document. ${GIVE_ROWS}`],
];

/** Tells a file's format by its content, and refuses those that dvload does not read. */
export async function identifyFormat(file: FileBytes): Promise<'zip' | 'text'> {
  if (file.size === 0) throw file.refusal('is empty (0 bytes). Export or copy it again.');
  if (file.size > LIMITS.fileBytes) {
    throw file.refusal(
      `is larger than ${gigabytes(LIMITS.fileBytes)}, the most that dvload reads. Split it into smaller files.`,
    );
  }

  const head = await file.read(0, OPENING_BYTES);
  const bytes = String.fromCharCode(...head);
  if (['PK\x03\x04', 'PK\x05\x06', 'PK\x07\x08'].includes(bytes.slice(0, 4))) return 'zip';
  if (bytes.startsWith(COMPOUND_FILE)) throw file.refusal(await describeCompoundFile(file, head));

  // Without its mark and its zero bytes, UTF-16 markup looks like any other.
  const text = bytes.replace(/^(\xEF\xBB\xBF|\xFF\xFE|\xFE\xFF)/, '').replaceAll('\0', '');
  if (isUndeclaredXml(text)) throw file.refusal(IS_XML);
  const foreign =
    FOREIGN_BYTES.find(([opening]) => opening.test(bytes)) ??
    FOREIGN_TEXT.find(([opening]) => opening.test(text.trimStart()));
  if (foreign) throw file.refusal(foreign[1]);
  return 'text';
}

/** Office uses one container for .xls and for encrypted .xlsx; the names inside tell them apart. */
async function describeCompoundFile(file: FileBytes, head: Uint8Array): Promise<string> {
  let names = '';
  if (head.length >= 52) {
    const header = new DataView(head.buffer, head.byteOffset);
    const sectorBytes = header.getUint16(30, true) === 12 ? 4096 : 512;
    const directory = await file.read((header.getUint32(48, true) + 1) * sectorBytes, 4096);
    names = new TextDecoder('utf-16le').decode(directory);
  }
  if (/Encrypt(edPackage|ionInfo)|DataSpaces/.test(names)) {
    return 'is encrypted with a password or a sensitivity label. Open it in Excel, remove the protection (File > Info > Protect Workbook), and save it as .xlsx.';
  }
  if (/Workbook|Book/i.test(names)) return `is an Excel 97-2003 workbook (.xls). ${SAVE_AS_XLSX}`;
  return `is an old Office file such as .xls, or an encrypted one. Open it in Excel, remove any password, and save it as an Excel Workbook (.xlsx).`;
}
