// What spreadsheets and databases leave in a cell in place of its value.
import { isErrorCell, type Cell } from '../source/cell.ts';

/** The names of Excel's errors in its languages. Those with other letters are known by their shape. */
const ERROR_NAMES = [
  'VALUE WERT VALEUR VALOR VALORE WAARDE VERDI ARVO ARG HODNOTA VREDN VRIJ BALIOA',
  'REF BEZUG RIF VERW REFERENCE REFERENS VIITTAUS ADR ODKAZ HIV SKLIC ERREF',
  'NUM ZAHL NOMBRE GETAL OGILTIGT LUKU LICZBA SAYI BROJ ZENB DELENIENULOU',
  'NAME NOM NOME NAAM NAVN NAMN NIMI NAZWA AD IME NAZIV IZENA',
  'NULL NUL NULO NULLO NULLA NULUA LEEG ZERO SAKNAS PUUTTUU',
  'SPILL EPARS PROPAGATION ESPANSIONE OVERLOOP OVERLOPEN DESPEJAR OVERFLYT ROZLANIE LEVITTYMINEN',
  'CALC KALK CALCUL CALCOLO BEREKENEN BEREGN OBL LASKE FIELD FELD CHAMP CAMPO VELD FELT POLE',
  'BLOCKED BLOCKIERT CONNECT BUSY UNKNOWN UNBEKANNT INCONNU PYTHON TIMEOUT EXTERNAL ERROR',
].flatMap((names) => names.split(' '));
const NOT_AVAILABLE =
  'N/A N/D N/D! N/B N/V NV I/T E/E Н/Д Δ/Υ YOK HIÁNYZIK NENÍ_K_DISPOZICI NEDOSTUPNÝ GETTING_DATA';
const ERROR_TEXT = new RegExp(
  [
    `#(${NOT_AVAILABLE.replaceAll(' ', '|')})`,
    `#(${ERROR_NAMES.join('|')})[!?]`,
    String.raw`#(?=.*([^ -~]|/0|_))[¡¿]?\p{Lu}[\p{Lu}_'.]*(/0)?[!?]`,
    // Those of Access, and of the add-ins that fetch market data.
    String.raw`#(Error|Deleted|Div/0!|(Num|Type|Func|Size)!|Name\?)|#N/A (N/A|[A-Z][a-z]+( [A-Z][a-z]+)*(\.\.\.)?)`,
    // LibreOffice's errors, and a column that is too narrow for its value.
    String.raw`Err:5\d\d|#{4,}`,
  ]
    .map((pattern) => `^\\s*(${pattern})\\s*$`)
    .join('|'),
  'u',
);
const CUT_NUMBER = /^\s*[-+]?[1-9]([.,]\d+)?e\+\d{2,3}\s*$/i;
const WRAPPED = /^\s*="([^"]*(?:""[^"]*)*)"(&"")?\s*$/;

/** What databases write for no value. */
export const BLANK_WORDS: readonly string[] = ['NULL', '\\N', 'null', '(null)'];
/** The others are as likely to be someone's text, where nothing proves them blanks. */
export const DOUBTFUL_IN_TEXT: readonly string[] = ['NULL', '\\N'];

/** An error, be it a workbook's own or the text that it is saved as. */
export function showsError(cell: Cell): boolean {
  if (typeof cell !== 'string') return isErrorCell(cell);
  return (cell.includes('#') || cell.includes('Err:')) && ERROR_TEXT.test(cell);
}

/** Excel saves a long number as it shows it, such as `4.47701E+11`. */
export function isCutNumber(text: string): boolean {
  return text.includes('+') && CUT_NUMBER.test(text);
}

/** Exports write `="02035"` so that Excel keeps the zero. */
export function unwrapped(text: string): string {
  return (text.includes('="') ? WRAPPED.exec(text)?.[1]?.replaceAll('""', '"') : text) ?? text;
}

/**
 * dvload's own export writes `="#N/A"&""` for a value that a load would otherwise misread. It is the
 * stored value itself, in a row that is a record: nothing is guessed or replaced in it.
 */
export function isExactText(cell: Cell): boolean {
  return typeof cell === 'string' && cell.includes('"&""') && !!WRAPPED.exec(cell)?.[2];
}

export function blankWordIn(cell: Cell): string | undefined {
  const text = typeof cell === 'string' ? cell.trim() : '';
  return BLANK_WORDS.includes(text) ? text : undefined;
}
