import type { Mapping } from '../../engine/mapping/mapping.ts';
import { Refusal } from '../../engine/refusal.ts';
import type { PlanStep } from '../../engine/run-plan/plan-file.ts';
import type { WindowSession } from '../state/session.ts';
import { copyDocument, type SourceDocument } from '../state/source/documents.ts';
import type { SourceHolder } from '../state/source/sources.ts';

export function fileName(path: string): string {
  return path.split(/[\\/]/).at(-1) ?? path;
}

export function isNamed(path: string, name: string): boolean {
  return fileName(path).toLowerCase() === name.toLowerCase();
}

/** A page cannot follow a plan's paths, so the user hands it the file for each. */
export class PlanFiles {
  /** Both by the path that the plan gives. */
  readonly mappings = new Map<string, Mapping>();
  readonly sources = new Map<string, SourceHolder>();
  readonly #session: WindowSession;

  constructor(session: WindowSession) {
    this.#session = session;
  }

  /** The workbook that the host has open needs no handing over. */
  sourceAt(path: string): SourceHolder | undefined {
    const holders = this.#session.sources.entries.map(({ holder }) => holder);
    return this.sources.get(path) ?? holders.find((it) => !it.document && isNamed(path, it.name));
  }

  /** The paths of a step that have no file yet. */
  missing({ mapping, workbook }: PlanStep): string[] {
    return [
      ...(this.mappings.has(mapping) ? [] : [mapping]),
      ...(this.sourceAt(workbook) ? [] : [workbook]),
    ];
  }

  /** The rows of a step, as they are at this moment. */
  async documentOf(path: string, { sourceTable, sourceSheet }: Mapping): Promise<SourceDocument> {
    const { workbook } = this.#session.host;
    const holder = this.sourceAt(path);
    if (holder?.document) return holder.document;
    if (!holder || !workbook) throw new Refusal('SOURCE', `Choose the file ${path}.`);
    const { tables, sheets } = await workbook.list();
    const wanted = (sourceTable ?? sourceSheet)?.toLowerCase();
    const is = (name: string): boolean => wanted === undefined || name.toLowerCase() === wanted;
    const table = tables.find(({ name, sheet }) => is(sourceTable ? name : sheet));
    const sheet = table?.sheet ?? (sourceTable ? undefined : sheets.find(is));
    if (sheet !== undefined)
      return copyDocument(workbook, holder.name, { table: table?.name, sheet });
    const what = sourceTable ? `table "${sourceTable}"` : `sheet "${sourceSheet}"`;
    throw new Refusal('SOURCE', `${holder.name} has no ${what}, which the step's mapping names.`);
  }
}
