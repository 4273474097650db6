import type { Mapping } from '../../mapping/mapping.ts';
import { Refusal } from '../../refusal.ts';
import { writeWorkbook } from '../../source/workbook/workbook-writer.ts';
import { Names } from '../../source/workbook/writing/names.ts';
import { SHEET_LIMITS } from '../../source/workbook/writing/sheet-to-write.ts';
import type { ColumnToWrite, SheetToWrite } from '../../source/workbook/writing/sheet-to-write.ts';
import { count, figure, quote } from '../../wording.ts';
import { columnLook } from '../column-look.ts';
import type { MappedColumn } from './mapped-column.ts';
import type { MappedRows } from './mapped-rows.ts';
import { withEveryRowFound } from './misread-rows.ts';

export interface MappedSheet {
  readonly mapping: Mapping;
  readonly rows: MappedRows;
}

export function isNamed({ sourceSheet, sourceTable }: Mapping): boolean {
  return Boolean(sourceSheet || sourceTable);
}

/** A workbook in which each mapping finds its own rows, as an Excel table. */
export async function workbookFile(
  name: string,
  given: readonly MappedSheet[],
): Promise<AsyncIterable<Uint8Array>> {
  // A mapping that names no sheet reads the first.
  const all = given.toSorted((a, b) => Number(isNamed(a.mapping)) - Number(isNamed(b.mapping)));
  const places = placesOf(all);
  const sheets: SheetToWrite[] = [];
  for (const [at, { mapping, rows }] of all.entries()) {
    const { headerRow = 1, lastRow, wholeSheet } = mapping;
    const { sheet, table } = places[at] as Place;
    if (headerRow + rows.total > SHEET_LIMITS.rows) {
      throw new Refusal(
        'USAGE',
        `${mapping.targetEntitySet} has ${count(rows.total, 'record')}, and a sheet holds ${figure(SHEET_LIMITS.rows - headerRow)}. Export to a CSV file.`,
      );
    }
    const place = { name, headerRow, lastRow, table: wholeSheet ? undefined : table };
    const blocks = await withEveryRowFound(rows, place);
    const { headers, columns } = rows.writer;
    sheets.push({
      ...{ name: sheet, table, headerRow, headers },
      columns: columns.map(([column]) => lookOf(column as MappedColumn)),
      blocks: blocks(),
    });
  }
  return writeWorkbook(sheets);
}

interface Place {
  readonly sheet: string;
  readonly table?: string;
}

/** The names that mappings give are claimed first, so that no default takes one. */
function placesOf(all: readonly MappedSheet[]): Place[] {
  const names = new Names();
  const asked = all.map(({ mapping: { sourceSheet, sourceTable }, rows }) => {
    const { headers } = rows.writer;
    const wanted = { name: sourceSheet ?? '', table: sourceTable, headers, blocks: [] };
    return {
      wanted,
      sheet: sourceSheet && granted('sourceSheet', sourceSheet, names.ofSheet(wanted)),
      table: sourceTable && granted('sourceTable', sourceTable, names.ofTable(wanted)),
    };
  });
  return all.map(({ mapping }, at) => {
    const { wanted, sheet, table } = asked[at] as (typeof asked)[number];
    const usual = {
      ...wanted,
      name: table || mapping.targetEntitySet,
      table: mapping.targetEntitySet,
    };
    const place = { sheet: sheet || names.ofSheet(usual), table: table || names.ofTable(usual) };
    // Without a table of its own, it would read another sheet's.
    if (!place.table && !isNamed(mapping) && all.length > 1) {
      throw new Refusal(
        'MAPPING',
        `The mapping ${quote(mapping.name)} shares a workbook with others. Set its "sourceSheet".`,
      );
    }
    return place;
  });
}

function granted(field: string, wanted: string, given: string | undefined): string {
  if (given === wanted.trim()) return given;
  const why =
    given === undefined
      ? 'a table cannot have headers that are very long, or that differ only in case'
      : 'Excel does not allow that name, or another step has it';
  throw new Refusal(
    'MAPPING',
    `No workbook can have the ${field} ${quote(wanted)}: ${why}. Change the mapping, or export to a CSV file.`,
  );
}

function lookOf({ held, input: { mapping } }: MappedColumn): ColumnToWrite {
  const column =
    held.type === 'datetime' ? { ...held, showsTime: mapping.kind !== 'dateonly' } : held;
  const { style, headerStyle, emptyWidth } = columnLook(
    { header: '', column, isReadOnly: false },
    { timeZone: 'UTC', isTemplate: false },
  );
  const isShare = mapping.percent === 'fraction' && 'precision' in held;
  return { headerStyle, emptyWidth, style: isShare ? { format: '0.00%' } : style };
}
