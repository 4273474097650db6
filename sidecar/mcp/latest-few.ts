import { Refusal, type RefusalCode } from '../../engine/refusal.ts';
import { quote } from '../../engine/wording.ts';

/** Change sets take room, and an assistant applies one of its latest. */
const MOST_KEPT = 20;

/** The change sets of a server's latest dry runs, by id. */
export class LatestFew<Kept> {
  readonly #byId = new Map<string, Kept>();
  readonly #code: RefusalCode;
  readonly #close: (kept: Kept) => Promise<void>;

  constructor(code: RefusalCode, close: (kept: Kept) => Promise<void>) {
    this.#code = code;
    this.#close = close;
  }

  async add(id: string, kept: Kept): Promise<void> {
    this.#byId.set(id, kept);
    const [oldest = id] = this.#byId.keys();
    if (this.#byId.size > MOST_KEPT) await this.drop(oldest);
  }

  get(id: string): Kept {
    const kept = this.#byId.get(id);
    if (kept) return kept;
    throw new Refusal(
      this.#code,
      `This server has no change set ${quote(id)} for this tool: it keeps those of its latest ${MOST_KEPT} dry runs, until it ends. Make a new dry run, and show it to the user.`,
    );
  }

  async drop(id: string): Promise<void> {
    const kept = this.#byId.get(id);
    this.#byId.delete(id);
    if (kept) await this.#close(kept);
  }
}
