import { yieldToEventLoop } from '../../event-loop.ts';
import { quote } from '../../wording.ts';
import { markedEncoding } from '../byte-order-mark.ts';
import type { FileBytes } from '../file-bytes.ts';

export interface EncodedText {
  readonly file: FileBytes;
  readonly encoding: string;
  /** Each call starts again. */
  pieces(): AsyncIterable<string>;
}

const PIECE_BYTES = 64 * 1024;

/** The byte-order mark decides, else the request, else it is UTF-8. Nothing is guessed. */
export async function openText(file: FileBytes, requested = 'utf-8'): Promise<EncodedText> {
  const marked = markedEncoding(await file.read(0, 3));
  let encoding: string;
  try {
    encoding = new TextDecoder(marked ?? requested).encoding;
  } catch (error) {
    throw file.refusal(
      `cannot be read as ${quote(requested)}, which is no known encoding. Set encoding to a name such as "utf-8" or "windows-1252".`,
      error,
    );
  }

  const invalid = (cause: unknown): Error =>
    file.refusal(
      marked
        ? `is marked as ${encoding} text, but holds bytes that are not: it is cut off, or mixes more than one encoding. Export it again, as CSV UTF-8.`
        : `is not valid ${encoding} text. Set encoding to the one it was saved in, such as "windows-1252" for Excel's plain CSV or "utf-16le", or save it from Excel as CSV UTF-8.`,
      cause,
    );

  async function* pieces(): AsyncGenerator<string> {
    const decoder = new TextDecoder(encoding, { fatal: true });
    const decode = (bytes?: Uint8Array): string => {
      try {
        // Node 20 gets the euro sign of windows-1252 right only when it streams.
        return decoder.decode(bytes, { stream: bytes !== undefined });
      } catch (error) {
        throw invalid(error);
      }
    };
    for await (const bytes of file.pieces(0, file.size, PIECE_BYTES)) {
      const text = decode(bytes);
      if (text.includes('\0')) {
        throw file.refusal(
          'holds zero bytes, so it is damaged, or is UTF-16 with no byte-order mark. Set encoding to "utf-16le" or "utf-16be", or export it again as an Excel Workbook (.xlsx) or CSV UTF-8.',
        );
      }
      await yieldToEventLoop();
      yield text;
    }
    yield decode();
  }

  return { file, encoding, pieces };
}
