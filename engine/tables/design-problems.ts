import { WIDEST } from '../dataverse/metadata/table.ts';
import { count, figure, quote } from '../wording.ts';
import { namesTakenBy, reservedNames } from './design-columns.ts';
import type { DesignedColumn, DesignProblem, TableDesign, TableNames } from './design.ts';
import type { ExistingTable } from './existing-table.ts';
import { KIND_NAMES, LONGEST } from './kinds.ts';
import { LONGEST_LABEL, suffixFault } from './names.ts';

type Finding = Pick<DesignProblem, 'severity' | 'message'>;

const error = (message: string): Finding => ({ severity: 'error', message });
const warning = (message: string): Finding => ({ severity: 'warning', message });

function labelFault(label: string, what: string): string | undefined {
  if (label.trim() === '') return `Give a ${what}.`;
  const isLong = [...label].length > LONGEST_LABEL;
  return isLong ? `Shorten the ${what} to ${LONGEST_LABEL} characters.` : undefined;
}

export function tableNameFault(table: TableNames): string | undefined {
  return (
    labelFault(table.displayName, 'display name') ??
    labelFault(table.pluralName, 'plural name') ??
    suffixFault(table.suffix, table.solution.prefix)
  );
}

/** All that is wrong with the columns, or that the user should know of them. */
export function columnProblems(design: TableDesign, existing?: ExistingTable): DesignProblem[] {
  const included = design.columns.filter((column) => column.included);
  const problems: DesignProblem[] = included.flatMap((column) =>
    [...nameFindings(column, design, existing), ...cellFindings(column)].map((finding) => ({
      ...finding,
      about: column.position,
    })),
  );
  if (included.length === 0)
    problems.push({ about: 'rows', ...error('Keep at least one column.') });
  const source = design.columns[design.primaryName.position ?? -1];
  if (source && source.facts.longest > LONGEST.primaryName && !design.exists) {
    const message = `${quote(source.header)} has text of ${figure(source.facts.longest)} characters, and a primary name holds ${LONGEST.primaryName}. Choose another column.`;
    problems.push({ about: 'primaryName', ...error(message) });
  }
  return problems;
}

function* nameFindings(
  column: DesignedColumn,
  design: TableDesign,
  existing?: ExistingTable,
): Generator<Finding, void, void> {
  if (column.exists) return;
  const fault =
    labelFault(column.displayName, 'display name') ??
    suffixFault(column.suffix, design.solution.prefix);
  if (fault) return yield error(fault);
  const own = namesTakenBy(column);
  const isOwn = (name: string): boolean => own.includes(name);
  const rival = design.columns.find(
    (other) => other.included && other !== column && namesTakenBy(other).some(isOwn),
  );
  if (rival) {
    yield error(
      `This schema name clashes with that of ${quote(rival.header)}. Change one of them.`,
    );
  } else if (reservedNames(design, existing).some(isOwn)) {
    yield error(`Dataverse uses ${column.logicalName} in this table. Choose another schema name.`);
  }
}

function* cellFindings({
  kind,
  type,
  facts,
  exists,
}: DesignedColumn): Generator<Finding, void, void> {
  const trial = facts.trialOf(kind);
  const fix = exists ? 'Change the column in Power Apps.' : 'Choose another type.';
  const willFail = (rows: number): string => `${count(rows, 'row')} will fail`;
  if (facts.firstError) yield warning(`${willFail(facts.errors)}: ${facts.firstError}`);
  if (trial.firstMisfit && !trial.mostlyFits && !exists) {
    return yield error(
      `Most cells do not fit ${KIND_NAMES[kind]}: ${trial.firstMisfit} ${trial.repair ?? fix}`,
    );
  }
  if (trial.ambiguity) return yield error(`${trial.ambiguity} Say how the column is written.`);
  if (trial.firstMisfit) yield warning(`${willFail(trial.misfits)}: ${trial.firstMisfit}`);
  if (trial.firstDoubt) yield warning(trial.firstDoubt);

  if ('maxLength' in type && facts.longest > type.maxLength && !trial.firstMisfit) {
    const message = `The longest cell has ${figure(facts.longest)} characters, and the column holds ${figure(type.maxLength)}. ${fix}`;
    yield exists ? warning(message) : error(message);
  }
  if ('precision' in type) {
    const changed = facts.firstCode ?? facts.firstOtherCurrency;
    if (changed) yield warning(changed);
  }
  if (kind === 'integer') {
    if (facts.firstFraction) yield warning(`Rows will fail: ${facts.firstFraction}`);
    if (facts.firstBeyondInteger) yield warning(`Rows will fail: ${facts.firstBeyondInteger}`);
  }
  if (type.type === 'decimal') {
    const rounded = `Numbers will be rounded to ${count(type.precision, 'decimal place')}`;
    if (facts.firstRounded) yield warning(`${rounded}: ${facts.firstRounded}`);
    else if (type.precision < Math.min(facts.decimals, WIDEST.decimal.precision)) {
      yield warning(`${rounded}, and the source has ${facts.decimals}. ${fix}`);
    }
  }
  if (kind === 'dateonly' && facts.firstTime) {
    yield warning(`Times will be dropped: ${facts.firstTime}`);
  }
}
