import { Refusal, type MappingProblem } from '../refusal.ts';
import { listFaults, quote } from '../wording.ts';
import { columnLabel, type Mapping } from './mapping.ts';

function describeMappingProblem(mapping: Mapping, problem: MappingProblem): string {
  const column = problem.column === undefined ? undefined : mapping.columns[problem.column];
  if (!column) return problem.message;
  return `columns[${problem.column}] (${quote(columnLabel(column))}): ${problem.message}`;
}

export function mappingRefusal(mapping: Mapping, problems: readonly MappingProblem[]): Refusal {
  const faults = problems.map((problem) => describeMappingProblem(mapping, problem));
  return new Refusal('MAPPING', listFaults('The mapping cannot run', faults), { problems });
}
