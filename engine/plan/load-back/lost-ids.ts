import { askByValue } from '../../dataverse/records/find-records.ts';
import { textsOf, type RecordReader } from './added-records.ts';
import { agreeingIn, filledIn } from './added-rows.ts';
import type { Texts } from './export-layout.ts';

/**
 * A row whose hidden cells have been cleared looks new. For each row, this gives a record that is in
 * no other row, has its name, and agrees with most of its cells.
 *
 * @param isAnyEnough The file has no id left at all, so the name is enough.
 */
export async function recordsBehind(
  rows: readonly Texts[],
  reader: RecordReader,
  { inFile, isAnyEnough }: { inFile: (id: string) => boolean; isAnyEnough: boolean },
): Promise<(string | undefined)[]> {
  const { client, table, columns, nameTarget = '' } = reader;
  const column = columns.get(nameTarget);
  if (!column || !('maxLength' in column)) return [];
  const names = rows.map((texts) => texts.get(nameTarget) ?? '');
  const found = await askByValue(
    { client, table, keyColumns: [column], columns: [...columns.values()] },
    names.filter((name) => name !== '' && name.length <= column.maxLength).map((name) => [name]),
  );
  return rows.map((texts, at) => {
    const agrees = (stored: Texts): boolean =>
      agreeingIn(texts, stored).length > filledIn(texts) / 2;
    return found
      .get([names[at] ?? ''])
      .find((it) => !inFile(it.id) && (isAnyEnough || agrees(textsOf(it, reader))))?.id;
  });
}
