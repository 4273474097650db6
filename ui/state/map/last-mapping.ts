import * as z from 'zod';
import { mappingSchema, type Mapping } from '../../../engine/mapping/mapping.ts';
import { parseMappingText } from '../../../engine/mapping/parse-mapping.ts';
import type { Settings } from '../../host.ts';

const KEY = 'dvload:lastMapping';
const HEADERS_KEY = 'dvload:lastHeaders';
const headersSchema = z.object({ version: z.literal(1), headers: z.array(z.string()) });

export interface Remembered {
  readonly mapping: Mapping;
  /** Of the source that it was used with. Absent if there was none, or 1.0.0 stored it. */
  readonly headers?: readonly string[];
}

/** The mapping that is there again next time. It may be the only copy of the user's work. */
export class LastMapping {
  readonly #settings: Settings;
  #holdsWork = false;

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  async recall(): Promise<Remembered | undefined> {
    try {
      const text = await this.#settings.get(KEY);
      // Even one that cannot be read, as a newer dvload may have stored it.
      this.#holdsWork = !!text;
      const headers = await this.#settings
        .get(HEADERS_KEY)
        .then((json) => headersSchema.parse(JSON.parse(json ?? '')).headers)
        .catch(() => undefined);
      return { mapping: parseMappingText(text ?? ''), headers };
    } catch {
      return undefined;
    }
  }

  /** Neither a mere suggestion, nor a half-made edit that could not be read back, replaces work. */
  store({ mapping, headers }: Remembered, isWork: boolean): void {
    if ((this.#holdsWork && !isWork) || !mappingSchema.safeParse(mapping).success) return;
    this.#holdsWork = isWork;
    // Only a convenience, which must not get in the way of an edit.
    void Promise.allSettled([
      this.#settings.set(KEY, JSON.stringify(mapping)),
      this.#settings.set(HEADERS_KEY, JSON.stringify({ version: 1, headers })),
    ]);
  }
}
