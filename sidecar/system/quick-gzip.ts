import { Duplex } from 'node:stream';
import { constants, createGzip } from 'node:zlib';

/** A sheet takes about a third of the usual level's time, and up to a quarter more room. */
export function quickGzip(): CompressionStream {
  return Duplex.toWeb(createGzip({ level: constants.Z_BEST_SPEED })) as CompressionStream;
}
