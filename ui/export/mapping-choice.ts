import { looksLikePlan, parseJson } from '../../engine/mapping/json-file.ts';
import type { Mapping } from '../../engine/mapping/mapping.ts';
import { stemOf } from '../../engine/report/file-names.ts';
import { listSome } from '../../engine/wording.ts';
import type { NamedBlob } from '../host.ts';
import { PlanDraft } from '../run-plan/plan-draft.ts';
import { isNamed } from '../run-plan/plan-files.ts';
import type { WindowSession } from '../state/session.ts';
import { naming, readMapping } from '../state/source/documents.ts';

/** A mapping, and the file that it would load. */
export interface MappedFile {
  /** The step's, in a plan. */
  readonly id?: string;
  readonly mapping: Mapping;
  readonly file: string;
  readonly filter?: string;
}

interface OneMapping {
  readonly name: string;
  readonly mapping: Mapping;
  readonly extension: 'xlsx' | 'csv';
  readonly filter?: string;
}

/** The mapping or the plan whose files are to be exported. The plan is that of Run plan. */
export class MappingChoice {
  /** Whether the Export tab shows this, and not the export of a table. */
  isInView = false;
  chosen: OneMapping | 'plan' | undefined;
  readonly #session: WindowSession;

  constructor(session: WindowSession) {
    this.#session = session;
  }

  get plan(): PlanDraft {
    return this.#session.part(PlanDraft);
  }

  /** As far as their mappings are at hand. */
  get files(): MappedFile[] {
    const { chosen } = this;
    if (!chosen) return [];
    if (chosen !== 'plan')
      return [{ ...chosen, file: `${stemOf(chosen.name)}.${chosen.extension}` }];
    const { plan, mappings } = this.plan;
    return plan.steps.flatMap(({ id, workbook }) => {
      const mapping = mappings.get(id);
      const file = workbook.replaceAll('\\', '/').replace(/^(\.\/)+/, '');
      return mapping ? { id, mapping, file } : [];
    });
  }

  /** What the user has yet to do. */
  get unfinished(): string | undefined {
    if (!this.chosen) return 'Open a mapping or a plan';
    if (this.chosen !== 'plan') return undefined;
    if (this.plan.plan.steps.length === 0) return 'The plan has no steps';
    return this.#missing.length > 0 ? `Open ${listSome(this.#missing)}` : this.plan.faults[0];
  }

  get #missing(): string[] {
    const { plan, files } = this.plan;
    const paths = plan.steps.map(({ mapping }) => mapping);
    return [...new Set(paths.filter((path) => !files.mappings.has(path)))];
  }

  show(isInView: boolean): void {
    this.isInView = isInView;
    this.#session.changed();
  }

  choose(chosen: MappingChoice['chosen']): void {
    this.chosen = chosen;
    this.show(true);
  }

  useMapping(name: string, mapping: Mapping): void {
    const isText = mapping.delimiter !== undefined || mapping.encoding !== undefined;
    this.choose({ name, mapping, extension: isText ? 'csv' : 'xlsx' });
  }

  /** A plan with its mappings, mappings that the plan lacks, or one mapping on its own. */
  async open(files: readonly NamedBlob[]): Promise<void> {
    const [first, second] = files;
    if (!first) return;
    const isPlan = (file: NamedBlob): Promise<boolean> =>
      naming(file, async () => looksLikePlan(parseJson(await file.blob.text(), 'PLAN', 'It')));
    const isAwaited = ({ name }: NamedBlob): boolean =>
      this.chosen === 'plan' && this.#missing.some((path) => isNamed(path, name));
    if ((await Promise.all(files.map(isPlan))).includes(true) || files.every(isAwaited)) {
      this.choose('plan');
      await this.plan.addFiles(files);
    } else if (second) throw new Error('Open one mapping, or a plan together with its mappings.');
    else this.useMapping(first.name, await readMapping(first));
  }
}
