import { Refusal } from '../../engine/refusal.ts';
import { columnsToHave, stillToCreate, type DesignProblem } from '../../engine/tables/design.ts';
import type { ReviewedDesign } from '../../engine/tables/designer.ts';
import { describeType } from '../../engine/tables/kinds.ts';
import { listFaults, listSome, quote } from '../../engine/wording.ts';
import { sayGrid, shorten } from './grid.ts';
import { say, warn } from './output.ts';

export function sayDesign(reviewed: ReviewedDesign): void {
  const { design, keyCandidates } = reviewed;
  const { solution, primaryName, key, columns } = design;
  const unique = keyCandidates.map((position) => quote(columns[position]?.header ?? ''));
  const noKey = unique.length > 0 ? `none; --key could name ${listSome(unique)}` : 'none';
  sayGrid([
    ['Table', `${design.schemaName} (${design.displayName}, ${design.pluralName})`],
    ['Solution', `${solution.uniqueName} (${solution.displayName})`],
    ['Primary name', primaryName.logicalName],
    ['Key', key.map(({ logicalName }) => logicalName).join(' + ') || noKey],
    ['To create', stillToCreate(design) || 'nothing'],
  ]);
  say();
  sayGrid([
    ['Header', 'Column', 'Type'],
    ...columnsToHave(design).map(({ header = '', schemaName, kind, type, exists }) => [
      shorten(header),
      schemaName,
      [kind, describeType(kind, type), exists && 'exists'].filter(Boolean).join(', '),
    ]),
  ]);
  const remarks = columns.flatMap(({ header, included, exists, kind, inference }) =>
    included && !exists && inference.reason && kind === inference.kind
      ? `${quote(header)}: ${inference.reason}${inference.undecided ? ' Say which with --locale.' : ''}`
      : [],
  );
  if (remarks.length > 0) say();
  for (const remark of remarks) say(remark);
  messagesOf(reviewed, 'warning').forEach(warn);
}

export function refuseErrors(reviewed: ReviewedDesign): void {
  const errors = messagesOf(reviewed, 'error');
  if (errors.length === 0) return;
  throw new Refusal('USAGE', listFaults('The table cannot be created', errors));
}

function messagesOf(
  { design, problems }: ReviewedDesign,
  wanted: DesignProblem['severity'],
): string[] {
  return problems
    .filter(({ severity }) => severity === wanted)
    .map(({ about, message }) => {
      const header = typeof about === 'number' ? design.columns[about]?.header : undefined;
      return header === undefined ? message : `${quote(header)}: ${message}`;
    });
}
