// Puts the last mapping back after a reload.
import { headersRead } from '../../../engine/mapping/mapping.ts';
import { namedEntry } from '../source/entries.ts';
import type { Sources } from '../source/sources.ts';
import type { Draft } from './draft.ts';
import type { Remembered } from './last-mapping.ts';

interface Import {
  readonly sources: Sources;
  readonly draft: Draft;
}

export function recallMapping(
  { sources, draft }: Import,
  { mapping, headers = headersRead(mapping) }: Remembered,
  isOfWorkbook: boolean,
): void {
  sources.readings.note(headers, mapping);
  // A workbook's mapping was made for that workbook, and no suggestion may take its place.
  if (isOfWorkbook) draft.keep(mapping, 'own');
  else draft.keep(mapping, 'remembered', headers);
}

/** Chooses the rows of the open workbook that its mapping is for. */
export async function recallRows(
  { sources, draft }: Import,
  { mapping, headers }: Partial<Remembered> = {},
): Promise<void> {
  await sources.listWorkbook();
  // Its sheet is gone, or it was for an added file, so only its headers can say what it is for.
  if (mapping && mapping === draft.waiting && !namedEntry(sources.entries, mapping))
    draft.keep(mapping, 'own', headers);
  await sources.selectFor(mapping);
}
