import type { FileHandle } from 'node:fs/promises';

const PIECE_BYTES = 1024 * 1024;

/** An object of its own, since the handle must outlive whatever reads it. */
interface Copy {
  readonly handle: FileHandle;
}

// A `File` has no `close`, and a server reads many in its life.
const unused = new FinalizationRegistry<FileHandle>(
  (handle) => void handle.close().catch(() => undefined),
);

/** A `File` like `original`, which reads its bytes from `handle` and closes that once unused. */
export function copiedFile(original: File, handle: FileHandle): File {
  const copy = { handle };
  unused.register(copy, handle);
  return new CopiedFile(original, original, copy, 0);
}

/**
 * Node reads a `Blob` from disk only by its path, and the copy has none. What goes past these
 * methods, as `new Blob([file])` does, reads the original, and fails if that has changed.
 */
class CopiedFile extends File {
  readonly #copy: Copy;
  readonly #start: number;

  constructor(original: Blob, { name, lastModified }: File, copy: Copy, start: number) {
    super([original], name, { lastModified, type: original.type });
    this.#copy = copy;
    this.#start = start;
  }

  override slice(start = 0, end = this.size, type?: string): Blob {
    const from = start < 0 ? Math.max(this.size + start, 0) : start;
    return new CopiedFile(super.slice(start, end, type), this, this.#copy, this.#start + from);
  }

  override async bytes(): Promise<Uint8Array<ArrayBuffer>> {
    const bytes = new Uint8Array(this.size);
    const { bytesRead } = await this.#copy.handle.read(bytes, 0, this.size, this.#start);
    if (bytesRead < this.size) throw new Error(`The copy of ${this.name} could not be read.`);
    return bytes;
  }

  override async arrayBuffer(): Promise<ArrayBuffer> {
    return (await this.bytes()).buffer;
  }

  override async text(): Promise<string> {
    return new TextDecoder().decode(await this.bytes());
  }

  override stream(): ReadableStream<Uint8Array<ArrayBuffer>> {
    let done = 0;
    return new ReadableStream({
      pull: async (controller) => {
        if (done >= this.size) return controller.close();
        controller.enqueue(await this.slice(done, (done += PIECE_BYTES)).bytes());
      },
    });
  }
}
