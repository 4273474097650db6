import { chunk } from '../../collections.ts';
import { isReference, type Field } from '../../dataverse/records/record.ts';
import { cellText } from '../../values/cell-text.ts';
import type { Settled } from '../../apply/write-queue.ts';
import type { Change } from '../../changes/change.ts';
import type { ConvertedRow } from '../convert.ts';
import type { Problem } from '../../changes/problem.ts';
import type { RowFlowOptions } from '../row-flow.ts';
import type { Input } from '../survey.ts';

const LINKS_AT_ONCE = 2000;

/**
 * Gives new records the links that had to wait for other rows, along with the rest of their second
 * write. A link to a row that is still to come goes on waiting.
 */
export async function linkRows(options: RowFlowOptions): Promise<void> {
  const { journal, converter, matches, control } = options;
  const writer = options.createWriter(false, (settled) => {
    for (const { change, fate } of settled) if (fate.kind === 'written') matches.written(change);
    options.onProgress();
  });
  try {
    for (const creates of chunk([...journal.state.awaitingLinks.values()], LINKS_AT_ONCE)) {
      if (control.halted) break;
      const rows = creates.flatMap((create) => {
        const converted = create.row && converter.convert(create.row);
        return converted?.awaited.length === 0 ? { create, converted } : [];
      });
      // A later row with the same key is planned against what this write leaves.
      const followed = rows.filter(({ converted }) => matches.hasLaterRows(converted.row.index));
      await matches.recordsFor(followed.map(({ converted }) => converted));

      const links: Change[] = [];
      const hopeless: Settled[] = [];
      for (const { create, converted } of rows) {
        const change = secondWrite(create, converted, matches.hasLaterRows(converted.row.index));
        const [problem] = converted.problems;
        if (problem) hopeless.push({ change, fate: { kind: 'refused', problem } });
        else links.push(change);
      }
      if (hopeless.length > 0) {
        await journal.intend(hopeless.map(({ change }) => change));
        await journal.settle(hopeless);
      }
      await writer.submit(links);
    }
  } finally {
    await writer.drain();
  }
}

/** A row that it points at may have found another record than the one that was planned for it. */
function secondWrite(create: Change, { row, fields }: ConvertedRow, isFollowed: boolean): Change {
  const { table, id, afterwards = {} } = create;
  const values = Object.fromEntries(
    Object.entries(afterwards).map(([name, planned]): [string, Field] => [
      name,
      isReference(planned) ? (fields[name] ?? planned) : planned,
    ]),
  );
  const link = { purpose: 'link', action: 'update', row, table, id, values } as const;
  return isFollowed ? { ...link, isFollowed } : link;
}

/** For a link that has to be written now, to a row that has not been. */
export function unreachableLink({ label, mapping, cellOf }: Input, { row }: ConvertedRow): Problem {
  return {
    code: 'LOOKUP',
    column: label,
    target: mapping.target,
    value: cellText(cellOf(row.cells)),
    cause:
      'is a row of this file that cannot be loaded before this one, and the link cannot be set afterwards. Break the cycle, or load this row again once that one is in.',
  };
}
