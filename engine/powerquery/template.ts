// A Power Query template, `.pqt`. A dataflow and a workbook's queries take the same form once read.
import * as z from 'zod';
import { parseJson } from '../mapping/json-file.ts';
import type { Refusal } from '../refusal.ts';
import { FileBytes } from '../source/file-bytes.ts';
import { XmlParts } from '../source/package/xml-parts.ts';
import { quote } from '../wording.ts';
import { contentTypes, readPart, writeArchive } from './archive.ts';
import { scanQueries, type Query } from './m-text.ts';
import { parseSettings, type Settings } from './settings.ts';

const aboutSchema = z.looseObject({
  Name: z.string().nullish(),
  Description: z.string().nullish(),
  Version: z.string().nullish(),
});

export interface Template {
  readonly about: z.output<typeof aboutSchema> & { readonly Name: string };
  /** Exactly as it was read: line endings and any byte-order mark included. */
  readonly m: string;
  /** Those of `m`, in its order. */
  readonly queries: readonly Query[];
  readonly settings: Settings;
  readonly contentTypes?: string;
  /** For a workbook's queries: the table that each one fills, which the user may have renamed. */
  readonly tables?: ReadonlyMap<string, string>;
}

const PARTS = {
  m: 'MashupDocument.pq',
  settings: 'MashupMetadata.json',
  about: 'Metadata.json',
  contentTypes: '[Content_Types].xml',
};
const CONTENT_TYPES = contentTypes({ json: 'application/json', pq: 'application/x-ms-m' });
const EXPORT_AGAIN = 'Get a fresh copy, or export it again from Power Query.';

class TemplateBytes extends FileBytes {
  override damaged(detail: string, cause?: unknown): Refusal {
    return this.refusal(`is damaged or is no template: ${detail}. ${EXPORT_AGAIN}`, cause);
  }
}

export async function readTemplate(fileName: string, blob: Blob): Promise<Template> {
  const file = new TemplateBytes(fileName, blob);
  const parts = await XmlParts.open(file);
  if (parts.find('xl/workbook.xml')) {
    throw file.refusal('is a workbook, not a template. "dvload extract-pqt" makes one from it.');
  }
  const required = async (name: string): Promise<string> => {
    const text = await readPart(parts, name);
    if (text === undefined) throw file.damaged(`it has no ${name}`);
    return text;
  };
  const where = (name: string): string => `${name} in ${quote(fileName)}`;

  const m = await required(PARTS.m);
  const queries = scanQueries(m, quote(fileName));
  if (queries.length === 0) throw file.refusal(`holds no queries. ${EXPORT_AGAIN}`);
  const settings = parseSettings(await required(PARTS.settings), where(PARTS.settings));
  const aboutText = ((await readPart(parts, PARTS.about)) ?? '{}').replace(/^\uFEFF/, '');
  const { data: about } = aboutSchema.safeParse(parseJson(aboutText, 'SOURCE', where(PARTS.about)));
  if (!about) throw file.damaged(`its ${PARTS.about} does not give a name and a version as text`);
  return {
    about: { ...about, Name: about.Name || withoutExtension(fileName) },
    m,
    queries,
    settings,
    contentTypes: await readPart(parts, PARTS.contentTypes),
  };
}

export function writeTemplate(template: Template): Promise<Uint8Array<ArrayBuffer>> {
  const { about } = template;
  return writeArchive({
    [PARTS.m]: template.m,
    [PARTS.settings]: JSON.stringify(template.settings),
    [PARTS.about]: JSON.stringify({
      ...about,
      Description: about.Description ?? '',
      Version: about.Version ?? '1.0.0.0',
    }),
    [PARTS.contentTypes]: template.contentTypes ?? CONTENT_TYPES,
  });
}

export function withoutExtension(fileName: string): string {
  return fileName.replace(/(?<=.)\.[^.]*$/, '');
}

/** The table that Excel fills from a query: it has the query's name, as far as a table may. */
export function tableOf({ tables }: Template, query: string): string {
  const legal = query.replace(/[^\p{L}\p{M}\p{Nd}_.]/gu, '_').replace(/^(?![\p{L}_])/u, '_');
  return tables?.get(query) ?? legal;
}
