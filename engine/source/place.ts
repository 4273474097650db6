import type { SourceFile, SourcePlace } from './source.ts';

/**
 * What a mapping needs to say of a place. A workbook's only visible sheet goes unnamed, since
 * exports often name it after their date.
 */
export function placeToName(
  { sheets, hiddenSheets = [] }: Pick<SourceFile, 'sheets' | 'hiddenSheets'>,
  { table, sheet }: SourcePlace,
): SourcePlace {
  if (table !== undefined) return { table };
  const visible = sheets.filter((name) => !hiddenSheets.includes(name));
  return visible.length === 1 && visible[0] === sheet ? {} : { sheet };
}
