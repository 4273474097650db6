import { WIDEST, type ColumnType } from '../dataverse/metadata/table.ts';
import type { ColumnFacts } from './column-facts.ts';
import { namesIdentifier, namesPhoneOrPostcode } from './header-words.ts';
import { LONGEST, type NewKind } from './kinds.ts';

const LONGEST_ON_ONE_LINE = 400;
const ROOMY = { string: 100, memo: 100_000, decimals: 2 };

export interface Inference {
  readonly kind: NewKind;
  /** Why a column that looks like something else stays text. */
  readonly reason?: string;
  /** What it would hold, if the user said which way that is written. */
  readonly undecided?: 'numbers' | 'dates';
}

/** The narrowest kind that takes every cell as it was meant. Text takes them all. */
export function inferKind(header: string, facts: ColumnFacts, locale?: string): Inference {
  const { number, date, boolean } = facts;
  const isLong = facts.longest > LONGEST_ON_ONE_LINE || facts.hasLineBreaks;
  const kind = isLong ? 'memo' : 'string';
  const asText = (why: string, undecided?: Inference['undecided']): Inference => ({
    kind,
    reason: `Kept as text: ${why}`,
    undecided,
  });

  if (boolean.mostlyFits && !facts.hasDigits) {
    return boolean.firstMisfit ? asText(boolean.firstMisfit) : { kind: 'boolean' };
  }
  if (number.mostlyFits) {
    const isWhole = facts.decimals === 0;
    // Today's file may have none with a leading zero, but the next one will.
    const isCode =
      namesPhoneOrPostcode(header) ||
      (facts.firstBeyondInteger !== undefined && namesIdentifier(header));
    const obstacle = facts.firstCode ?? facts.firstOtherCurrency;
    if (obstacle) return asText(obstacle);
    if (number.ambiguity) return asText(number.ambiguity, 'numbers');
    if (number.firstMisfit) return asText(number.firstMisfit);
    if (isWhole && isCode) return asText('the header names a code, not an amount.');
    return { kind: isWhole && !facts.firstBeyondInteger ? 'integer' : 'decimal' };
  }
  if (date.mostlyFits) {
    // 1.2.10 may be no date at all, so a two-digit year needs the user's word.
    const open = date.ambiguity ?? (locale === undefined && facts.firstShortYear);
    if (open) return asText(open, 'dates');
    if (date.firstMisfit) return asText(date.firstMisfit);
    return { kind: facts.firstTime ? 'datetime' : 'dateonly' };
  }
  return { kind };
}

/** A column of this kind that holds the cells, with room for the next file's. */
export function typeFor(kind: NewKind, facts: ColumnFacts): ColumnType {
  switch (kind) {
    case 'string':
    case 'memo':
      return { type: kind, maxLength: clamp(facts.longest * 2, ROOMY[kind], LONGEST[kind]) };
    case 'integer':
      return { type: kind, ...WIDEST.integer };
    case 'decimal': {
      const precision = clamp(facts.decimals, ROOMY.decimals, WIDEST.decimal.precision);
      return { type: kind, ...WIDEST.decimal, precision };
    }
    case 'boolean':
      return { type: kind, options: [] };
    case 'dateonly':
      return { type: 'datetime', behavior: 'DateOnly', showsTime: false };
    case 'datetime': {
      // A time without an offset names no instant, and any zone given to it would be a guess.
      const behavior = facts.hasOffsets ? 'UserLocal' : 'TimeZoneIndependent';
      return { type: 'datetime', behavior, showsTime: true };
    }
  }
}

function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}
