import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import type { PlannedLoad } from '../../engine/changes/change-set.ts';
import type { Mapping } from '../../engine/mapping/mapping.ts';
import { Refusal } from '../../engine/refusal.ts';
import { quote } from '../../engine/wording.ts';

/** A dry run that the server has made. */
export interface KeptPreview {
  readonly load: PlannedLoad;
  readonly mappingFile: string;
  readonly workbook: string;
  /** As its file had it, without the call's limits. */
  readonly mapping: Mapping;
  /** Whether it acted as the signed-in user. */
  readonly user?: boolean;
}

/** Change sets take room, and an assistant applies one of its latest. */
const MOST_KEPT = 20;

/** What this server has shown, so that it writes nothing else by mistake. */
export class Previews {
  readonly #byId = new Map<string, KeptPreview>();
  /** By the paths of the mapping and the source: what the latest preview of them read. */
  readonly #latest = new Map<string, { mapping: string; fingerprint: string }>();

  /** @param canBeApplied A preview of a resume shows only a part of its load. */
  async add(preview: KeptPreview, canBeApplied: boolean): Promise<void> {
    const { load, mapping, mappingFile, workbook } = preview;
    const { fingerprint } = load.header.facts.source;
    this.#latest.set(pairOf(mappingFile, workbook), {
      mapping: JSON.stringify(mapping),
      fingerprint,
    });
    if (!canBeApplied) return load.close();
    this.#byId.set(load.header.id, preview);
    const [oldest] = this.#byId.values();
    if (!oldest || this.#byId.size <= MOST_KEPT) return;
    this.#byId.delete(oldest.load.header.id);
    await oldest.load.close();
  }

  /** Refuses an id that goes with other files than those given. */
  get(id: string, files: { readonly mapping?: string; readonly workbook?: string }): KeptPreview {
    const preview = this.#byId.get(id);
    if (!preview) {
      throw new Refusal(
        'CHANGE_SET',
        `This server has no change set ${quote(id)}: it keeps those of its latest ${MOST_KEPT} dry runs, until it ends. Make a new dry run, and show it to the user.`,
      );
    }
    const { mapping = preview.mappingFile, workbook = preview.workbook } = files;
    if (pairOf(mapping, workbook) === pairOf(preview.mappingFile, preview.workbook)) return preview;
    throw new Refusal(
      'CHANGE_SET',
      `That change set is of ${preview.mappingFile} and ${preview.workbook}. Make a dry run of the files that you mean.`,
    );
  }

  /** Refuses files that have changed since their latest preview. Any that had none go through. */
  guard(mappingFile: string, workbook: string, mapping: Mapping, fingerprint: string): void {
    const seen = this.#latest.get(pairOf(mappingFile, workbook));
    if (!seen) return;
    const isSameMapping = seen.mapping === JSON.stringify(mapping);
    if (isSameMapping && seen.fingerprint === fingerprint) return;
    throw new Refusal(
      'CHANGE_SET',
      `${isSameMapping ? workbook : mappingFile} has changed since its last dry run, so nothing was written. Make a new dry run and show it to the user, or give the earlier one's \`changeSet\` to write what that showed.`,
    );
  }
}

/** The file systems of Windows and macOS ignore case, and a link is another name for a file. */
function pairOf(...files: string[]): string {
  return JSON.stringify(
    files.map((file) => (existsSync(file) ? realpathSync.native(file) : path.resolve(file))),
  );
}
