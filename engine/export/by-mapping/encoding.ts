// The platform decodes every encoding that a mapping may name, but encodes only UTF-8.
import { BYTE_ORDER_MARK } from '../csv.ts';

export interface Encoding {
  /** What the text starts with. */
  readonly mark: string;
  /** `undefined` for text with a character that the encoding lacks. */
  encode(text: string): Uint8Array | undefined;
}

export const UTF_8: Encoding = {
  mark: BYTE_ORDER_MARK,
  encode: (text) => new TextEncoder().encode(text),
};

export function encodingNamed(label = 'utf-8'): Encoding {
  const { encoding } = new TextDecoder(label);
  if (encoding === 'utf-8') return UTF_8;
  return encoding.startsWith('utf-16') ? utf16(encoding === 'utf-16le') : codePage(encoding);
}

/** Whether a load would read the text back from these bytes. A mark says how; else it guesses. */
export async function carries(encoding: Encoding, pieces: AsyncIterable<string>): Promise<boolean> {
  if (encoding.mark) return true;
  let [isAscii, isUtf8] = [true, true];
  for await (const text of pieces) {
    const bytes = encoding.encode(text);
    if (!bytes) return false;
    isAscii &&= bytes.every((byte) => byte < 0x80);
    isUtf8 &&= !new TextDecoder().decode(bytes).includes('\ufffd');
  }
  return isAscii || !isUtf8;
}

function utf16(isLittleEndian: boolean): Encoding {
  return {
    mark: BYTE_ORDER_MARK,
    encode(text) {
      const view = new DataView(new ArrayBuffer(2 * text.length));
      for (let at = 0; at < text.length; at++) {
        view.setUint16(2 * at, text.charCodeAt(at), isLittleEndian);
      }
      return new Uint8Array(view.buffer);
    },
  };
}

/** Turns the decoder round, for characters of one byte or two. */
function codePage(name: string): Encoding {
  const decoder = new TextDecoder(name);
  const bytesOf = new Map<string, number[]>();
  const learn = (...bytes: number[]): boolean => {
    // Node 20 gets the euro sign of windows-1252 right only when it streams.
    const text = decoder.decode(Uint8Array.from(bytes), { stream: true }) + decoder.decode();
    const isCharacter = text.length === 1 && text !== '\ufffd';
    if (isCharacter && !bytesOf.has(text)) bytesOf.set(text, bytes);
    return isCharacter;
  };
  const all = Array.from({ length: 256 }, (_, byte) => byte);
  for (const lead of all.filter((byte) => !learn(byte))) for (const byte of all) learn(lead, byte);
  return {
    mark: '',
    encode(text) {
      const encoded: number[] = [];
      for (const character of text) {
        const bytes = bytesOf.get(character);
        if (!bytes) return undefined;
        encoded.push(...bytes);
      }
      return Uint8Array.from(encoded);
    },
  };
}
