// The small ZIP archives of Power Query, whose parts are read and written whole.
import { blobOf } from '../blobs.ts';
import { Refusal } from '../refusal.ts';
import type { FileBytes } from '../source/file-bytes.ts';
import type { XmlParts } from '../source/package/xml-parts.ts';
import { unpack, type ZipEntry } from '../source/package/zip.ts';
import { quote } from '../wording.ts';

/** Four times the M that a dataflow can hold. Scanning much more overflows V8's RegExp stack. */
export const LARGEST_PART_MB = 4;

export function checkSize(file: FileBytes, { name, size }: ZipEntry, mostMB: number): void {
  if (size <= mostMB * 2 ** 20) return;
  throw new Refusal(
    'SOURCE',
    `${quote(file.name)} has a part ${quote(name)} of more than ${mostMB} MB, the limit for queries. Move any data that is typed into them to a file of its own.`,
  );
}

/** A byte-order mark stays in the text, so that writing it gives the same bytes. */
export async function readPart(parts: XmlParts, name: string): Promise<string | undefined> {
  const entry = parts.find(name);
  if (!entry) return undefined;
  checkSize(parts.file, entry, LARGEST_PART_MB);
  const bytes = new Uint8Array(entry.size);
  let filled = 0;
  for await (const piece of unpack(parts.file, entry)) {
    bytes.set(piece, filled);
    filled += piece.length;
  }
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch (cause) {
    throw parts.file.damaged(`its part ${quote(name)} is not UTF-8 text`, cause);
  }
}

export async function writeArchive(
  parts: Readonly<Record<string, string | Uint8Array>>,
): Promise<Uint8Array<ArrayBuffer>> {
  const { writeZip } = await import('../source/package/zip-writer.ts');
  const packed = Object.entries(parts).map(([name, content]) => ({
    name,
    content: [
      typeof content === 'string' ? new TextEncoder().encode(content) : new Uint8Array(content),
    ],
  }));
  return new Uint8Array(await (await blobOf(writeZip(packed))).arrayBuffer());
}

/** The `[Content_Types].xml` of a package: types by extension, and then by part. */
export function contentTypes(
  defaults: Readonly<Record<string, string>>,
  overrides: Readonly<Record<string, string>> = {},
): string {
  const types = [
    ...Object.entries(defaults).map(
      ([extension, type]) => `<Default Extension="${extension}" ContentType="${type}" />`,
    ),
    ...Object.entries(overrides).map(
      ([part, type]) => `<Override PartName="/${part}" ContentType="${type}" />`,
    ),
  ];
  return xml(
    `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">${types.join('')}</Types>`,
  );
}

export function xml(root: string, encoding = 'utf-8'): string {
  return `<?xml version="1.0" encoding="${encoding}"?>${root}`;
}
