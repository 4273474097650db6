import { columnOf } from '../cell-address.ts';
import { SHEET_LIMITS, type SheetToWrite } from './sheet-to-write.ts';

const LONGEST = { sheetName: 31, tableName: 255, header: 255 };

/** Gives the sheets and tables of one workbook names that Excel accepts. */
export class Names {
  // Excel keeps this sheet name for itself.
  readonly #sheets = new Set(['history']);
  readonly #tables = new Set<string>();

  /** For a workbook that has sheets and tables already. */
  constructor(sheets: readonly string[] = [], tables: readonly string[] = []) {
    for (const name of sheets) this.#sheets.add(name.toLowerCase());
    for (const name of tables) this.#tables.add(name.toLowerCase());
  }

  ofSheet({ name }: Pick<SheetToWrite, 'name'>): string {
    return claim(legalSheetName(name), this.#sheets, LONGEST.sheetName);
  }

  ofTable({ table, headers }: Pick<SheetToWrite, 'table' | 'headers'>): string | undefined {
    if (table === undefined || !suitTable(headers)) return undefined;
    return claim(isTableName(table) ? table : 'Rows', this.#tables, LONGEST.tableName);
  }
}

function suitTable(headers: readonly string[]): boolean {
  const distinct = new Set(headers.map((header) => header.toUpperCase().toLowerCase()));
  return (
    headers.length > 0 &&
    distinct.size === headers.length &&
    headers.every((header) => header.trim() !== '' && header.length <= LONGEST.header)
  );
}

function isTableName(name: string): boolean {
  const isAddress =
    (/^[a-z]{1,3}\d+$/i.test(name) && columnOf(name) <= SHEET_LIMITS.columns) ||
    /^(r\d*)?(c\d*)?$/i.test(name);
  return /^[\p{L}_][\p{L}\p{M}\p{Nd}_.]*$/u.test(name) && !isAddress;
}

function legalSheetName(name: string): string {
  const legal = name
    .slice(0, LONGEST.sheetName)
    .replace(/[*?:\\/[\]\p{Cc}\p{Cs}\uFFFE\uFFFF]|^'|'$/gu, ' ');
  return legal.trim() || 'Sheet';
}

/** Names ignore case in Excel. A second use of one gets a number. */
function claim(wanted: string, taken: Set<string>, longest: number): string {
  let name = wanted.slice(0, longest);
  for (let number = 2; taken.has(name.toLowerCase()); number++) {
    name = `${wanted.slice(0, longest - `_${number}`.length)}_${number}`;
  }
  taken.add(name.toLowerCase());
  return name;
}
