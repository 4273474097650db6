// The files of a table's export.
import { blobOf } from '../../engine/blobs.ts';
import type { TableRequest } from '../../engine/export/selection.ts';
import { openTableExport } from '../../engine/jobs/export-table.ts';
import { count } from '../../engine/wording.ts';
import { mappingFile, workbookFile } from '../state/run/downloads.ts';
import type { ExportWork } from './file-maker.ts';
import type { FileKind } from './record-choice.ts';

const REVIEW =
  'Review shows what will change before anything is written. Only the cells that you edited are written, and a row that you delete deletes no record.';

const NEXT: Readonly<Record<FileKind, readonly string[]>> = {
  xlsx: [
    'Open it in Excel. Edit cells, and add rows at the end of the table. Keep its two hidden columns.',
    'Save it, and drop it on Import.',
    REVIEW,
  ],
  csv: [
    'Edit the CSV file. Keep its last two columns, which tell dvload what was exported.',
    'Drop it on Import together with the mapping, since a CSV file cannot hold one.',
    REVIEW,
  ],
  template: [
    'Give it to whoever has the data. Its second sheet explains each column.',
    'When it has been filled in, drop it on Import.',
    'Review shows the new records before anything is written.',
  ],
};

export function tableFiles(request: TableRequest, kind: FileKind): ExportWork['make'] {
  const stem = kind === 'template' ? `${request.entitySet}-template` : request.entitySet;
  return async (job) => {
    const opened = await openTableExport({ ...job, request, form: kind === 'csv' ? kind : 'xlsx' });
    const { mapping, table, columns } = opened.sheet;
    const files =
      kind === 'csv'
        ? [
            { name: `${stem}.csv`, blob: await blobOf(opened.bytes(), 'text/csv') },
            mappingFile(mapping),
          ]
        : [await workbookFile(stem, opened.bytes())];
    const what = kind === 'template' ? 'A blank template' : count(opened.total, 'record');
    const summary = `${what} of ${table.displayName}, with ${count(columns.length, 'column')}.`;
    return { files, summary, next: NEXT[kind] };
  };
}
