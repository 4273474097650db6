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

/** A few of their characters are valid UTF-8 by chance, so it takes more to overrule these. */
const EAST_ASIAN = /^(gb|big5|euc|shift)/;
const EAST_ASIAN_PROOF = /[\u0800-\uffff]|[a-z][\xc0-\xff]/i;
const BEYOND_ASCII = /[\x80-\uffff]/;

/**
 * Whether text that is said to be in an older encoding is UTF-8. Such an encoding takes any bytes,
 * so it would garble the text with no error. Its own special characters are not valid UTF-8.
 */
async function provesUtf8(file: FileBytes, encoding: string): Promise<boolean> {
  if (encoding.startsWith('utf-')) return false;
  const proof = EAST_ASIAN.test(encoding) ? EAST_ASIAN_PROOF : BEYOND_ASCII;
  const decoder = new TextDecoder('utf-8', { fatal: true });
  let isProved = false;
  for await (const bytes of file.pieces(0, file.size, PIECE_BYTES)) {
    try {
      // Never flushed: UTF-8 that is cut off inside a character is still UTF-8, and is refused.
      const text = decoder.decode(bytes, { stream: true });
      isProved ||= proof.test(text);
    } catch {
      return false;
    }
    await yieldToEventLoop();
  }
  return isProved;
}

/** The byte-order mark decides, else bytes that prove UTF-8, else the request. */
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
  if (await provesUtf8(file, encoding)) encoding = 'utf-8';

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
