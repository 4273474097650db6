import { looseToken } from '../dataverse/records/key.ts';
import type { Source } from '../source/source.ts';
import { plainText } from '../values/plain-text.ts';

/** With its prefix. Dataverse makes longer names of it, such as `<table>Id`, which must fit 50. */
const LONGEST_SCHEMA_NAME = 45;
export const LONGEST_LABEL = 100;
/** As a spreadsheet program names what nobody has named. */
const UNNAMED = /^(sheet|table|tabelle|feuil|hoja|foglio|blad|planilha|query) ?\d*$/i;
const ENGLISH = 1033;

/** "OrderNo." gives "order no". */
export function wordsOf(header: string): string {
  const words = header.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2').match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.join(' ').toLowerCase();
}

export function labelFor(header: string): string {
  const day = header.replace(/T00:00:00\.000Z$/, '');
  return [...plainText(day)].slice(0, LONGEST_LABEL).join('').trim();
}

/** What follows the prefix in a schema name: "Größe (cm)" gives "GrosseCm". */
export function schemaSuffix(label: string, prefix: string, fallback: string): string {
  const plain = label.replace(/[^ -~]/gu, (letter) => {
    const folded = looseToken([`${letter}.`]).slice(0, -1);
    return letter === letter.toLowerCase() ? folded : capitalised(folded);
  });
  const joined = (plain.match(/[A-Za-z\d]+/g) ?? []).map(capitalised).join('');
  // Leading digits go to the end, where they still tell "2024 Sales" from "2025 Sales".
  const [, digits = '', rest = ''] = /^(\d*)(.*)$/.exec(joined) ?? [];
  return (capitalised(rest || fallback) + digits).slice(0, roomAfter(prefix));
}

/** The suffix itself, or with the first number that makes it free. */
export function freeSuffix(
  suffix: string,
  prefix: string,
  isFree: (one: string) => boolean,
): string {
  let candidate = suffix;
  for (let number = 1; !isFree(candidate); number++) {
    candidate = suffix.slice(0, roomAfter(prefix) - String(number).length) + number;
  }
  return candidate;
}

/** What is wrong with a suffix that the user has typed. */
export function suffixFault(suffix: string, prefix: string): string | undefined {
  if (!/^[A-Za-z]\w*$/.test(suffix)) {
    return 'A schema name starts with a letter, and has only A to Z, digits and underscores.';
  }
  const room = roomAfter(prefix);
  return suffix.length > room ? `Shorten the schema name to ${room} characters.` : undefined;
}

function roomAfter(prefix: string): number {
  return LONGEST_SCHEMA_NAME - prefix.length - 1;
}

function capitalised(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1);
}

/** A table is named for one of its records, and a file for all of them. */
export function suggestTableName({ name, layout }: Source, language: number): string {
  const named = [layout.table, layout.sheet].find((one) => one && !UNNAMED.test(one));
  const label = capitalised(labelFor((named ?? name.replace(/\.\w+$/, '')).replace(/[_-]+/g, ' ')));
  if (language !== ENGLISH || /(ss|us|is|series|news)$/i.test(label)) return label;
  return label
    .replace(/(?<=\w\w)ies$/, 'y')
    .replace(/(?<=ch|sh|x|ss)es$/, '')
    .replace(/(?<=\w[a-rt-z])s$/, '');
}

/** Only English plurals are attempted. */
export function pluralOf(label: string, language: number): string {
  if (language !== ENGLISH || !/[a-z]$/.test(label) || /[^su]s$/.test(label)) return label;
  if (/[^aeiou]y$/.test(label)) return `${label.slice(0, -1)}ies`;
  return /([sxz]|[cs]h)$/.test(label) ? `${label}es` : `${label}s`;
}
