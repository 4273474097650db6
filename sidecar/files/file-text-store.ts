import { close, readSync, writeSync } from 'node:fs';
import type { TextStore } from '../../engine/changes/overflow.ts';
import { openNamelessSync } from './nameless-file.ts';

/** Short texts are written and read together, and most are read in the order that they came in. */
const PAGE_CHARACTERS = 16_000;

/** Its text is absent once it is in the file. */
interface Page {
  text: string | undefined;
  position: number;
  bytes: number;
}

const unused = new FinalizationRegistry<number>((descriptor) => close(descriptor, () => undefined));

/** Keeps texts in a temporary file, which is closed once nothing can read them any more. */
export function fileTextStore(): TextStore {
  const file = new PagedFile();
  return (text) => file.add(text);
}

class PagedFile {
  #descriptor: number | undefined;
  #size = 0;
  #isFull = false;
  #filling: Page = { text: '', position: 0, bytes: 0 };
  #lastRead: { page: Page; text: string } | undefined;

  add(text: string): () => string {
    const page = this.#filling;
    const start = page.text?.length ?? 0;
    const end = start + text.length;
    page.text = (page.text ?? '') + text;
    if (end >= PAGE_CHARACTERS) {
      this.#write(page, page.text);
      this.#filling = { text: '', position: 0, bytes: 0 };
    }
    return () => (page.text ?? this.#read(page)).slice(start, end);
  }

  #write(page: Page, text: string): void {
    if (this.#isFull) return;
    try {
      if (this.#descriptor === undefined) {
        this.#descriptor = openNamelessSync();
        unused.register(this, this.#descriptor);
      }
      const bytes = Buffer.from(text);
      for (let done = 0; done < bytes.length;) done += writeSync(this.#descriptor, bytes, done);
      Object.assign(page, { text: undefined, position: this.#size, bytes: bytes.length });
      this.#size += bytes.length;
    } catch {
      // Rows may have been written by now, and their run must not be lost for want of room.
      this.#isFull = true;
    }
  }

  #read(page: Page): string {
    if (this.#lastRead?.page !== page) {
      const bytes = Buffer.allocUnsafe(page.bytes);
      if (readSync(this.#descriptor as number, bytes, 0, page.bytes, page.position) < page.bytes) {
        throw new Error('A temporary file of dvload has been cut short.');
      }
      this.#lastRead = { page, text: bytes.toString() };
    }
    return this.#lastRead.text;
  }
}
