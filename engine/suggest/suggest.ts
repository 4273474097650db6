import { parseMapping } from '../mapping/parse-mapping.ts';
import { Refusal } from '../refusal.ts';
import type { SuggestInput, Suggestion } from './suggestion.ts';

/** A page fetches either kind of suggestion only when it is needed. */
export async function suggestMapping(input: SuggestInput): Promise<Suggestion> {
  const own = ownMapping(input);
  if (own) return own;
  const { exportNote } = input.inspection;
  if (exportNote?.table === input.table.logicalName) {
    const { suggestForExport } = await import('./suggest-export.ts');
    return suggestForExport(exportNote, input);
  }
  const { suggestForRows } = await import('./suggest-for-rows.ts');
  return suggestForRows(input);
}

/** The mapping that dvload's own export carries, unless its rows are to go into another table. */
function ownMapping({ inspection, table, environmentUrl }: SuggestInput): Suggestion | undefined {
  const { ownExport, origin, layout } = inspection;
  if (!ownExport) return undefined;
  const stored = ownExport.mapping ?? origin?.mapping;
  if (!stored) throw mappingLost();
  const mapping = parseMapping(stored);
  if (mapping.targetEntitySet !== table.entitySet) return undefined;
  // One workbook can hold several exports.
  const isAlone = inspection.tables.length < 2 && inspection.sheets[0] === layout.sheet;
  const sourceSheet = isAlone ? undefined : layout.sheet;
  return { mapping: { ...mapping, environmentUrl, sourceSheet }, notes: [] };
}

export function mappingLost(): Refusal {
  return new Refusal(
    'SOURCE',
    'The file is an export of dvload\'s, but does not hold its mapping: it is text, its hidden sheet is lost or damaged, or a newer dvload wrote it. Load it with the .dvmap.json that was saved beside it, or export again. To load the rows as any other file, copy them to a new one without the two "dvload" columns.',
  );
}
