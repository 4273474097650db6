import type { Bytes } from '../package/zip-writer.ts';
import type { Sheets } from './writing/sheet-to-write.ts';

export const WORKBOOK_TYPE = 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet';

/**
 * A workbook's bytes, as fast as they are taken: no row is kept. Every cell reads back equal, and
 * no text is a formula. More than a sheet holds is a `Refusal`.
 */
export async function* writeWorkbook(sheets: Sheets): AsyncGenerator<Bytes> {
  // Most runs write no workbook.
  const [{ writeZip }, { workbookParts }] = await Promise.all([
    import('../package/zip-writer.ts'),
    import('./writing/workbook-parts.ts'),
  ]);
  yield* writeZip(workbookParts(sheets));
}
