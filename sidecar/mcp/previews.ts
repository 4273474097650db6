import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import type { PlannedLoad } from '../../engine/changes/change-set.ts';
import type { Mapping } from '../../engine/mapping/mapping.ts';
import { Refusal } from '../../engine/refusal.ts';
import { LatestFew } from './latest-few.ts';

/** What a load reads. Where a path is absent, that part was given inline. */
export interface LoadInputs {
  readonly mappingFile?: string;
  readonly workbook?: string;
  /** As it was given, without the call's limits. */
  readonly mapping: Mapping;
}

/** A dry run that the server has made. */
export interface KeptPreview extends LoadInputs {
  readonly load: PlannedLoad;
  /** Stands for the mapping and the rows that it was given inline. */
  readonly inline: { readonly mapping?: string; readonly rows?: string };
  /** Whether it acted as the signed-in user. */
  readonly user?: boolean;
}

/** What this server has shown, so that it writes nothing else by mistake. */
export class Previews {
  readonly #byId = new LatestFew<KeptPreview>('CHANGE_SET', ({ load }) => load.close());
  /** By mapping and source: what the latest preview of them read. */
  readonly #latest = new Map<string, { mapping: string; fingerprint: string }>();

  /** @param canBeApplied A preview of a resume shows only a part of its load. */
  add(preview: KeptPreview, canBeApplied: boolean): Promise<void> {
    const { load, mapping } = preview;
    const { fingerprint } = load.header.facts.source;
    this.#latest.set(pairOf(preview), { mapping: JSON.stringify(mapping), fingerprint });
    return canBeApplied ? this.#byId.add(load.header.id, preview) : load.close();
  }

  /** Refuses an id that goes with another mapping or other rows than those given. */
  get(id: string, given: Partial<Omit<KeptPreview, 'load' | 'mapping'>>): KeptPreview {
    const preview = this.#byId.get(id);
    const { mappingFile, workbook, inline } = preview;
    const pairs = [
      [placeOf(given.mappingFile), placeOf(mappingFile)],
      [placeOf(given.workbook), placeOf(workbook)],
      [given.inline?.mapping, inline.mapping],
      [given.inline?.rows, inline.rows],
    ];
    if (pairs.every(([asked, shown]) => asked === undefined || asked === shown)) return preview;
    throw new Refusal(
      'CHANGE_SET',
      `That change set is of ${mappingFile ?? 'the mapping of its dry run'} and ${workbook ?? 'the rows of its dry run'}, which differ from what is given now. Give \`changeSet\` without them, or make a dry run of what you mean.`,
    );
  }

  /** Refuses what has changed since its latest preview. What had none goes through. */
  guard(inputs: LoadInputs, fingerprint: string): void {
    const seen = this.#latest.get(pairOf(inputs));
    if (!seen) return;
    const { mapping, mappingFile = '`mapping`', workbook = '`rows`' } = inputs;
    const isSameMapping = seen.mapping === JSON.stringify(mapping);
    if (isSameMapping && seen.fingerprint === fingerprint) return;
    throw new Refusal(
      'CHANGE_SET',
      `${isSameMapping ? workbook : mappingFile} has changed since its last dry run, so nothing was written. Make a new dry run and show it to the user, or give the earlier one's \`changeSet\` to write what that showed.`,
    );
  }
}

/** An inline mapping has no name to be known by, so it is known by its table. */
function pairOf({ mappingFile, workbook, mapping }: LoadInputs): string {
  return JSON.stringify([placeOf(mappingFile) ?? mapping.targetEntitySet, placeOf(workbook)]);
}

/** The file systems of Windows and macOS ignore case, and a link is another name for a file. */
function placeOf(file: string | undefined): string | undefined {
  if (file === undefined) return undefined;
  return existsSync(file) ? realpathSync.native(file) : path.resolve(file);
}
