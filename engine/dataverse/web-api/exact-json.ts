import { isSafeNumber } from 'lossless-json';

/** A number with more digits than a double is sure to hold, padding aside, or text like one. */
const LONG_NUMBER = /[:,[]\s*(-?(?=\d{16}|[\d.]{15,}[1-9]|[\d.]{16,}e)[\d.]+(?:e[+-]?\d+)?)/gi;

/**
 * `JSON.parse`, but a number that it would round is given as its digits. Those few are put in
 * quotes first: an exact parser takes several times the time and the memory for a page of records.
 */
export function parseExactly(json: string): unknown {
  const pieces: string[] = [];
  let [copied, nextQuote, isInText] = [0, json.indexOf('"'), false];
  for (const { 0: match, 1: digits = '', index } of json.matchAll(LONG_NUMBER)) {
    if (isSafeNumber(digits)) continue;
    for (; nextQuote >= 0 && nextQuote < index; nextQuote = json.indexOf('"', nextQuote + 1)) {
      if (!isEscaped(json, nextQuote)) isInText = !isInText;
    }
    if (isInText) continue;
    const end = index + match.length;
    pieces.push(json.slice(copied, end - digits.length), `"${digits}"`);
    copied = end;
  }
  return JSON.parse(copied === 0 ? json : [...pieces, json.slice(copied)].join(''));
}

function isEscaped(json: string, at: number): boolean {
  let start = at;
  while (json[start - 1] === '\\') start--;
  return (at - start) % 2 === 1;
}
