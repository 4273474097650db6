import { mappingSchema, type Mapping } from '../../../engine/mapping/mapping.ts';
import { parseMappingText } from '../../../engine/mapping/parse-mapping.ts';
import type { Settings } from '../../host.ts';

const KEY = 'dvload:lastMapping';

/** The mapping that is there again next time. It may be the only copy of the user's work. */
export class LastMapping {
  readonly #settings: Settings;
  #holdsWork = false;

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  async recall(): Promise<Mapping | undefined> {
    try {
      const text = await this.#settings.get(KEY);
      // Even one that cannot be read, as a newer dvload may have stored it.
      this.#holdsWork = !!text;
      return parseMappingText(text ?? '');
    } catch {
      return undefined;
    }
  }

  /** Neither a mere suggestion, nor a half-made edit that could not be read back, replaces work. */
  store(mapping: Mapping, isWork: boolean): void {
    if ((this.#holdsWork && !isWork) || !mappingSchema.safeParse(mapping).success) return;
    this.#holdsWork = isWork;
    // Only a convenience, which must not get in the way of an edit.
    void this.#settings.set(KEY, JSON.stringify(mapping)).catch(() => undefined);
  }
}
