import type { Mapping } from '../mapping/mapping.ts';
import { Refusal, type RefusalChoice } from '../refusal.ts';
import { listFaults, quote } from '../wording.ts';

/** A column whose cells could be read in two ways. */
export interface Ambiguity {
  /** Its position in the mapping. */
  readonly column: number;
  readonly reason: string;
  /** What to set in a mapping's file. A screen offers the `choices` in its place. */
  readonly advice: string;
  readonly choices: readonly RefusalChoice[];
}

const HEADING = 'Nothing was loaded, rather than guess';

/** The message lists them all. A screen asks about one at a time, so its buttons need no names. */
export function ambiguityRefusal({ columns }: Mapping, all: readonly Ambiguity[]): Refusal {
  const inColumn = (column: number, text: string): string => {
    const header = columns[column]?.source;
    return header === undefined ? text : `Column ${quote(header)}: ${text}`;
  };
  const problems = all.map(({ column, reason, advice }) => ({
    column,
    message: `${reason} ${advice}`,
  }));
  const faults = problems.map(({ column, message }) => inColumn(column, message));
  const asked = all.find(({ choices }) => choices.length > 0);
  return new Refusal('AMBIGUOUS', listFaults(HEADING, faults), {
    problems,
    reason: asked && inColumn(asked.column, asked.reason),
    choices: asked?.choices,
  });
}
