import { explainFault } from '../../engine/dataverse/explain-fault.ts';
import { stemOf } from '../../engine/report/file-names.ts';
import { looksLikePlan, parseJson } from '../../engine/mapping/json-file.ts';
import type { Mapping } from '../../engine/mapping/mapping.ts';
import { parseMapping } from '../../engine/mapping/parse-mapping.ts';
import { linkFaults } from '../../engine/run-plan/check-plan.ts';
import { emptyPlan, withNewStep, withStep } from '../../engine/run-plan/edit-plan.ts';
import {
  formatPlan,
  parsePlan,
  parsePlanText,
  planSchema,
  type PlanStep,
  type RunPlan,
} from '../../engine/run-plan/plan-file.ts';
import { orderFaults } from '../../engine/run-plan/step-order.ts';
import { listSome } from '../../engine/wording.ts';
import type { NamedBlob } from '../host.ts';
import type { WindowSession } from '../state/session.ts';
import { naming, openDocument, readMapping } from '../state/source/documents.ts';
import { fileName, isNamed, PlanFiles } from './plan-files.ts';

const LAST_PLAN = 'dvload:lastRunPlan';

/** The plan that is being made, and the files that its steps name. */
export class PlanDraft {
  plan = emptyPlan();
  files: PlanFiles;
  /** Rises with every edit, so that a preview can tell that it is out of date. */
  revision = 0;
  /** What New or Open took the place of. */
  earlier: (Pick<PlanDraft, 'plan' | 'files'> & { savedAs?: string }) | undefined;
  #savedAs: string | undefined;
  readonly #session: WindowSession;

  constructor(session: WindowSession) {
    this.#session = session;
    this.files = new PlanFiles(session);
    void this.#recall().catch(() => undefined);
  }

  /** By step id, as far as they are at hand. */
  get mappings(): Map<string, Mapping> {
    return new Map(
      this.plan.steps.flatMap(({ id, mapping: path }): [string, Mapping][] => {
        const mapping = this.files.mappings.get(path);
        return mapping ? [[id, mapping]] : [];
      }),
    );
  }

  /** The environments that the mappings name. */
  get origins(): string[] {
    const urls = [...this.mappings.values()].map((it) => new URL(it.environmentUrl).origin);
    return [...new Set(urls)];
  }

  /** What is wrong with the plan as a whole. */
  get faults(): string[] {
    if (this.plan.steps.length === 0) return [];
    try {
      const { origins, mappings } = this;
      const hosts = listSome(origins.map((url) => new URL(url).host));
      const several = `The mappings name several environments (${hosts}), and this page runs a plan in one. Save them for one, or use "dvload run-all".`;
      return [
        ...orderFaults(parsePlan(this.plan)),
        ...this.plan.steps.flatMap((step) => linkFaults(step, mappings)),
        ...(origins.length > 1 ? [several] : []),
      ];
    } catch (error) {
      return [explainFault(error)];
    }
  }

  get missing(): string[] {
    return [...new Set(this.plan.steps.flatMap((step) => this.files.missing(step)))];
  }

  edit(plan: RunPlan = this.plan): void {
    this.plan = plan;
    this.revision++;
    // Only a convenience, which must not get in the way of an edit.
    if (planSchema.safeParse(plan).success) {
      void this.#session.host.settings.set(LAST_PLAN, JSON.stringify(plan)).catch(() => undefined);
    }
    this.#session.changed();
  }

  editStep(step: PlanStep, fields: Partial<PlanStep> | undefined): void {
    this.edit(withStep(this.plan, step, fields && { ...step, ...fields }));
  }

  replaceWith(plan = emptyPlan(), files = new PlanFiles(this.#session), savedAs?: string): void {
    this.earlier =
      this.plan.steps.length > 0
        ? { plan: this.plan, files: this.files, savedAs: this.#savedAs }
        : undefined;
    this.files = files;
    this.#savedAs = savedAs;
    this.edit(plan);
  }

  /** Adds what the Import tab has mapped. */
  addImport(): void {
    const { draft, sources, opened } = this.#session;
    const holder = sources.selected?.holder;
    if (!draft.toSave || !holder) return;
    const mapping = parseMapping(draft.toSave);
    const { targetEntitySet } = mapping;
    const name = opened?.entitySet === targetEntitySet ? opened.name : undefined;
    this.files.sources.set(holder.name, holder);
    this.#addStep(name ?? `${targetEntitySet}.dvmap.json`, mapping, holder.name);
  }

  /** A plan is opened, files that it names go to their steps, and other mappings become steps. */
  async addFiles(files: readonly NamedBlob[]): Promise<void> {
    const mappings = new Map<string, Mapping>();
    const sources: NamedBlob[] = [];
    for (const file of files) {
      if (!/\.json$/i.test(file.name)) sources.push(file);
      else
        await naming(file, async () => this.#openJson(file.name, await file.blob.text(), mappings));
    }
    const twins: string[] = [];
    const pathOf = (field: 'mapping' | 'workbook', name: string): string | undefined => {
      const paths = new Set(
        this.plan.steps.map((it) => it[field]).filter((it) => isNamed(it, name)),
      );
      if (paths.size < 2) return [...paths][0] ?? name;
      twins.push(name);
      return undefined;
    };
    const [onlySource] = sources.length === 1 ? sources : [];
    for (const [name, mapping] of mappings) {
      const path = pathOf('mapping', name);
      if (path === undefined) continue;
      if (this.plan.steps.some((it) => it.mapping === path)) this.files.mappings.set(path, mapping);
      else this.#addStep(name, mapping, onlySource?.name ?? '');
    }
    for (const file of sources) {
      const path = pathOf('workbook', file.name);
      if (path !== undefined) await this.#keepSource(path, file);
    }
    this.edit();
    if (twins.length > 0) {
      throw new Error(
        `The plan has several files called ${listSome(twins)}. Choose each in its step.`,
      );
    }
  }

  /** A file of the name that the step gives keeps the step's path. */
  async choose(step: PlanStep, field: 'mapping' | 'workbook', file: NamedBlob): Promise<void> {
    const path = isNamed(step[field], file.name) ? step[field] : file.name;
    if (field === 'workbook') await this.#keepSource(path, file);
    else this.files.mappings.set(path, await readMapping(file));
    this.editStep(step, { [field]: path });
  }

  /** The file that was chosen stays with the step, as long as its name does. */
  move(step: PlanStep, field: 'mapping' | 'workbook', path: string): void {
    const files: Map<string, unknown> =
      field === 'mapping' ? this.files.mappings : this.files.sources;
    const file = files.get(step[field]);
    if (file && !files.has(path) && isNamed(step[field], fileName(path))) files.set(path, file);
    this.editStep(step, { [field]: path });
  }

  /** Refuses a plan that could not be opened again. */
  save(): Promise<string | void> {
    const plan = parsePlan(this.plan);
    const blob = new Blob([formatPlan(plan)], { type: 'application/json' });
    const name =
      this.#savedAs ??
      `${plan.name.replace(/[^\p{L}\p{N}]+/gu, '-').replace(/^-|-$/g, '') || 'plan'}.dvplan.json`;
    return this.#session.host.saveFile({ name, blob });
  }

  #openJson(name: string, text: string, mappings: Map<string, Mapping>): void {
    const json = parseJson(text, 'PLAN', 'It');
    if (looksLikePlan(json)) this.replaceWith(parsePlan(json, stemOf(name)), undefined, name);
    else mappings.set(name, parseMapping(json));
  }

  /** A mapping never takes the place of another step's. */
  #addStep(name: string, mapping: Mapping, workbook: string): void {
    let path = name;
    for (let copy = 2; this.plan.steps.some((it) => it.mapping === path); copy++) {
      path = `${stemOf(name)}-${copy}.dvmap.json`;
    }
    this.files.mappings.set(path, mapping);
    this.edit(withNewStep(this.plan, { id: stemOf(path), mapping: path, workbook }));
  }

  async #keepSource(path: string, file: NamedBlob): Promise<void> {
    this.files.sources.set(path, { name: file.name, document: await openDocument(file) });
  }

  async #recall(): Promise<void> {
    const text = await this.#session.host.settings.get(LAST_PLAN);
    if (!text || this.revision > 0) return;
    this.plan = parsePlanText(text);
    this.#session.changed();
  }
}
