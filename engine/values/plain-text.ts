import { withoutInvisible } from './invisible.ts';

const UNUSUAL = /[^!-~ ]| {2}|^ | $/;
const FULL_WIDTH = /[\uff01-\uff5e]/g;
const FULL_WIDTH_SHIFT = 0xfee0;

/**
 * Text without its typography: single plain spaces, straight apostrophes, no direction marks.
 * Unicode's own compatibility form would go too far for numbers, since it turns 5² into 52.
 */
export function plainText(text: string): string {
  if (!UNUSUAL.test(text)) return text;
  return withoutInvisible(text)
    .replace(FULL_WIDTH, (wide) => String.fromCharCode(wide.charCodeAt(0) - FULL_WIDTH_SHIFT))
    .replace(/[‘’ʼ]/g, "'")
    .replace(/[\u2010-\u2013\u2212]/g, '-')
    .replace(/\s+/g, ' ')
    .trim();
}

/** What two spellings of a word share when they differ in case, spacing or Unicode form. */
export function foldText(text: string): string {
  // Going through upper case makes ß meet ss, and Turkish ı meet i; İ leaves a dot behind.
  return plainText(text.normalize('NFKC'))
    .toLowerCase()
    .toUpperCase()
    .toLowerCase()
    .replaceAll('i\u0307', 'i')
    .normalize('NFC');
}
