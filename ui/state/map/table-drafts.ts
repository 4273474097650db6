import type { ModeSettings } from '../../../engine/mapping/edit-mapping.ts';
import { headersRead, type Mapping } from '../../../engine/mapping/mapping.ts';
import { findHeader } from '../../../engine/source/headers.ts';
import { findOriginalColumn } from '../../../engine/source/own-export.ts';
import { isSameCopy, type SourceEntry } from '../source/entries.ts';
import { sameHeaders } from '../source/reading-settings.ts';

/**
 * A suggestion is made afresh for each source. One from last time gives way to an export's. One
 * that failed rows have carried is for them alone, unless the user edits it.
 */
export type Origin = 'suggested' | 'remembered' | 'own' | 'carried';

/** The rows that a mapping is used with. After a reload only their headers are known. */
export interface Rows {
  readonly headers: readonly string[];
  readonly entry?: SourceEntry;
  /** A Dynamics 365 export of the chosen table. */
  readonly isExport?: boolean;
  /** An export of dvload's own, with the mapping that loads it back. */
  readonly bringsMapping?: boolean;
}

export interface Kept {
  readonly mapping: Mapping;
  readonly origin: Origin;
  /** The file that it was opened from. No other mapping is saved under that name. */
  readonly fileName?: string;
  /** Absent from a mapping that was opened, until it meets rows that fit it. */
  readonly rows?: Rows;
}

interface Earlier extends Kept {
  /** It was put aside for other rows, and not by the user. */
  comesBack: boolean;
}

/** One table's mappings: the one in use, and those that it took the place of. */
export class TableDrafts {
  current: Kept | undefined;
  /** What a change of mode has dropped, for when that mode is chosen again. */
  dropped: ModeSettings | undefined;
  #earlier: Earlier[] = [];

  get hasEarlier(): boolean {
    return this.#earlier.length > 0;
  }

  /** For a mapping that is no edit of the present one, which can be had back. */
  replace(next: Kept | undefined, comesBack = false): void {
    const { current } = this;
    if (current && current.origin !== 'suggested') this.#earlier.push({ ...current, comesBack });
    this.dropped = undefined;
    this.current = next;
  }

  goBack(): void {
    const earlier = this.#earlier.pop();
    if (earlier) this.replace({ ...earlier, origin: 'own', rows: undefined });
  }

  /** The mapping that would be in use, if the rows had the headers that it was used with. */
  leftBehind({ headers }: Rows): Mapping | undefined {
    const last = this.#earlier.at(-1);
    const isUntouched = !this.current || this.current.origin === 'suggested';
    const differ = last?.rows && !sameHeaders(last.rows.headers, headers);
    return isUntouched && last?.comesBack && differ && last.origin !== 'carried'
      ? last.mapping
      : undefined;
  }

  /** Puts aside a mapping that was for other rows, and takes back one that was for such as these. */
  follow(rows: Rows): void {
    const { current } = this;
    if (!current || current.origin === 'suggested' || !holdsFor(current, rows)) {
      const back = this.#earlier.findLast((kept) => kept.comesBack && holdsFor(kept, rows));
      this.#earlier = this.#earlier.filter((kept) => kept !== back);
      if (back || (current && !holdsFor(current, rows))) this.replace(back, true);
    }
    this.bind(rows);
  }

  /** From now on the mapping in use belongs to these rows, if it fits them. */
  bind(rows: Rows): void {
    const { current } = this;
    if (!current || !fits(current.mapping, rows)) return;
    this.current = { ...current, rows };
    if (current.origin === 'carried') return;
    for (const kept of this.#earlier) kept.comesBack &&= !holdsFor(kept, rows);
  }
}

/** Whether the rows have every header that a mapping reads. */
export function fits(mapping: Mapping, { headers }: Rows): boolean {
  return headersRead(mapping).every((read) => findHeader(headers, read).kind === 'found');
}

function tagOf({ headers }: Rows): string | undefined {
  return findOriginalColumn(headers)?.tag;
}

/** That a mapping fits is not enough: a delete by `Code` fits every file that has such a column. */
export function holdsFor({ mapping, origin, fileName, rows: before }: Kept, rows: Rows): boolean {
  // An export says how it is loaded, and last time's mapping may lack some of its columns.
  const isExport = rows.isExport || rows.bringsMapping;
  if (origin === 'remembered' && (isExport || !fits(mapping, rows))) return false;
  // A mapping that the user has just opened may be meant for it. A workbook's last one is not.
  const isOwnExport = rows.bringsMapping || tagOf(rows) !== undefined;
  if (!before) return !isOwnExport || (fileName !== undefined && fits(mapping, rows));
  // A sheet stays the same sheet when the user adds a column to it, or corrects how it is read.
  if (isSameCopy(before.entry, rows.entry) && tagOf(before) === tagOf(rows)) return true;
  return origin !== 'carried' && sameHeaders(before.headers, rows.headers);
}
