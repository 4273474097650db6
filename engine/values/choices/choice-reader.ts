import type { Option } from '../../dataverse/metadata/table.ts';
import { isFormatted, storedCell } from '../../source/cell.ts';
import { listSome, quote } from '../../wording.ts';
import { cellText } from '../cell-text.ts';
import { plainText } from '../plain-text.ts';
import {
  accept,
  problem,
  type FilledCellReader,
  type Problem,
  type ReadingRules,
} from '../reading-rules.ts';
import type { Reading } from '../value.ts';
import { nameFinder, optionLabels, type Name } from './option-names.ts';

/** How a column's options are named in the source. */
export interface Choices {
  readonly names: readonly Name[];
  /** The option that a text stands for; `undefined` if it is neither a name nor an option's number. */
  readonly find: (text: string) => number | Problem | undefined;
  /** The same, for text that must be a name. */
  readonly findName: (text: string) => number | Problem | undefined;
  /** What to do about text that stands for no option. */
  readonly advice: string;
}

const YES_NO_WORDS: readonly Name[] = [
  ...['true', 'yes', 'y', '1'].map((word): Name => [word, 1]),
  ...['false', 'no', 'n', '0'].map((word): Name => [word, 0]),
];

const MOST_REMEMBERED = 5000;
// Dataverse shows option values as 100,000,001. With a single mark the text could be a fraction.
const OPTION_NUMBER = /^([+-]?\d+)(?:[.,]00?)?$|^\d{1,3}([,. '])\d{3}(?:\2\d{3})+$/;

const SHARED_LABEL = problem(
  'could mean more than one choice. Say which with "optionMap", or write its number.',
);
const LABEL_OR_NUMBER = problem(
  'is the label of one choice and the number of another. Say which is meant with "optionMap".',
);
const MAPPED_TO_NOTHING = problem(
  'is mapped to a number that is not one of the column\'s choices. Fix "optionMap".',
);
const YES_AND_NO = problem(
  'could mean yes or no, given the column\'s own labels. Map it to 1 or 0 with "optionMap".',
);

/** Without `options`, the column is a whole number, and any number will do. */
export function describeChoices(rules: ReadingRules, options?: readonly Option[]): Choices {
  const mapped = Object.entries(rules.optionMap ?? {});
  const names = mapped.length > 0 ? mapped : optionLabels(options ?? []);
  const named = nameFinder(names);
  const values = options && new Set(options.map(({ value }) => value));
  const isOption = (value: number): boolean => values?.has(value) ?? true;

  function findName(text: string): number | Problem | undefined {
    const [value, other] = named(text);
    if (value === undefined) return undefined;
    if (other !== undefined) return SHARED_LABEL;
    return isOption(value) ? value : MAPPED_TO_NOTHING;
  }

  function find(text: string): number | Problem | undefined {
    const byName = findName(text);
    if (byName !== undefined && mapped.length > 0) return byName;
    const number = optionNumber(text);
    if (number === undefined || !isOption(number)) return byName;
    return byName === undefined || byName === number ? number : LABEL_OR_NUMBER;
  }

  const examples =
    mapped.length > 0 ? mapped.map(([name]) => name) : options?.flatMap((o) => o.labels[0] ?? []);
  const use = examples?.length ? `one of ${listSome(examples.map(quote))}` : 'a whole number';
  return { names, find, findName, advice: `Use ${use}, or map it with "optionMap".` };
}

function optionNumber(text: string): number | undefined {
  const match = OPTION_NUMBER.exec(plainText(text));
  return match ? Number(match[1] ?? match[0].replace(/\D/g, '')) || 0 : undefined;
}

/**
 * A column of choices repeats a few texts, so each is worked out once. A number is read as shown,
 * such as the label `15%`, and else as stored.
 */
export function remembering(read: (text: string) => Reading): FilledCellReader {
  const readings = new Map<string, Reading>();
  const readText = (text: string): Reading => {
    let reading = readings.get(text);
    if (!reading) {
      reading = read(text);
      if (readings.size < MOST_REMEMBERED) readings.set(text, reading);
    }
    return reading;
  };
  return (cell) => {
    const reading = readText(cellText(cell));
    if (reading.kind === 'value' || !isFormatted(cell)) return reading;
    return readText(cellText(storedCell(cell)));
  };
}

export function choiceReader(rules: ReadingRules, options?: readonly Option[]): FilledCellReader {
  const { find, advice } = describeChoices(rules, options);
  const unknown = problem(`is not a choice. ${advice}`);
  return remembering((text) => {
    const found = find(text) ?? unknown;
    return typeof found === 'number' ? accept(found) : found;
  });
}

export function yesNoReader(rules: ReadingRules, options: readonly Option[]): FilledCellReader {
  const mapped = nameFinder(Object.entries(rules.optionMap ?? {}));
  const word = nameFinder(YES_NO_WORDS);
  const labelled = nameFinder(optionLabels(options));
  const ownLabels = options
    .flatMap(({ labels }) => labels[0] ?? [])
    .filter((label) => word(label).length === 0);
  const examples = ['yes', 'no', ...ownLabels].map(quote).join(', ');
  const unknown = problem(
    `is not yes or no. Use one of ${examples}, or map it to 1 or 0 with "optionMap".`,
  );

  return remembering((text) => {
    const byMap = mapped(text);
    const [value, other] = new Set(byMap.length > 0 ? byMap : [...word(text), ...labelled(text)]);
    if (value === undefined) return unknown;
    if (other !== undefined) return YES_AND_NO;
    return value === 0 || value === 1 ? accept(value === 1) : MAPPED_TO_NOTHING;
  });
}
