import { close, readSync, writeSync } from 'node:fs';
import { inMemory, type TextStore } from '../../engine/changes/overflow.ts';
import { openNamelessSync } from './nameless-file.ts';

interface OpenFile {
  readonly descriptor: number;
  size: number;
}

const unused = new FinalizationRegistry<number>((descriptor) => close(descriptor, () => undefined));

/** Keeps texts in a temporary file, which is closed once nothing can read them any more. */
export function fileTextStore(): TextStore {
  let file: OpenFile | undefined;
  let isFull = false;
  return (text) => {
    if (isFull) return inMemory(text);
    try {
      return append((file ??= openFile()), Buffer.from(text));
    } catch {
      // Rows may have been written by now, and their run must not be lost for want of room.
      isFull = true;
      return inMemory(text);
    }
  };
}

function openFile(): OpenFile {
  const file = { descriptor: openNamelessSync(), size: 0 };
  unused.register(file, file.descriptor);
  return file;
}

function append(file: OpenFile, bytes: Buffer): () => string {
  const [position, { length }] = [file.size, bytes];
  for (let done = 0; done < length;) done += writeSync(file.descriptor, bytes, done);
  file.size += length;
  return () => {
    const read = Buffer.allocUnsafe(length);
    if (readSync(file.descriptor, read, 0, length, position) === length) return read.toString();
    throw new Error('A temporary file of dvload has been cut short.');
  };
}
