import { CHANGE_SET_EXTENSION, changeSetBlob } from '../../../engine/changes/change-set-file.ts';
import type { ChangeSet } from '../../../engine/changes/change-set.ts';
import type { JournalStore } from '../../../engine/journal/store.ts';
import type { Mapping } from '../../../engine/mapping/mapping.ts';
import { formatMapping, parseMapping } from '../../../engine/mapping/parse-mapping.ts';
import { changesWorkbook } from '../../../engine/report/changes-workbook.ts';
import { failedRowsWorkbook } from '../../../engine/report/failed-rows-workbook.ts';
import { reportStem, stemOf } from '../../../engine/report/file-names.ts';
import { runLogLines } from '../../../engine/report/run-log.ts';
import type { NamedBlob } from '../../host.ts';
import type { Ended } from './ended.ts';
import type { Reviewed } from './review.ts';

export type Reported = Pick<Ended, 'state' | 'result' | 'journal'>;

const WORKBOOK = 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet';

export function workbookFile(stem: string, bytes: Uint8Array): NamedBlob {
  return { name: `${stem}.xlsx`, blob: new Blob([new Uint8Array(bytes)], { type: WORKBOOK }) };
}

/** Refuses a mapping that could not be opened again. */
export function mappingFile(mapping: Mapping, name?: string): NamedBlob {
  const blob = new Blob([formatMapping(parseMapping(mapping))], { type: 'application/json' });
  return { name: name ?? `${mapping.targetEntitySet}.dvmap.json`, blob };
}

export async function changesFile(reviewed: Reviewed): Promise<NamedBlob> {
  const stem = stemOf(reviewed.state.run.source.name);
  return workbookFile(`changes_${stem}`, await changesWorkbook([{ ...reviewed, step: undefined }]));
}

export async function changeSetFile(name: string, changeSet: ChangeSet): Promise<NamedBlob> {
  return { name: stemOf(name) + CHANGE_SET_EXTENSION, blob: await changeSetBlob(changeSet) };
}

function stemOfRun({ state, result }: Reported): string {
  return reportStem(state.run.source.name, Date.parse(result.finishedAt));
}

export async function failedRowsFile(ended: Reported): Promise<NamedBlob> {
  return workbookFile(`failed_${stemOfRun(ended)}`, await failedRowsWorkbook(ended.state));
}

export async function logFile(journals: JournalStore, ended: Reported): Promise<NamedBlob> {
  const { state, result, journal: name = '' } = ended;
  const parts: string[] = [];
  for await (const lines of runLogLines(journals, { name, state }, result)) {
    if (lines.length > 0) parts.push(`${lines.join('\n')}\n`);
  }
  return {
    name: `${stemOfRun(ended)}.jsonl`,
    blob: new Blob(parts, { type: 'application/jsonl' }),
  };
}
