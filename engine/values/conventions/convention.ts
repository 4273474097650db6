import type { Column } from '../../dataverse/metadata/table.ts';
import { storedCell, type Cell } from '../../source/cell.ts';
import { quote } from '../../wording.ts';
import { CenturySurvey } from '../dates/century.ts';
import { parseDateText } from '../dates/date-text.ts';
import { dateWords } from '../dates/date-words.ts';
import { isoDay, type WrittenDate } from '../dates/written-date.ts';
import { NUMBER_KINDS, type Kind } from '../kind.ts';
import { isExactText, unwrapped } from '../leftovers.ts';
import { parseNumberText, readsBothWays } from '../numbers/number-text.ts';
import { Evidence, type Verdict, type Witness } from './evidence.ts';
import { localeHabits, type LocaleHabits } from './locale.ts';
import {
  DATE_ORDERS,
  DECIMAL_MARKS,
  distinctMeanings,
  openFormats,
  USUAL_LOCALES,
  type Convention,
  type DateOrder,
  type DecimalMark,
  type TextFormat,
} from './text-formats.ts';

export interface ConventionSettings {
  readonly format?: string;
  readonly locale?: string;
  readonly delimiter?: string;
  /** Unchecked JSON from a failed-rows file: what the whole source proved. */
  readonly proved?: unknown;
}

export type Conclusion =
  | { readonly kind: 'settled'; readonly convention: Convention }
  | {
      readonly kind: 'ambiguous';
      /** It gives the row, the value and the cause, but not the column's name. */
      readonly reason: string;
      readonly advice: string;
      /** One for each way in which the column could be written. */
      readonly locales: readonly { readonly locale: string; readonly label: string }[];
    };

/** Sees each cell of a column once, in constant memory. */
export interface ConventionSurvey {
  see(cell: Cell, rowNumber: number): void;
  /** @param besideCommas Another column of the source has decimal commas. */
  conclude(besideCommas?: boolean): Conclusion;
}

const SET_NUMBER_LOCALE =
  'Set "locale" in the mapping: "en-US" for numbers like 1,234.56, or "de-DE" for 1.234,56.';
const SET_DATE_ORDER =
  'Set the column\'s "format", such as "dd/MM/yyyy" or "MM/dd/yyyy", or the mapping\'s "locale", such as "en-GB" or "en-US".';
const SET_SHORT_DATE_ORDER =
  'Set the column\'s "format", such as "dd/MM/yy" or "yy/MM/dd", or the mapping\'s "locale", such as "en-GB" or "en-US".';

/** A survey whose answer no cell can change. */
function foregone(conclusion: Conclusion): ConventionSurvey {
  return { see: () => undefined, conclude: () => conclusion };
}

export function settled(convention: Convention): Conclusion {
  return { kind: 'settled', convention };
}

export function surveyNumbers(settings: ConventionSettings, whole: boolean): ConventionSurvey {
  if (settings.locale !== undefined) return byLocale(settings.locale, (h) => h.decimalMarks);
  const open = openFormats(DECIMAL_MARKS, provedOf(settings).ways);
  if (open.length === 1) return foregone(settled({ ways: open }));

  const evidence = new Evidence<DecimalMark, string>(open);
  /** The first cell like 1.234 that the decimal point cannot be assumed for. */
  let suspect: Witness<DecimalMark, string> | undefined;
  let padded: Witness<DecimalMark, string> | undefined;
  let unpadded = false;
  return {
    see(given, rowNumber) {
      const stored = storedCell(given);
      unpadded ||= typeof stored === 'number' && stored !== 0;
      if (typeof stored !== 'string' || isExactText(stored)) return;
      const cell = unwrapped(stored);
      const number = parseNumberText(cell);
      if (!number) return;
      evidence.add(cell, rowNumber, number);
      if (!readsBothWays(number)) {
        unpadded ||= number.point !== '0';
        return;
      }
      const witness = { text: cell, rowNumber, meanings: number };
      if (number.comma?.endsWith('0')) padded ??= witness;
      // Files with semicolons come from where the comma is the decimal mark. Prices seldom have
      // three decimals, and whole numbers have none.
      const fractional = whole && number.point?.includes('.');
      if (cell.includes(',') || settings.delimiter === ';' || number.currency || fractional) {
        suspect ??= witness;
      }
    },
    conclude(besideCommas) {
      const verdict = evidence.verdict();
      if (verdict.undecided.length === 0) return settled({ ways: verdict.ways });
      // Whatever pads 1.5 to 1.500 would pad 750 too, so beside it the dot may be no decimal point.
      const doubted = suspect ?? (unpadded || whole ? padded : undefined);
      const witness = verdict.rivals.length > 0 || besideCommas ? verdict.undecided[0] : doubted;
      return witness
        ? ambiguous(witness, verdict, String, SET_NUMBER_LOCALE)
        : settled({ ways: ['point'] });
    },
  };
}

export function surveyDates(settings: ConventionSettings): ConventionSurvey {
  const [order, century] = [surveyDateOrder(settings), new CenturySurvey(settings)];
  return {
    see(given, rowNumber) {
      const cell = typeof given === 'string' ? unwrapped(given) : storedCell(given);
      order.see(cell, rowNumber);
      century.see(cell);
    },
    conclude() {
      const conclusion = order.conclude();
      if (conclusion.kind === 'ambiguous') return conclusion;
      const { convention } = conclusion;
      const lastCentury =
        provedOf(settings).lastCentury === true || century.holdsLastCentury(convention.ways);
      return lastCentury ? settled({ ...convention, lastCentury }) : conclusion;
    },
  };
}

function surveyDateOrder(settings: ConventionSettings): ConventionSurvey {
  if (settings.format !== undefined) return foregone(settled({}));
  if (settings.locale !== undefined) return byLocale(settings.locale, (h) => [h.dateOrder]);
  const open = openFormats(DATE_ORDERS, provedOf(settings).ways);
  if (open.length === 1) return foregone(settled({ ways: open }));

  const evidence = new Evidence<DateOrder, WrittenDate>(open);
  const words = dateWords();
  return {
    see(cell, rowNumber) {
      // A date that starts with its full year says nothing about the others.
      if (typeof cell !== 'string' || /^\d{4}/.test(cell)) return;
      const meanings = parseDateText(cell, words);
      if (meanings) evidence.add(cell, rowNumber, meanings);
    },
    conclude() {
      const verdict = evidence.verdict();
      const [witness] = verdict.undecided;
      if (!witness) return settled({ ways: verdict.ways });
      const short = distinctMeanings(witness.meanings, open).some((date) => date.shortYear);
      return ambiguous(witness, verdict, isoDay, short ? SET_SHORT_DATE_ORDER : SET_DATE_ORDER);
    },
  };
}

function byLocale(
  locale: string,
  waysOf: (habits: LocaleHabits) => readonly TextFormat[],
): ConventionSurvey {
  const habits = localeHabits(locale);
  if (habits) return foregone(settled({ ways: waysOf(habits) }));
  const reason = `The locale ${quote(locale)} is not known.`;
  const advice = 'Set "locale" to a tag such as "en-GB" or "de-DE".';
  return foregone({ kind: 'ambiguous', reason, advice, locales: [] });
}

/** Version 1 marked a decimal point that it had only assumed as `doubtful`. */
export function provedOf({ proved }: ConventionSettings): { [Fact in keyof Convention]?: unknown } {
  return typeof proved === 'object' && proved !== null && !('doubtful' in proved) ? proved : {};
}

function ambiguous<W extends TextFormat, T>(
  { text, rowNumber, meanings }: Witness<W, T>,
  { ways, rivals }: Verdict<W, T>,
  show: (meaning: T) => string,
  advice: string,
): Conclusion {
  const either = distinctMeanings(meanings, ways).map(show).join(' or ');
  const clash = rivals.map((rival) => `${quote(rival.text)} in row ${rival.rowNumber}`);
  const cause =
    clash.length > 0
      ? `the column is written in more than one way (${clash.join(', ')})`
      : 'nothing else in the column shows which';
  return {
    kind: 'ambiguous',
    reason: `${quote(text)} in row ${rowNumber} is ambiguous: it could be ${either}, and ${cause}.`,
    advice,
    locales: ways.flatMap((way) => (meanings[way] === undefined ? [] : USUAL_LOCALES[way])),
  };
}

/**
 * Finds how a column writes its numbers or dates: by `format`, else by `locale`, else by what an
 * earlier survey of the whole source proved, else by what the cells prove.
 */
export function surveyConvention(
  kind: Kind,
  settings: ConventionSettings,
  /** The column's, which can be narrower than the kind. */
  type?: Column['type'],
): ConventionSurvey {
  if (kind === 'datetime' || kind === 'dateonly' || type === 'datetime')
    return surveyDates(settings);
  if (!NUMBER_KINDS.some((numberKind) => numberKind === kind)) return foregone(settled({}));
  return surveyNumbers(settings, kind === 'integer' || type === 'integer' || type === 'bigint');
}
