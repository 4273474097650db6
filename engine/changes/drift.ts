import { quote } from '../wording.ts';

export const DRIFT = 'DRIFT';

/** A record that is no longer as its change expects. */
export interface Drift {
  readonly id: string;
  /** Empty where no single column is at fault, as for a record that is gone. */
  readonly cells: readonly {
    /** The logical name. */
    readonly column: string;
    readonly displayName: string;
    /** What the column held when the change was planned. */
    readonly expected: string;
    /** What it holds now. */
    readonly found: string;
    /** What the change would have written. */
    readonly planned?: string;
  }[];
}

/** Such as `Name was "Old", and is now "Theirs".` */
export function driftInWords({ cells }: Drift): string {
  const shown = (text: string): string => (text === '' ? 'empty' : quote(text));
  const sentences = cells.map(({ displayName, expected, found, planned }) => {
    const unwritten = planned === undefined ? '' : ` It was to become ${shown(planned)}.`;
    return `${displayName} was ${shown(expected)}, and is now ${shown(found)}.${unwritten}`;
  });
  return sentences.join(' ');
}
