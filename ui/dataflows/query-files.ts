// The files that the Dataflows tab saves.
import {
  exportMapping,
  portabilityNotes,
  queryFor,
  starterTemplate,
} from '../../engine/powerquery/export-mapping.ts';
import { fileStem } from '../../engine/powerquery/file-stems.ts';
import { writeQueryWorkbook } from '../../engine/powerquery/query-workbook.ts';
import { writeTemplate, type Template } from '../../engine/powerquery/template.ts';
import { findWorkbookQueries } from '../../engine/powerquery/workbook-queries.ts';
import { quote } from '../../engine/wording.ts';
import type { NamedBlob } from '../host.ts';
import { workbookFile } from '../state/run/downloads.ts';
import type { WindowSession } from '../state/session.ts';

export async function queryWorkbookFile(template: Template): Promise<NamedBlob> {
  return workbookFile(fileStem(template.about.Name), [await writeQueryWorkbook(template)]);
}

export async function templateFile(template: Template): Promise<NamedBlob> {
  return fileOf(template, 'pqt', await writeTemplate(template));
}

export function mFile(template: Template): NamedBlob {
  return fileOf(template, 'pq', template.m);
}

function fileOf({ about }: Template, extension: string, content: BlobPart): NamedBlob {
  // With no type, a browser may take it for text and add an extension of its own.
  const blob = new Blob([content], { type: 'application/octet-stream' });
  return { name: `${fileStem(about.Name)}.${extension}`, blob };
}

/**
 * Import's mapping, on the query that it reads: one of `open`, or else of its source workbook.
 * Where there is none, a new query has its columns.
 */
export async function mappingAsTemplate(
  { draft, sources, target }: WindowSession,
  open: Template | undefined,
): Promise<{ file: NamedBlob; notes: string[] }> {
  const mapping = draft.toSave;
  if (!mapping) throw new Error('Map a file in Import first.');
  const { document } = sources;
  const base =
    open ?? (document && (await findWorkbookQueries(document.name, document.blob)))?.template;
  const query = base && queryFor(base, mapping);
  const isNew = !base || query === undefined;
  const template = isNew ? starterTemplate(mapping) : base;
  const name = query ?? template.queries[0]?.name ?? '';
  const exported = exportMapping(template, name, mapping, target.table.value);
  const rowless = `No query behind these rows was found, so ${quote(name)} has their columns and no source. Give it one in the dataflow, or open their saved workbook here and export again.`;
  return {
    file: await templateFile(exported.template),
    notes: [...(isNew ? [rowless] : portabilityNotes(template)), ...exported.notes],
  };
}
