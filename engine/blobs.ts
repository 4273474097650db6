/** Pieces are joined up to this size, since a page pays for each `Blob` that it makes. */
const PART_BYTES = 2 ** 21;

/** Gathers a stream outside the script's heap: a browser may keep a large `Blob` on disk. */
export async function blobOf(
  pieces: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  type = '',
): Promise<Blob> {
  const parts: Blob[] = [];
  let [waiting, size]: [BlobPart[], number] = [[], 0];
  for await (const piece of pieces) {
    waiting.push(piece as Uint8Array<ArrayBuffer>);
    size += piece.length;
    if (size < PART_BYTES) continue;
    parts.push(new Blob(waiting));
    [waiting, size] = [[], 0];
  }
  return new Blob([...parts, ...waiting], { type });
}
