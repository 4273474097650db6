import { renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { stemOf } from './file-names.ts';

/** A file that tells watching scripts how far a run has come. Resuming never reads it. */
export class Checkpoint {
  readonly #file: string;
  readonly #workbook: { workbookSize: number; workbookMtimeMs: number };
  readonly #step: number;
  #offset: number | undefined;

  constructor(logDir: string, mappingFile: string, workbook: string, batchSize = 1) {
    const { size, mtimeMs } = statSync(workbook);
    this.#file = path.join(logDir, `${stemOf(mappingFile)}.checkpoint.json`);
    this.#workbook = { workbookSize: size, workbookMtimeMs: mtimeMs };
    this.#step = batchSize;
  }

  advance(frontier: number): void {
    const offset = frontier - (frontier % this.#step);
    if (offset === this.#offset) return;
    this.#offset = offset;
    bestEffort(() => {
      writeFileSync(`${this.#file}.tmp`, JSON.stringify({ offset, ...this.#workbook }));
      renameSync(`${this.#file}.tmp`, this.#file);
    });
  }

  remove(): void {
    bestEffort(() => rmSync(this.#file, { force: true }));
  }
}

function bestEffort(action: () => void): void {
  try {
    action();
  } catch {
    // On Windows a watcher that has the file open blocks this, and a load must not fail for that.
  }
}
