import { essenceOf } from '../../../engine/journal/earlier-run.ts';
import type { Mapping } from '../../../engine/mapping/mapping.ts';
import { parseMapping } from '../../../engine/mapping/parse-mapping.ts';
import { isSameCopy, type SourceEntry } from '../source/entries.ts';
import type { Sources } from '../source/sources.ts';
import type { Target } from '../target/target.ts';
import type { Draft } from './draft.ts';

/** Gives failed rows the mapping that they came from, once each time that they are chosen. */
export class CarriedMapping {
  readonly #sources: Sources;
  readonly #target: Target;
  readonly #draft: Draft;
  #followed: SourceEntry | undefined;

  constructor(sources: Sources, target: Target, draft: Draft) {
    this.#sources = sources;
    this.#target = target;
    this.#draft = draft;
  }

  /** For rows that the user has just opened a mapping for. */
  leave(entry: SourceEntry | undefined): void {
    this.#followed = entry;
  }

  /** To call on every change. */
  readonly follow = (): void => {
    const { inspection, selected } = this.#sources;
    if (!inspection || isSameCopy(this.#followed, selected)) return;
    this.#followed = selected;
    const carried = readable(inspection.origin?.mapping);
    if (!carried) return;
    // The user's own has the webhook's address, which failed rows leave out.
    const own = readable(this.#draft.own);
    if (own && essenceOf(own) === essenceOf(carried)) return;
    this.#draft.carry(carried);
    if (carried.targetEntitySet !== this.#target.entitySet) {
      void this.#target.chooseTable(carried.targetEntitySet);
    }
  };
}

/** One may be half edited, or come from a newer dvload. The load still checks table and mode. */
function readable(mapping: unknown): Mapping | undefined {
  try {
    return parseMapping(mapping);
  } catch {
    return undefined;
  }
}
