import { distinctMeanings, type Meanings, type TextFormat } from './text-formats.ts';

/** A cell that is kept to be shown in a message. */
export interface Witness<W extends TextFormat, T> {
  readonly text: string;
  readonly rowNumber: number;
  readonly meanings: Meanings<W, T>;
}

export interface Verdict<W extends TextFormat, T> {
  /** The ways that can read every cell; all of them when none can. */
  readonly ways: readonly W[];
  /** The first cell of each sort that those ways read differently. */
  readonly undecided: readonly Witness<W, T>[];
  /** Cells that between them rule out every way. Empty when the column agrees with itself. */
  readonly rivals: readonly Witness<W, T>[];
}

/**
 * What a column's cells say about how it is written. Cells that the same ways can read, and read
 * alike, all say the same, so only the first of them is kept.
 */
export class Evidence<W extends TextFormat, T> {
  readonly #ways: readonly W[];
  readonly #witnesses = new Map<number, Witness<W, T>>();

  constructor(ways: readonly W[]) {
    this.#ways = ways;
  }

  add(text: string, rowNumber: number, meanings: Meanings<W, T>): void {
    const ways = this.#ways;
    let sort = 0;
    for (const way of ways) {
      const meaning = meanings[way];
      const twin = meaning === undefined ? -1 : ways.findIndex((w) => meanings[w] === meaning);
      sort = sort * (ways.length + 1) + twin + 1;
    }
    if (sort > 0 && !this.#witnesses.has(sort)) {
      this.#witnesses.set(sort, { text, rowNumber, meanings });
    }
  }

  verdict(): Verdict<W, T> {
    const witnesses = [...this.#witnesses.values()];
    let open = this.#ways;
    const proofs: Witness<W, T>[] = [];
    for (const witness of witnesses) {
      const left = open.filter((way) => witness.meanings[way] !== undefined);
      if (left.length < open.length) proofs.push(witness);
      open = left;
    }
    const ways = open.length > 0 ? open : this.#ways;
    return {
      ways,
      undecided: witnesses.filter(({ meanings }) => distinctMeanings(meanings, ways).length > 1),
      rivals: open.length > 0 ? [] : proofs,
    };
  }
}
