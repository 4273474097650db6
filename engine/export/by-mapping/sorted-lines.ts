import type { Spool } from '../../changes/spool.ts';
import { inBlocks } from '../../size.ts';

/** What is sorted in memory at once. */
const RUN_CHARACTERS = 8_000_000;
/** A merge holds a block of each run. */
const BLOCK = { lines: 1000, characters: 100_000 };

/** Any number of texts, given back in the order of their code units. It sorts in runs. */
export class SortedLines {
  readonly #openSpool: () => Spool;
  readonly #runCharacters: number;
  readonly #runs: Spool[] = [];
  #lines: string[] = [];
  #characters = 0;

  constructor(openSpool: () => Spool, runCharacters = RUN_CHARACTERS) {
    this.#openSpool = openSpool;
    this.#runCharacters = runCharacters;
  }

  async add(lines: readonly string[]): Promise<void> {
    for (const line of lines) {
      this.#lines.push(line);
      if ((this.#characters += line.length) < this.#runCharacters) continue;
      const run = this.#openSpool();
      this.#runs.push(run);
      for (const block of this.#blocksInMemory()) await run.append(JSON.stringify(block));
      [this.#lines, this.#characters] = [[], 0];
    }
  }

  /** Each call starts again. */
  async *blocks(): AsyncGenerator<string[]> {
    const readers = [this.#blocksInMemory(), ...this.#runs.map(blocksIn)];
    const runs = readers.map((reader) => ({ reader, lines: [] as string[] }));
    for (;;) {
      for (const run of runs) {
        if (run.lines.length === 0) run.lines = (await run.reader.next()).value ?? [];
      }
      // No run has a later block with a line before the earliest of these ends.
      const [end] = runs.flatMap(({ lines }) => lines.at(-1) ?? []).sort();
      if (end === undefined) return;
      const due = ({ lines }: (typeof runs)[number]): string[] =>
        lines.splice(0, lines.findLastIndex((line) => line <= end) + 1);
      yield runs.flatMap(due).sort();
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.#runs.map((run) => run.close()));
  }

  *#blocksInMemory(): Generator<string[], undefined> {
    yield* inBlocks(this.#lines.sort(), BLOCK.lines, ({ length }) => length, BLOCK.characters);
  }
}

async function* blocksIn(run: Spool): AsyncGenerator<string[], undefined> {
  for await (const block of run.read()) yield JSON.parse(block) as string[];
}
