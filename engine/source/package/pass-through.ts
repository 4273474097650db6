/**
 * Feeds a piece only when the output of the last has been taken. `pipeThrough` would not: Node 20
 * queues thousands of chunks on either side of such a stream.
 */
export async function* passThrough(
  stream: CompressionStream | DecompressionStream,
  input: AsyncIterable<Uint8Array<ArrayBuffer>>,
): AsyncGenerator<Uint8Array<ArrayBuffer>> {
  const writer = stream.writable.getWriter();
  const reader = stream.readable.getReader();
  // A fault reaches both ends of the stream. It is taken from the reading end, when its turn comes.
  const ignore = (): undefined => undefined;
  const read = (): ReturnType<typeof reader.read> => {
    const reading = reader.read();
    reading.catch(ignore);
    return reading;
  };

  try {
    let reading = read();
    for await (const piece of input) {
      const written = writer.write(piece).then(ignore, ignore);
      for (;;) {
        const output = await Promise.race([reading, written]);
        if (!output) break;
        if (output.done) return;
        yield output.value;
        reading = read();
      }
    }
    writer.close().catch(ignore);
    for (let output = await reading; !output.done; output = await read()) yield output.value;
  } finally {
    await reader.cancel().catch(ignore);
  }
}
