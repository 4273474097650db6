import { yieldToEventLoop } from '../../event-loop.ts';
import { Refusal } from '../../refusal.ts';
import { quote } from '../../wording.ts';
import { markedEncoding } from '../byte-order-mark.ts';
import type { FileBytes } from '../file-bytes.ts';
import { type PlainForm, type XmlListener, XmlParser } from './xml-parser.ts';
import { readZipDirectory, unpack, type ZipEntry } from './zip.ts';

export interface Relationship {
  readonly id: string;
  /** The last word of the type, which the strict and transitional formats share. */
  readonly kind: string;
  readonly path: string;
}

/** Part names ignore case, and writers disagree on whether to percent-encode them. */
function partKey(path: string): string {
  const key = path.replace(/^\/+/, '').toLowerCase();
  try {
    return decodeURIComponent(key);
  } catch {
    return key;
  }
}

/** The XML parts of an Office file, each read as a stream. */
export class XmlParts {
  readonly file: FileBytes;
  readonly #entries = new Map<string, ZipEntry>();

  static async open(file: FileBytes): Promise<XmlParts> {
    return new XmlParts(file, await readZipDirectory(file));
  }

  private constructor(file: FileBytes, entries: readonly ZipEntry[]) {
    this.file = file;
    for (const entry of entries) {
      const twin = this.#entries.get(partKey(entry.name));
      if (twin && twin.crc !== entry.crc) throw file.damaged(`it holds ${quote(entry.name)} twice`);
      this.#entries.set(partKey(entry.name), entry);
    }
  }

  find(path: string): ZipEntry | undefined {
    return this.#entries.get(partKey(path));
  }

  async *text(path: string): AsyncGenerator<string> {
    const entry = this.find(path);
    if (!entry) throw this.file.damaged(`its part ${quote(path)} is missing`);
    let decoder: InstanceType<typeof TextDecoder> | undefined;
    try {
      for await (const bytes of unpack(this.file, entry)) {
        // The format allows only UTF-8 and UTF-16, and XML gives the latter a mark.
        decoder ??= new TextDecoder(markedEncoding(bytes), {
          fatal: true,
        });
        await yieldToEventLoop();
        yield decoder.decode(bytes, { stream: true });
      }
      decoder?.decode();
    } catch (error) {
      if (error instanceof Refusal) throw error;
      throw this.file.damaged(`its part ${quote(path)} is not valid text`, error);
    }
  }

  async read(
    path: string,
    listener: XmlListener,
    options: { plain?: PlainForm; text?: AsyncIterable<string> } = {},
  ): Promise<void> {
    const parser = new XmlParser(this.file, path, listener, options.plain);
    for await (const piece of options.text ?? this.text(path)) parser.write(piece);
    parser.close();
  }

  /** What a part refers to inside the file. The file's own relationships have the path ''. */
  async relationships(path: string): Promise<Relationship[]> {
    const folder = path.slice(0, path.lastIndexOf('/') + 1);
    const listPath = `${folder}_rels/${path.slice(folder.length)}.rels`;
    const found: Relationship[] = [];
    if (!this.find(listPath)) return found;
    await this.read(listPath, {
      open(name, { Id = '', Type = '', Target = '', TargetMode }) {
        if (name !== 'Relationship' || TargetMode === 'External') return;
        const kind = Type.slice(Type.lastIndexOf('/') + 1);
        found.push({ id: Id, kind, path: new URL(Target, `file:///${folder}`).pathname.slice(1) });
      },
    });
    return found;
  }
}
