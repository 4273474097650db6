// The two columns in which an export of dvload's own keeps its ids and its exported values.
import { headerKey } from '../../../engine/source/headers.ts';
import { findOriginalColumn, ID_HEADER } from '../../../engine/source/own-export.ts';

interface Headed {
  readonly headers: readonly string[];
}

export function hiddenPositions({ headers }: Headed = { headers: [] }): number[] {
  const original = findOriginalColumn(headers);
  if (!original) return [];
  const id = headers.findIndex((header) => headerKey(header) === headerKey(ID_HEADER));
  return [original.position, id];
}

/** Of a list that has an item for each header. */
export function withoutHidden<Item>(source: Headed, items: readonly Item[]): Item[] {
  const hidden = hiddenPositions(source);
  return items.filter((_, at) => !hidden.includes(at));
}
