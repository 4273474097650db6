// Reads the queries that a workbook holds.
import { FileBytes } from '../source/file-bytes.ts';
import { identifyFormat } from '../source/file-format.ts';
import { XmlParts } from '../source/package/xml-parts.ts';
import { readZipDirectory } from '../source/package/zip.ts';
import { quote } from '../wording.ts';
import { checkSize, LARGEST_PART_MB } from './archive.ts';
import { damagedQueries, readDataMashup, type DataMashup } from './data-mashup.ts';
import { scanQueries, type Query } from './m-text.ts';
import { newSettings, type QuerySettings } from './settings.ts';
import { withoutExtension, type Template } from './template.ts';

export interface WorkbookQueries {
  readonly template: Template;
  /** The part of the workbook that holds them. */
  readonly part: string;
  readonly warnings: readonly string[];
}

/** Room for a declaration and the opening tag. */
const HEAD_CHARACTERS = 1024;
/** Base64 in UTF-16 takes nearly three bytes for each one that it holds. */
const LARGEST_ITEM_MB = LARGEST_PART_MB * 4;

export async function readWorkbookQueries(fileName: string, blob: Blob): Promise<WorkbookQueries> {
  const found = await findWorkbookQueries(fileName, blob);
  if (found) return found;
  throw new FileBytes(fileName, blob).refusal(
    'holds no Power Query queries. Choose a workbook that lists some under Data > Queries & Connections.',
  );
}

/** `undefined` for a sound file that has none. */
export async function findWorkbookQueries(
  fileName: string,
  blob: Blob,
): Promise<WorkbookQueries | undefined> {
  const file = new FileBytes(fileName, blob);
  if ((await identifyFormat(file)) !== 'zip') return undefined;
  const parts = await XmlParts.open(file);
  for (const entry of await readZipDirectory(file)) {
    const part = entry.name;
    if (!/^\/?customXml\/item\d+\.xml$/i.test(part) || !(await isDataMashup(parts, part))) continue;
    checkSize(file, entry, LARGEST_ITEM_MB);
    const { warnings, ...mashup } = await readDataMashup(fileName, await decode(parts, part));
    const queries = scanQueries(mashup.m, quote(fileName));
    // Excel keeps the part after its last query is deleted.
    if (queries.length > 0)
      return { template: toTemplate(fileName, mashup, queries), part, warnings };
  }
  return undefined;
}

/** Other programs keep items beside it, of any size, which are not read further. */
async function isDataMashup(parts: XmlParts, path: string): Promise<boolean> {
  let head = '';
  for await (const piece of parts.text(path)) {
    head += piece;
    if (head.length >= HEAD_CHARACTERS) break;
  }
  return /<(\w+:)?DataMashup[\s>]/.test(head.slice(0, HEAD_CHARACTERS));
}

async function decode(parts: XmlParts, path: string): Promise<Uint8Array<ArrayBuffer>> {
  let base64 = '';
  await parts.read(path, { open: () => undefined, text: (run) => (base64 += run) });
  try {
    return Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  } catch (cause) {
    throw damagedQueries(parts.file.name, `${path} does not hold base64`, cause);
  }
}

function toTemplate(fileName: string, mashup: DataMashup, queries: readonly Query[]): Template {
  const entry = (query: string, type: string): string | undefined =>
    mashup.entries.get(query)?.get(type)?.slice(1);
  const fills = (query: string): boolean =>
    entry(query, 'FillEnabled') === '1' || entry(query, 'FillToDataModelEnabled') === '1';
  const names = queries.map(({ name }) => name);
  // Where nothing is loaded yet, any table may be meant to be.
  const isLoaded = names.some(fills)
    ? fills
    : (query: string): boolean => (entry(query, 'ResultType') ?? 'Table') === 'Table';
  const settings = names.map((name): QuerySettings & { QueryName: string } => ({
    QueryName: name,
    QueryGroupId: null,
    LastKnownResultTypeName: entry(name, 'ResultType') ?? null,
    LoadEnabled: isLoaded(name),
  }));
  return {
    about: { Name: withoutExtension(fileName) },
    m: mashup.m,
    queries,
    settings: newSettings(settings, mashup.culture),
    tables: new Map(
      names.flatMap((name) => {
        const table = entry(name, 'FillTarget');
        return table && entry(name, 'FillEnabled') !== '0' ? [[name, table] as const] : [];
      }),
    ),
  };
}
