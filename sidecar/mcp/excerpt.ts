import { escapeJson, unicodeEscape } from '../../engine/printable.ts';
import { figure } from '../../engine/wording.ts';

export const LONGEST_TEXT = 1000;
/** Zero-width, direction and tag characters: a model reads them, and a person sees nothing. */
const INVISIBLE = /\p{Cf}/gu;

export function shorten(text: string, most = LONGEST_TEXT): string {
  if (text.length <= most) return text;
  const kept = text.slice(0, most).replace(/[\ud800-\udbff]$/, '');
  return `${kept}… (${figure(text.length - kept.length)} more characters)`;
}

export function wasShortened(value: unknown): boolean {
  return typeof value === 'string' && /… \([\d,]+ more characters\)$/.test(value);
}

/** JSON for a model to read: long text is cut, and nothing in it is hidden from a person. */
export function readableJson(value: unknown, longestText = LONGEST_TEXT): string {
  const json = JSON.stringify(value, (_, field: unknown) =>
    typeof field === 'string' ? shorten(field, longestText) : field,
  );
  return escapeJson(json).replace(INVISIBLE, unicodeEscape);
}

/** The first items, as many as fit in that many characters of JSON. */
export function itemsThatFit<Item>(
  items: readonly Item[],
  room: number,
  longestText?: number,
): Item[] {
  let used = 0;
  const end = items.findIndex(
    (item) => (used += readableJson(item, longestText).length + 1) > room,
  );
  return items.slice(0, end < 0 ? undefined : end);
}

export interface Room {
  /** Characters of JSON that the list may take. */
  readonly room: number;
  /** How to get at the rest. */
  readonly rest?: string;
  /** Where the list starts. Only for a tool with an `offset` argument, which the note then names. */
  readonly offset?: number;
  /** How many there are, when the list holds only the first of them. */
  readonly total?: number;
}

/** Cuts the lists of one result to size, and keeps account of what it cut. */
export class Excerpt {
  readonly leftOut: string[] = [];

  /** The first items, as many as fit. `field` is the list's name in the result. */
  of<Item>(field: string, items: readonly Item[], options: Room): Item[] {
    const { room, offset, total = items.length } = options;
    const start = offset ?? 0;
    const shown = itemsThatFit(items.slice(start), room);
    if (shown.length === total) return shown;

    const end = start + shown.length;
    // An item that is too large alone is stepped over, or paging would never get past it.
    const next = Math.max(end, start + 1);
    const sentences = [
      `${field}: ${figure(shown.length)} of ${figure(total)} are shown.`,
      offset !== undefined && next < total && `offset: ${next} gives the next.`,
      end < total && options.rest,
    ];
    this.leftOut.push(sentences.filter(Boolean).join(' '));
    return shown;
  }
}
