const BEYOND_ASCII = /[^\0-~]/;
/** Zero-width spaces, direction marks and the soft hyphen. None of them changes a word. */
const MARKS = /[\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2064\u2066-\u206f\ufeff]/g;
const JOINERS = /[\u200c\u200d]+/g;
/** A letter of a script that has no use for joiners. */
const UNJOINED =
  /[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/u;
const JOINS_AFTER = /[\p{L}\p{M}\p{Extended_Pictographic}\p{Emoji_Modifier}]$/u;
const JOINS_BEFORE = /^[\p{L}\p{M}\p{Extended_Pictographic}]/u;
/** Malayalam and Sinhala end words with a joiner after the virama. */
const VIRAMA = /[\u094d\u09cd\u0acd\u0b4d\u0c4d\u0ccd\u0d4d\u0dca]$/;
const SPECIAL_SPACE = /(?! )\p{Zs}/gu;

/** Text without any character that takes no room. */
export function withoutInvisible(text: string): string {
  return text.replace(MARKS, '').replace(JOINERS, '');
}

/**
 * A key as its author sees it: with no invisible marks, and with plain spaces. A joiner stays
 * where it is spelling, as in Persian, the scripts of India, and emoji.
 */
export function cleanKey(text: string): string {
  if (!BEYOND_ASCII.test(text)) return text;
  const visible = text.replace(MARKS, '').replace(JOINERS, (joiner, at: number, whole: string) => {
    const end = at + joiner.length;
    const [before, after] = [whole.slice(Math.max(0, at - 2), at), whole.slice(end, end + 2)];
    return isSpelling(before, after) ? joiner : '';
  });
  const spaced = visible.replace(SPECIAL_SPACE, ' ');
  // At either end, a special space has been pasted in with the key.
  return spaced === visible ? visible : spaced.trim();
}

function isSpelling(before: string, after: string): boolean {
  if (VIRAMA.test(before)) return true;
  return JOINS_AFTER.test(before) && JOINS_BEFORE.test(after) && !UNJOINED.test(before.slice(-1));
}
