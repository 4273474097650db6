import { WIDEST, type Option } from '../dataverse/metadata/table.ts';
import { isBlank, isErrorCell, storedCell, type Cell } from '../source/cell.ts';
import { count } from '../wording.ts';
import { cellText } from './cell-text.ts';
import { choiceReader, yesNoReader } from './choices/choice-reader.ts';
import { multichoiceReader } from './choices/multichoice-reader.ts';
import { dateReader } from './dates/date-reader.ts';
import { parseGuid } from './guid.ts';
import { OPTION_KINDS } from './kind.ts';
import { numberCellDigits, numberReader, type NumberType } from './numbers/number-reader.ts';
import {
  accept,
  beyondColumn,
  problem,
  type FilledCell,
  type FilledCellReader,
  type ReadingRules,
} from './reading-rules.ts';
import type { Reading } from './value.ts';

const ANY_OPTION_VALUE: NumberType = { type: 'integer', ...WIDEST.integer };
const BLANK: Reading = { kind: 'blank' };
const ERROR_CELL = problem('is an Excel error. Fix the formula, or replace it with "valueMap".');
const NOT_A_GUID = problem(
  'is not a valid GUID. Write it like 3f2504e0-4f89-41d3-9a0c-0305e82c3301.',
);

/** A reader for one mapped column. Making it costs far more than calling it, so keep it. */
export function createCellReader(rules: ReadingRules): (cell: Cell) => Reading {
  const read = filledCellReader(rules);
  return (given) => {
    const cell = storedCell(given);
    if (cell === null || isBlank(cell)) return BLANK;
    return isErrorCell(cell) ? ERROR_CELL : read(cell);
  };
}

function filledCellReader(rules: ReadingRules): FilledCellReader {
  const { kind, column } = rules;
  switch (column.type) {
    case 'string':
    case 'memo':
      if (kind === 'dateonly') return withinLength(column.maxLength, dateReader(rules));
      return withinLength(column.maxLength, kind === 'uniqueidentifier' ? readGuid : readText);
    case 'integer':
    case 'bigint':
    case 'decimal':
    case 'double':
    case 'money':
      return OPTION_KINDS.some((optionKind) => optionKind === kind)
        ? chain(choiceReader(rules), numberReader(rules, column))
        : numberReader(rules, column);
    case 'datetime':
      return dateReader(rules, column.behavior);
    case 'boolean':
      return yesNoReader(rules, column.options);
    case 'choice':
    case 'state':
    case 'status':
      return kind === 'integer'
        ? optionNumberReader(rules, column.options)
        : choiceReader(rules, column.options);
    case 'multichoice':
      return multichoiceReader(rules, column.options);
    case 'lookup':
    case 'uniqueidentifier':
      return readGuid;
    case 'unsupported': {
      const unfillable = problem(`cannot go into a ${column.typeName} column. Unmap the column.`);
      return () => unfillable;
    }
  }
}

function readText(cell: FilledCell): Reading {
  if (typeof cell !== 'number') return accept(cellText(cell));
  const read = numberCellDigits(cell);
  return 'cause' in read ? read : accept(read.digits, read.caution);
}

function readGuid(cell: FilledCell): Reading {
  const guid = typeof cell === 'string' ? parseGuid(cell) : undefined;
  return guid === undefined ? NOT_A_GUID : accept(guid);
}

/** Dataverse counts UTF-16 units, as JavaScript does. */
function withinLength(maxLength: number, read: FilledCellReader): FilledCellReader {
  const tooLong = beyondColumn(
    `is longer than the ${count(maxLength, 'character')} that the column holds. Shorten it, or lengthen the column in Dataverse.`,
  );
  return (cell) => {
    const reading = read(cell);
    return reading.kind === 'value' && String(reading.value).length > maxLength ? tooLong : reading;
  };
}

function chain(first: FilledCellReader, second: FilledCellReader): FilledCellReader {
  return (cell) => {
    const reading = first(cell);
    return reading.kind === 'value' ? second(reading.value) : reading;
  };
}

/** The kind says that a number is an option's value, even if it is another option's label. */
function optionNumberReader(rules: ReadingRules, options: readonly Option[]): FilledCellReader {
  const readNumber = numberReader(rules, ANY_OPTION_VALUE);
  const readChoice = choiceReader(rules, options);
  const values = new Set<unknown>(options.map(({ value }) => value));
  return (cell) => {
    if (Object.hasOwn(rules.optionMap ?? {}, cellText(cell))) return readChoice(cell);
    const reading = readNumber(cell);
    return reading.kind === 'value' && values.has(reading.value) ? reading : readChoice(cell);
  };
}
