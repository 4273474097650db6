// What publishing does to the sheet: before the review, and after the run.
import { groupBy } from '../../engine/collections.ts';
import { isAsOriginal } from '../../engine/export/original.ts';
import { ExportLayout } from '../../engine/plan/load-back/export-layout.ts';
import { rowOutcomes } from '../../engine/report/row-outcomes.ts';
import { isBlank } from '../../engine/source/cell.ts';
import type { SourceRow } from '../../engine/source/source.ts';
import { isGuid } from '../../engine/values/guid.ts';
import { count, quote } from '../../engine/wording.ts';
import type { Ended } from '../state/run/ended.ts';
import { mappingKey } from '../state/run/load.ts';
import { addStatusColumns, changeSheet } from './live-sheet.ts';
import type { Editing, ExportedSheet, SheetDraft } from './live-sheet.ts';
import { renewRows } from './refresh-sheet.ts';
import { labelOf, matchResults, newLabel } from './row-results.ts';

const SHOWN = ['Created', 'Updated', 'Failed', 'Unknown'];

/** Labels the new rows, so that each gets its id even if it is edited before the run has ended. */
export async function labelNewRows(context: Editing, sheet: ExportedSheet): Promise<void> {
  await addStatusColumns(context, sheet);
  await changeSheet(context, sheet, (draft) => {
    const rows = new Set(newRows(draft));
    for (const row of draft.rows) {
      if (rows.has(row)) draft.setStatus(row, 'New', newLabel());
      else if (labelOf(row, draft)) draft.setStatus(row);
    }
  });
}

/** Those with no id, and those that share one with an unedited row. */
function newRows({ rows, layout }: SheetDraft): SourceRow[] {
  const columns = [...layout.exported];
  const isUnedited = (row: SourceRow): boolean =>
    columns.every(([name, at]) => {
      const kept = layout.original(row)?.cells[name];
      return kept && isAsOriginal(row.cells[at] ?? null, kept);
    });
  const filled = rows.filter(({ cells }) => columns.some(([, at]) => !isBlank(cells[at] ?? null)));
  return [...groupBy(filled, (row) => layout.idText(row))].flatMap(([id, group]) => {
    if (!isGuid(id)) return group;
    const original = group.length > 1 && group.find(isUnedited);
    return original ? group.filter((row) => row !== original) : [];
  });
}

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
      if (status ?? (ended.document && !labelOf(row, draft))) draft.setStatus(row, status, message);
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
