// The bytes in which a workbook keeps its queries (MS-QDEFF): a version, and then a ZIP package,
// permissions, metadata and the permissions' signature, each behind its length.
import { Refusal } from '../refusal.ts';
import { FileBytes } from '../source/file-bytes.ts';
import { XmlParser } from '../source/package/xml-parser.ts';
import { XmlParts } from '../source/package/xml-parts.ts';
import { quote } from '../wording.ts';
import { contentTypes, readPart, writeArchive, xml } from './archive.ts';

/** What Excel notes about a query, by `Entry` type. A value starts with a letter for its type. */
export type Entries = ReadonlyMap<string, string>;

export interface DataMashup {
  readonly m: string;
  /** Decides how the queries read numbers and dates from text. */
  readonly culture?: string;
  /** By query. */
  readonly entries: ReadonlyMap<string, Entries>;
}

const VERSION = 0;
const FORMULAS = 'Formulas/Section1.m';
const CONFIGURATION = 'Config/Package.xml';
const ITEM_PREFIX = 'Section1/';
const SCHEMAS =
  'xmlns:xsd="http://www.w3.org/2001/XMLSchema" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"';
const PERMISSIONS = xml(
  `<PermissionList ${SCHEMAS}><CanEvaluateFuturePackages>false</CanEvaluateFuturePackages><FirewallEnabled>true</FirewallEnabled><WorkbookGroupType xsi:nil="true" /></PermissionList>`,
);

export function damagedQueries(workbookName: string, detail: string, cause?: unknown): Refusal {
  return new Refusal(
    'SOURCE',
    `The queries in ${quote(workbookName)} are damaged: ${detail}. Get a fresh copy, or open it in Excel and save it again.`,
    { cause },
  );
}

/** The package is no file of the user's, so advice on archives would mislead. */
class PackageBytes extends FileBytes {
  override refusal(rest: string, cause?: unknown): Refusal {
    return damagedQueries(this.name, `their package ${rest.replace(/\. [A-Z][^"]*$/, '')}`, cause);
  }

  override damaged(detail: string, cause?: unknown): Refusal {
    return damagedQueries(this.name, `in their package, ${detail}`, cause);
  }
}

/** Only the package must be sound: no checksum covers the rest, and the M text can do without it. */
export async function readDataMashup(
  workbookName: string,
  bytes: Uint8Array<ArrayBuffer>,
): Promise<DataMashup & { warnings: string[] }> {
  const [zip, , metadata] = sections(bytes);
  if (!zip) throw damagedQueries(workbookName, 'their DataMashup is truncated');
  const parts = await XmlParts.open(new PackageBytes(workbookName, new Blob([zip])));
  const m = (await readPart(parts, FORMULAS)) ?? (await readPart(parts, 'Formulas/Section1.pq'));
  if (m === undefined) throw parts.file.damaged(`${FORMULAS} is missing`);
  const culture = /<Culture>([\w-]+)</.exec((await readPart(parts, CONFIGURATION)) ?? '')?.[1];

  const warnings: string[] = [];
  const version = new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
  if (version !== VERSION) {
    warnings.push(
      `The queries are stored in version ${version} of their format, and dvload knows version ${VERSION}. Check them in Power Query.`,
    );
  }
  const [itemsXml] = metadata ? sections(metadata) : [];
  const entries = itemsXml && readEntries(parts.file, itemsXml);
  if (!entries) {
    warnings.push(
      'The workbook does not say legibly which queries load to a sheet, so all are taken to load.',
    );
  }
  return { m, culture, entries: entries ?? new Map(), warnings };
}

/** What follows a version, up to the first section that is cut off. */
function sections(bytes: Uint8Array<ArrayBuffer>): Uint8Array<ArrayBuffer>[] {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const found: Uint8Array<ArrayBuffer>[] = [];
  for (let start = 8; start <= bytes.length && found.length < 3;) {
    const end = start + view.getUint32(start - 4, true);
    if (end > bytes.length) break;
    found.push(bytes.subarray(start, end));
    start = end + 4;
  }
  return found;
}

function readEntries(file: FileBytes, bytes: Uint8Array): Map<string, Entries> | undefined {
  const byQuery = new Map<string, Entries>();
  let entries = new Map<string, string>();
  let text = '';
  const parser = new XmlParser(file, 'metadata', {
    open(name, { Type = '', Value = '' }) {
      text = '';
      if (name === 'Item') entries = new Map();
      if (name === 'Entry') entries.set(Type, Value);
    },
    text: (run) => (text += run),
    close(name) {
      // A query's steps have items too, one level further down.
      const [, query, step] = text.split('/');
      if (name !== 'ItemPath' || query === undefined || step !== undefined) return;
      byQuery.set(decodeURIComponent(query), entries);
    },
  });
  try {
    parser.write(new TextDecoder().decode(bytes));
    parser.close();
    return byQuery;
  } catch (error) {
    if (error instanceof Refusal || error instanceof URIError) return undefined;
    throw error;
  }
}

/** `culture` and the entries' values go into XML as they are. */
export async function writeDataMashup(mashup: DataMashup): Promise<Uint8Array<ArrayBuffer>> {
  const zip = await writeArchive({
    [CONFIGURATION]: xml(
      `<Package ${SCHEMAS}><Version>2.72.5556.181</Version><MinVersion>2.21.0.0</MinVersion><Culture>${mashup.culture ?? 'en-US'}</Culture></Package>`,
    ),
    '[Content_Types].xml': contentTypes({ xml: 'text/xml', m: 'application/x-ms-m' }),
    [FORMULAS]: mashup.m,
  });
  const items = [...mashup.entries].map(([query, entries]) => {
    // Half a surrogate pair, which M can spell, has no encoding in a path.
    const path = ITEM_PREFIX + encodeURIComponent(query.replace(/\p{Cs}/gu, '\uFFFD'));
    return item('Formula', `<ItemPath>${path}</ItemPath>`, entries);
  });
  const itemsXml = xml(
    `<LocalPackageMetadataFile ${SCHEMAS}><Items>${item('AllFormulas', '<ItemPath />', new Map())}${items.join('')}</Items></LocalPackageMetadataFile>`,
  );
  const metadata = await framed(itemsXml, await writeArchive({}));
  // The signature is bound to one Windows user, so none is written.
  return framed(zip, PERMISSIONS, metadata, '');
}

function item(type: string, path: string, entries: Entries): string {
  const stable = [...entries].map(([name, value]) => `<Entry Type="${name}" Value="${value}" />`);
  return `<Item><ItemLocation><ItemType>${type}</ItemType>${path}</ItemLocation><StableEntries>${stable.join('')}</StableEntries></Item>`;
}

async function framed(...contents: BlobPart[]): Promise<Uint8Array<ArrayBuffer>> {
  const uint32 = (value: number): BlobPart =>
    Uint8Array.of(value, value >> 8, value >> 16, value >> 24);
  const sections = contents.map((content) => new Blob([content]));
  const parts = [uint32(VERSION), ...sections.flatMap((one) => [uint32(one.size), one])];
  return new Uint8Array(await new Blob(parts).arrayBuffer());
}
