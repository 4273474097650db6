import type { SheetEditing } from '../../ui/workbook.ts';
import { activeCell, fill } from './active-cell.ts';
import { addExport } from './add-export.ts';
import { headerRowOf, placesOf } from './exported-places.ts';
import { ownNotes } from './note-sheets.ts';
import { ownColumns } from './own-columns.ts';
import { takeSnapshot } from './snapshot.ts';
import { inExcel } from './workbook-context.ts';

export const sheetEditing: SheetEditing = {
  ...{ activeCell, addExport, fill },
  placesOf: (tag) => inExcel((context) => placesOf(context, tag)),
  snapshot: takeSnapshot,
  notes: async () => (await inExcel(ownNotes)) ?? {},
  addColumns: (place, headers) =>
    inExcel(async (context) => {
      await ownColumns(context, place, await headerRowOf(context, place), headers);
    }),
  onSelectionChange: (listener) =>
    Office.context.document.addHandlerAsync(Office.EventType.DocumentSelectionChanged, listener),
};
