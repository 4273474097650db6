import { isBlank, isErrorCell, isFormatted, type Cell } from '../../source/cell.ts';
import { count } from '../../wording.ts';
import { isTimeOfDay } from '../cell-text.ts';
import { parseDateText } from '../dates/date-text.ts';
import { dateWords } from '../dates/date-words.ts';
import { parseGuid } from '../guid.ts';
import { blankWordIn, isCutNumber, showsError, unwrapped } from '../leftovers.ts';
import { parseNumberText } from '../numbers/number-text.ts';
import { isCode } from '../numbers/units.ts';
import type { FilledCell } from '../reading-rules.ts';
import { surveyDates, surveyNumbers, type ConventionSettings } from './convention.ts';
import { DATE_ORDERS, distinctMeanings, type TextFormat } from './text-formats.ts';

type Content = 'text' | 'number' | 'date' | 'boolean' | 'guid';

export interface ColumnProfile {
  readonly holds: Content | 'nothing';
  /** A load would refuse the column until `format` or `locale` is set. */
  readonly ambiguous: boolean;
  /** Such as "numbers with a decimal comma" or "dates, day first". */
  readonly description: string;
  /** Words such as `NULL` that it holds. Among numbers or dates, they prove themselves blanks. */
  readonly blankWords?: readonly string[];
}

export interface ColumnProfiler {
  see(cell: Cell, rowNumber: number): void;
  conclude(): ColumnProfile;
}

const NAMES: Readonly<Record<Content, string>> = {
  text: 'text',
  number: 'numbers',
  date: 'dates',
  boolean: 'yes or no',
  guid: 'GUIDs',
};

const WAY_NAMES: Readonly<Record<TextFormat, string>> = {
  point: ' with a decimal point',
  comma: ' with a decimal comma',
  dmy: ', day first',
  mdy: ', month first',
  ymd: ', year first',
};

const YES_OR_NO = /^\s*(true|false|yes|no|y|n)\s*$/i;
/** A postcode, an account or a telephone number: as a number it would lose its start. */
const CODE = /^\s*(0\d+|\+\d{7,})\s*$/;

/** Finds what most of a column's cells hold, for when no mapping says. */
export function profileColumn(
  settings: Pick<ConventionSettings, 'delimiter' | 'proved'>,
): ColumnProfiler {
  const surveys = { number: surveyNumbers(settings, false), date: surveyDates(settings) };
  const words = dateWords();
  const counts: Record<Content, number> = { text: 0, number: 0, date: 0, boolean: 0, guid: 0 };
  /** Whether any cell's meaning depends on the convention. */
  const depends = { number: false, date: false };
  let codes = false;
  const blankWords = new Set<string>();
  const damaged = { errors: 0, uncalculated: 0, cut: 0 };

  function classify(cell: FilledCell, rowNumber: number): Content {
    if (typeof cell === 'number') return 'number';
    if (isFormatted(cell)) return isCode(cell) ? 'text' : 'number';
    if (typeof cell === 'boolean') return 'boolean';
    if (cell instanceof Date) return isTimeOfDay(cell) ? 'text' : 'date';
    if (!/\d/.test(cell) && cell.length < 32) return YES_OR_NO.test(cell) ? 'boolean' : 'text';
    if (cell.length >= 32 && parseGuid(cell) !== undefined) return 'guid';
    const number = parseNumberText(cell);
    if (number && !number.percent) {
      damaged.cut += Number(isCutNumber(cell));
      codes ||= CODE.test(cell);
      depends.number ||= number.point !== number.comma;
      surveys.number.see(cell, rowNumber);
      return 'number';
    }
    const date = parseDateText(cell, words);
    if (!date || distinctMeanings(date, DATE_ORDERS).length === 0) return 'text';
    depends.date ||= date.dmy !== date.mdy || date.dmy !== date.ymd;
    surveys.date.see(cell, rowNumber);
    return 'date';
  }

  /** Words to follow "numbers" or "dates"; `undefined` if the column is ambiguous. */
  function convention(holds: Content): string | undefined {
    if ((holds !== 'number' && holds !== 'date') || !depends[holds]) return '';
    const conclusion = surveys[holds].conclude();
    if (conclusion.kind === 'ambiguous') return undefined;
    const [way, other] = conclusion.convention.ways ?? [];
    return way && !other ? WAY_NAMES[way] : ', written in more than one way';
  }

  function describe(): ColumnProfile {
    const total = Object.values(counts).reduce((sum, cells) => sum + cells);
    if (total === 0) return { holds: 'nothing', ambiguous: false, description: 'empty' };
    const holds = (['number', 'date', 'boolean', 'guid'] as const).find(
      (content) => counts[content] > total / 2,
    );
    if (holds === undefined || (holds === 'number' && codes)) {
      return { holds: 'text', ambiguous: false, description: NAMES.text };
    }
    const written = convention(holds);
    const unclear = holds === 'date' ? 'order of day and month' : 'decimal mark';
    const others = total - counts[holds];
    return {
      holds,
      ambiguous: written === undefined,
      description:
        NAMES[holds] +
        (written ?? `, ambiguous ${unclear}`) +
        (others > 0 ? `, and ${count(others, 'other value')}` : ''),
    };
  }

  return {
    see(given, rowNumber) {
      const cell = typeof given === 'string' ? unwrapped(given) : given;
      const word = blankWordIn(cell);
      if (word !== undefined) blankWords.add(word);
      else if (isErrorCell(cell)) damaged[cell.uncalculated ? 'uncalculated' : 'errors']++;
      else if (showsError(cell)) damaged.errors++;
      else if (cell !== null && !isBlank(cell)) counts[classify(cell, rowNumber)]++;
    },
    conclude() {
      const profile = describe();
      const { errors, uncalculated, cut } = damaged;
      const remarks = [
        errors > 0 && count(errors, 'error'),
        uncalculated > 0 && `${count(uncalculated, 'formula')} with no result`,
        cut > 0 && `${count(cut, 'number')} in scientific form`,
        ...blankWords,
      ].filter(Boolean);
      if (remarks.length === 0) return profile;
      return {
        ...profile,
        description: `${profile.description}; also ${remarks.join(', ')}`,
        ...(blankWords.size > 0 && { blankWords: [...blankWords] }),
      };
    },
  };
}
