import type { ColumnMapping } from '../../../engine/mapping/mapping.ts';

/** A line of the map: its column, or its header while it has none. */
type Line = ColumnMapping | string;

/** Edits that wait for Dataverse. Each follows its line, wherever other edits move that. */
export class SlowEdits {
  readonly #waiting = new Set<{ line: Line | undefined }>();
  readonly #changed: () => void;

  constructor(changed: () => void) {
    this.#changed = changed;
  }

  get pending(): boolean {
    return this.#waiting.size > 0;
  }

  /**
   * Applies the answer unless its line is gone or has a later edit.
   *
   * @param line Absent for an edit that adds a line.
   * @param apply Gets the line's column as it is by then.
   */
  async run<Answer>(
    line: Line | undefined,
    answer: Promise<Answer>,
    apply: (answer: Answer, column: ColumnMapping | undefined) => void,
  ): Promise<void> {
    if (line !== undefined) this.drop(line);
    const edit = { line };
    this.#waiting.add(edit);
    this.#changed();
    try {
      const answered = await answer;
      if (this.#waiting.delete(edit))
        apply(answered, typeof edit.line === 'object' ? edit.line : undefined);
    } finally {
      this.#waiting.delete(edit);
      this.#changed();
    }
  }

  drop(line: Line): void {
    for (const edit of this.#waiting) if (edit.line === line) this.#waiting.delete(edit);
    this.#changed();
  }

  dropAll(): void {
    this.#waiting.clear();
  }

  /** An edit changes a column in its place, or adds or removes one. */
  follow(before: readonly ColumnMapping[], after: readonly ColumnMapping[]): void {
    for (const edit of this.#waiting) {
      if (typeof edit.line !== 'object' || after.includes(edit.line)) continue;
      if (after.length === before.length) edit.line = after[before.indexOf(edit.line)];
      else this.#waiting.delete(edit);
    }
  }
}
