import { cleanKey } from '../../values/invisible.ts';
import type { Value } from '../../values/value.ts';

/** The values that identify a record, one for each key column. */
export type Key = readonly NonNullable<Value>[];

/** Letters that no Unicode form splits, but that some collation holds equal to plain ones. */
const PLAIN_LETTERS: Readonly<Record<string, string>> = {
  ß: 'ss',
  æ: 'ae',
  œ: 'oe',
  þ: 'th',
  ø: 'o',
  đ: 'd',
  ð: 'd',
  ł: 'l',
  ħ: 'h',
  ı: 'i',
  ς: 'σ',
};
const UNSPLIT_LETTER = new RegExp(`[${Object.keys(PLAIN_LETTERS).join('')}]`, 'g');
const KATAKANA_TO_HIRAGANA = 0x60;

function token(key: Key, fold: (text: string) => string): string {
  const text = (part: Key[number] = ''): string =>
    typeof part === 'string' ? fold(part) : String(part);
  return key.length === 1 ? text(key[0]) : JSON.stringify(key.map(text));
}

/** Keys with the same token are equal under every collation, since case never matters. */
export function sureToken(key: Key): string {
  return token(key, (text) => text.toLowerCase());
}

/** Keys with the same token differ at most in case and in marks that nobody sees. */
export function cleanToken(key: Key): string {
  return token(key, (text) => cleanKey(text).trim().toLowerCase());
}

/** Keys with the same token may be equal: only the server knows if accents or spaces count. */
export function looseToken(key: Key): string {
  return token(key, (text) => {
    const lower = text.toLowerCase();
    if (isPlainText(lower)) return lower.trimEnd();
    return lower
      .normalize('NFKD')
      .replace(/[\p{M}\p{Cf}]/gu, '')
      .replace(UNSPLIT_LETTER, (letter) => PLAIN_LETTERS[letter] ?? letter)
      .replace(/[ァ-ヶ]/g, (kana) => String.fromCharCode(kana.charCodeAt(0) - KATAKANA_TO_HIRAGANA))
      .trimEnd();
  });
}

/** For such keys, tokens that differ loosely differ under every collation. */
export function isPlainKey(key: Key): boolean {
  return key.every((part) => typeof part !== 'string' || isPlainText(part));
}

function isPlainText(text: string): boolean {
  return /^[ -~]*$/.test(text);
}
