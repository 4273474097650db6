import { ExportLayout } from '../../engine/plan/load-back/export-layout.ts';
import { rowOutcomes } from '../../engine/report/row-outcomes.ts';
import { count, quote } from '../../engine/wording.ts';
import { inScreenWords } from '../controls/messages.ts';
import type { Ended } from '../state/run/ended.ts';
import { mappingKey } from '../state/run/load.ts';
import { addStatusColumns, changeSheet } from './live-sheet.ts';
import type { Editing, ExportedSheet } from './live-sheet.ts';
import { renewRows } from './refresh-sheet.ts';
import { labelOf, matchResults } from './row-results.ts';

const SHOWN = ['Created', 'Updated', 'Failed', 'Unknown'];

/** Puts a run's results beside their rows, renews the rows that it wrote, and says so. */
export async function showResults(
  context: Editing,
  sheet: ExportedSheet,
  ended: Ended,
): Promise<string> {
  const { mapping, state, lines, journal: name = '' } = ended;
  const all = await rowOutcomes(context.host.journals(mappingKey(mapping)), { name, state });
  const outcomes = new Map([...all].filter(([, { status }]) => SHOWN.includes(status)));
  const { headers } = state.run.source;
  const rows = [...lines, ...state.inDoubt.values()].flatMap(({ row }) => row ?? []);
  const once = new Map(rows.map((row) => [row.index, row]));
  const loaded = { headers, layout: new ExportLayout(mapping, headers), rows: [...once.values()] };

  await addStatusColumns(context, sheet);
  const placed = await changeSheet(context, sheet, (draft) => {
    const matched = matchResults(loaded, outcomes, draft);
    for (const row of draft.rows) {
      const { status, id, message } = matched.get(row) ?? {};
      // A run of drifted rows adds to the results of the run before it. A resume needs the labels.
      if (status ?? (ended.document && !labelOf(row, draft)))
        draft.setStatus(row, status, message && inScreenWords(message));
      if (id && (status === 'Created' || id.endsWith(sheet.tag)))
        draft.set(row, draft.layout.idAt, id);
    }
    return matched.size;
  });
  const written = [...outcomes.values()].flatMap(({ status, id }) =>
    id && (status === 'Created' || status === 'Updated') ? id : [],
  );
  if (written.length > 0) await renewRows(context, sheet, new Set(written));
  const lost = outcomes.size - placed;
  const remark =
    lost > 0
      ? ` ${count(lost, 'row has', 'rows have')} been deleted or changed past knowing since the review, and got no result.`
      : '';
  return `The results are beside the rows in ${quote(sheet.place.sheet)}.${remark}`;
}
