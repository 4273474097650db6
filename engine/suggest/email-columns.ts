import { findColumn, isWritable, type Column, type Table } from '../dataverse/metadata/table.ts';
import { isOwnName, plain } from './header-names.ts';

const EMAIL_COLUMNS = ['emailaddress1', 'emailaddress2', 'emailaddress3'];
const ADDRESS = /^[^\s@]+@[^\s@.]+\.[^\s@]+$/;
const LONGEST_ADDRESS = 320;
const MAIL = /mail|courriel|correo|epost|sahkoposti|почта|メール|邮箱/;
/** As the record's own address, and so often its key, this would merge strangers. */
const SOMEONE_ELSES =
  /owner|manager|assistant|supervisor|spouse|parent|guardian|emergency|referr|(sales|account)rep|(created|modified|updated|entered|approved)by|assigned|reportsto|besitzer|vorgesetzt/;

/** A header that could be one of the record's email addresses. */
export interface EmailHeader {
  readonly position: number;
  readonly header: string;
  /** How many of its cells are addresses. */
  readonly addresses: number;
}

export function isEmailAddress(text: string): boolean {
  return text.length <= LONGEST_ADDRESS && ADDRESS.test(text);
}

/** One or a list, and not a note or a display name that has one in it. */
export function holdsAddresses(text: string): boolean {
  return isEmailAddress(text.split(/[;,]/, 1)[0]?.trim() ?? '');
}

export function isEmailColumn({ name }: Column): boolean {
  return EMAIL_COLUMNS.includes(name);
}

/** The main one first. */
export function emailColumns(table: Table): Column[] {
  return EMAIL_COLUMNS.flatMap((name) => findColumn(table, name) ?? []).filter(isWritable);
}

export function mentionsMail(header: string): boolean {
  return MAIL.test(plain(header));
}

/** @param samples Its first distinct values, of which there may be none. */
export function mayHoldEmails(header: string, samples: readonly string[]): boolean {
  if (SOMEONE_ELSES.test(plain(header))) return false;
  return mentionsMail(header) || (samples.length >= 2 && samples.every(isEmailAddress));
}

/**
 * The header for each of the table's email columns. The main column gets the fullest, since views,
 * mail and keys use that one alone, and the others follow in the file's order.
 */
export function shareEmails(
  headers: readonly EmailHeader[],
  [main, ...others]: readonly Column[],
): Map<Column, EmailHeader> {
  const shared = new Map<Column, EmailHeader>();
  const left = (): EmailHeader[] => headers.filter((one) => ![...shared.values()].includes(one));
  const fullest = (some: EmailHeader[]): EmailHeader | undefined =>
    some.toSorted((a, b) => b.addresses - a.addresses)[0];
  const named = (column: Column): EmailHeader[] =>
    left().filter(({ header }) => isOwnName(header, column));
  const give = (column: Column, header: EmailHeader | undefined): void => {
    if (header) shared.set(column, header);
  };
  if (!main) return shared;

  // A file that uses Dataverse's names for the further columns has said where each belongs.
  for (const column of others) give(column, fullest(named(column)));
  const pinned = [...shared.values()].filter(({ addresses }) => addresses > 0);
  const own = fullest(named(main));
  const best = fullest([...(own ? [own] : []), ...left()]);
  if (pinned.length > 0 && own?.addresses) give(main, own);
  else if (best?.addresses === 0 && pinned.length > 0) {
    const moved = fullest(pinned);
    for (const [column, header] of shared) if (header === moved) shared.delete(column);
    give(main, moved);
  } else give(main, best);

  // An empty column would only clear what the records have.
  for (const column of others.filter((other) => !shared.has(other))) {
    give(
      column,
      left().find(({ addresses }) => addresses > 0),
    );
  }
  return shared;
}
