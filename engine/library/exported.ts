import { blobOf } from '../blobs.ts';
import type { Mapping } from '../mapping/mapping.ts';
import { parseMapping } from '../mapping/parse-mapping.ts';
import { Refusal } from '../refusal.ts';
import { openSourceFile } from '../source/source-file.ts';
import { mappingLost } from '../suggest/suggest.ts';

/** The file of an export. Its content can be taken once, as `bytes()` or by `toFile()`. */
export interface Exported {
  /** The table's entity set, with `.xlsx` or `.csv`. */
  readonly name: string;
  /** The one that loads the file. */
  readonly mapping: Mapping;
  /** The records in the file, once its content has been taken. */
  readonly total: number;
  /** Taking the content can add to them. */
  readonly warnings: readonly string[];
  /** The content in pieces, in little memory. If it throws, keep none of them. */
  bytes(): AsyncIterable<Uint8Array>;
  /** The whole content, in memory. */
  toFile(): Promise<File>;
}

/** @param opened Its `total` may grow while its bytes are taken. */
export function exportedOf(
  about: Pick<Exported, 'name' | 'mapping' | 'warnings'>,
  opened: Pick<Exported, 'total' | 'bytes'>,
): Exported {
  let isTaken = false;
  function bytes(): AsyncIterable<Uint8Array> {
    if (isTaken) throw new TypeError("An export's content can be taken only once.");
    isTaken = true;
    return opened.bytes();
  }
  return {
    ...about,
    get total() {
      return opened.total;
    },
    bytes,
    toFile: async () => new File([await blobOf(bytes())], about.name),
  };
}

/** The mapping that an exported workbook or a template carries, which loads it back. */
export async function mappingOfExport(file: File): Promise<Mapping> {
  const { ownExport } = await (await openSourceFile(file.name, file)).open({});
  if (ownExport?.mapping) return parseMapping(ownExport.mapping);
  if (ownExport) throw mappingLost();
  throw new Refusal(
    'SOURCE',
    `${file.name} is not a table that dvload exported, so it holds no mapping. Load it with one of your own.`,
  );
}
