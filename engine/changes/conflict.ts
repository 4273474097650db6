import { quote } from '../wording.ts';

/** An exported row that differs from its record, which has changed in the meantime. */
export interface Conflict {
  readonly id: string;
  /** Names the record as it is now, so that leave to overwrite it lapses if it changes again. */
  readonly version: string;
  /** What people call the record. */
  readonly name?: string;
  /** In the mapping's time zone. */
  readonly modifiedOn: string;
  readonly modifiedBy?: string;
  readonly cells: readonly {
    readonly column: string;
    /** What both sides started from. Without it, either side may be the one that changed. */
    readonly exported?: string;
    readonly file: string;
    readonly dataverse: string;
  }[];
}

export function conflictIn(
  problems: readonly { conflict?: Conflict }[] = [],
): Conflict | undefined {
  return problems.find(({ conflict }) => conflict)?.conflict;
}

/** Such as `Main Phone: the file has "555 0100", and Dataverse has nothing. It was "555 0199".` */
export function conflictInWords({ cells }: Conflict): string[] {
  const shown = (text: string): string => (text === '' ? 'nothing' : quote(text));
  return cells.map(({ column, exported, file, dataverse }) => {
    const before = exported === undefined ? '' : ` It was ${exported ? quote(exported) : 'empty'}.`;
    return `${column}: the file has ${shown(file)}, and Dataverse has ${shown(dataverse)}.${before}`;
  });
}

/** Such as "changed on 2026-03-02 09:30:00 by Sandbox Salesperson". */
export function lastChange({ modifiedOn, modifiedBy }: Conflict): string {
  return `changed on ${modifiedOn}${modifiedBy ? ` by ${modifiedBy}` : ''}`;
}
