// Which of the settings for one source may be carried to another.
import { headersRead, type Mapping } from '../../../engine/mapping/mapping.ts';
import { findHeader, headerKey } from '../../../engine/source/headers.ts';
import { findOriginalColumn } from '../../../engine/source/own-export.ts';
import type { SourceFile, SourceRequest } from '../../../engine/source/source.ts';
import { RESULT_HEADERS } from '../../workbook.ts';
import type { SourceEntry } from './entries.ts';

/** What the user has corrected about how the rows are read. */
export type ReadingSettings = Pick<Mapping, 'encoding' | 'delimiter' | 'headerRow' | 'lastRow'>;

/** Settings from elsewhere, and the headers that they must give to be right here. */
interface Candidate {
  readonly settings: ReadingSettings;
  readonly suits: (headers: readonly string[]) => boolean;
}

/** How each source has been read. */
export class Readings {
  readonly #used = new WeakMap<SourceEntry, ReadingSettings>();
  readonly #corrected = new WeakMap<SourceEntry, ReadingSettings>();
  /** One for each set of headers that needed settings, the latest first. */
  #byHeaders: { readonly headers: readonly string[]; readonly settings: ReadingSettings }[] = [];

  correct(entry: SourceEntry, settings: ReadingSettings): void {
    this.#corrected.set(entry, settings);
    this.#used.set(entry, settings);
  }

  /** Notes that these settings gave these headers. */
  note(headers: readonly string[], given: ReadingSettings, entry?: SourceEntry): void {
    const settings = whereSet(given);
    if (entry) this.#used.set(entry, settings);
    this.#byHeaders = this.#byHeaders.filter((other) => !sameHeaders(other.headers, headers));
    if (Object.keys(settings).length > 0) this.#byHeaders.unshift({ headers, settings });
  }

  /** @param opened A mapping that has met no rows yet. The user's corrections win over it. */
  async settingsFor(
    entry: SourceEntry,
    file: SourceFile,
    request: SourceRequest,
    opened: Mapping | undefined,
  ): Promise<ReadingSettings> {
    const used = this.#used.get(entry);
    const candidates = (used ? [] : this.#byHeaders).map(({ headers, settings }): Candidate => ({
      settings,
      suits: (found) => sameHeaders(headers, found),
    }));
    if (opened) {
      candidates.unshift({
        settings: { ...used, ...whereSet(opened), ...whereSet(this.#corrected.get(entry) ?? {}) },
        // Another source's last row would leave out rows of an export that has its headers.
        suits: (found) =>
          holdsMostOf(opened, found) && (!!opened.exportedColumns || !findOriginalColumn(found)),
      });
    }
    return (await firstThatSuits(file, request, candidates)) ?? used ?? {};
  }
}

/** Only those that are set, so that they can be laid over others. */
function whereSet({ encoding, delimiter, headerRow, lastRow }: ReadingSettings): ReadingSettings {
  return {
    ...(encoding && { encoding }),
    ...(delimiter && { delimiter }),
    ...(headerRow && { headerRow }),
    ...(lastRow && { lastRow }),
  };
}

/** Their order and spelling do not count, nor do the columns that dvload writes results into. */
export function sameHeaders(some: readonly string[], others: readonly string[]): boolean {
  const results: readonly string[] = RESULT_HEADERS;
  const keysOf = (headers: readonly string[]): string =>
    headers
      // A blank header is named after its position, and is often only a gap before a note.
      .filter((header) => !results.includes(header) && !/^col_\d+$/.test(header))
      .map(headerKey)
      .sort()
      .join('\n');
  return keysOf(some) === keysOf(others);
}

/** Whether rows look meant for a mapping, even if a header has been renamed. */
export function holdsMostOf(mapping: Mapping, headers: readonly string[]): boolean {
  const read = headersRead(mapping);
  const missing = read.filter((header) => findHeader(headers, header).kind === 'missing');
  return missing.length === 0 || missing.length * 2 < read.length;
}

/** The encoding and the last row are also tried alone, as they may hold where the header has moved. */
async function firstThatSuits(
  file: SourceFile,
  request: SourceRequest,
  candidates: readonly Candidate[],
): Promise<ReadingSettings | undefined> {
  for (const { settings: all, suits } of candidates) {
    const { encoding, lastRow } = all;
    for (const settings of encoding || lastRow ? [all, whereSet({ encoding, lastRow })] : [all]) {
      const source = await file.open({ ...request, ...settings }).catch(() => undefined);
      if (!source || !suits(source.headers)) continue;
      return isOverruled(encoding, source.layout.encoding)
        ? { ...settings, encoding: undefined }
        : settings;
    }
  }
  return undefined;
}

/** Whether a file's own bytes have shown it to be in another encoding than was asked for. */
export function isOverruled(asked: string | undefined, used: string | undefined): boolean {
  return asked !== undefined && used !== undefined && new TextDecoder(asked).encoding !== used;
}
