import type { SuggestInput, Suggestion } from './suggestion.ts';

/** A page fetches either kind of suggestion only when it is needed. */
export async function suggestMapping(input: SuggestInput): Promise<Suggestion> {
  const { exportNote } = input.inspection;
  if (exportNote?.table === input.table.logicalName) {
    const { suggestForExport } = await import('./suggest-export.ts');
    return suggestForExport(exportNote, input);
  }
  const { suggestForRows } = await import('./suggest-for-rows.ts');
  return suggestForRows(input);
}
