import { explainFault } from '../../engine/dataverse/explain-fault.ts';
import { stemOf } from '../../engine/report/file-names.ts';
import { looksLikePlan, parseJson } from '../../engine/mapping/json-file.ts';
import { withoutReplacement } from '../../engine/mapping/edit-mapping.ts';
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
import { listSome, quote } from '../../engine/wording.ts';
import type { NamedBlob } from '../host.ts';
import type { WindowSession } from '../state/session.ts';
import { naming, openDocument, readMapping } from '../state/source/documents.ts';
import type { SourceHolder } from '../state/source/entries.ts';
import { fileName, freePath, isNamed, PlanFiles, type FileField } from './plan-files.ts';

const LAST_PLAN = 'dvload:lastRunPlan';

async function holderOf(file: NamedBlob): Promise<SourceHolder> {
  return { name: file.name, document: await openDocument(file) };
}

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
  async addImport(): Promise<void> {
    const { draft, sources } = this.#session;
    const holder = sources.selected?.holder;
    if (!draft.toSave || !holder) return;
    const mapping = parseMapping(draft.toSave);
    await this.#addStep(draft.fileName ?? `${mapping.targetEntitySet}.dvmap.json`, mapping, holder);
  }

  /**
   * A plan is opened, files that it names go to their steps, and other mappings become steps. Says
   * which steps have got a newer copy of their source.
   */
  async addFiles(files: readonly NamedBlob[]): Promise<string | undefined> {
    const mappings: [string, Mapping][] = [];
    const sources: SourceHolder[] = [];
    for (const file of files) {
      if (!/\.json$/i.test(file.name)) sources.push(await holderOf(file));
      else
        await naming(file, async () => this.#openJson(file.name, await file.blob.text(), mappings));
    }
    const twins = new Set<string>();
    const pathOf = (field: FileField, name: string): string | undefined => {
      const [path, another] = this.#pathsNamed(field, name);
      const isTwice = files.filter((file) => isNamed(file.name, name)).length > 1;
      if (path === undefined || (another === undefined && !isTwice)) return path;
      return void twins.add(name);
    };
    const [onlySource] = sources.length === 1 ? sources : [];
    const newSteps = mappings.filter(([name, it]) => this.#isNewStep(name, it, onlySource));
    for (const [name, mapping] of mappings.filter((it) => !newSteps.includes(it))) {
      const path = pathOf('mapping', name);
      if (path !== undefined) this.files.mappings.set(path, mapping);
    }
    // The source that comes with a new step is that step's, and takes no other's place.
    const isForNewSteps = onlySource && mappings.length > 0 && newSteps.length === mappings.length;
    const replaced: string[] = [];
    for (const source of isForNewSteps ? [] : sources) {
      const path = pathOf('workbook', source.name);
      if (path !== undefined) replaced.push(...(await this.#putSource(path, source)));
    }
    for (const [name, mapping] of newSteps) await this.#addStep(name, mapping, onlySource);
    this.edit();
    if (twins.size > 0) {
      throw new Error(
        `There are several files called ${listSome([...twins])}. Choose each in its step.`,
      );
    }
    if (replaced.length === 0) return undefined;
    return `The new file has replaced the earlier one of its name, in ${listSome(replaced.map(quote))}.`;
  }

  /** Changes the file of this step alone. A file of the name that the step gives keeps its path. */
  async choose(chosenFor: PlanStep, field: FileField, file: NamedBlob): Promise<void> {
    const { files } = this;
    const source = field === 'workbook' ? await holderOf(file) : undefined;
    const mapping = source ? undefined : await readMapping(file);
    const same = source ? await files.pathsOf(source, this.plan.steps) : this.#pathsOf(mapping);
    const { steps } = this.plan;
    const step =
      steps.find((it) => it === chosenFor) ?? steps.find(({ id }) => id === chosenFor.id);
    if (!step || files !== this.files) return;
    const own = isNamed(step[field], file.name) ? step[field] : undefined;
    // Steps that have one path and no file yet are waiting for the same file.
    const isAwaited = own !== undefined && files.missing(step).includes(own);
    const others = steps.filter((other) => other !== step);
    const shared = others.find((it) => same.has(it[field]) && isNamed(it[field], file.name));
    const path = isAwaited ? own : (shared?.[field] ?? freePath(field, own ?? file.name, others));
    if (source) files.sources.set(path, source);
    if (mapping) files.mappings.set(path, mapping);
    this.editStep(step, { [field]: path });
  }

  /** The file that was chosen stays with the step, as long as its name does. */
  move(step: PlanStep, field: FileField, path: string): void {
    const files: Map<string, unknown> =
      field === 'mapping' ? this.files.mappings : this.files.sources;
    const file = files.get(step[field]);
    const isTaken = files.has(path) && this.plan.steps.some((it) => it[field] === path);
    if (file && !isTaken && isNamed(step[field], fileName(path))) files.set(path, file);
    this.editStep(step, { [field]: path });
  }

  /** The mapping's file is not changed, until the user saves it. */
  removeReplacement(path: string, position: number, text: string): void {
    const mapping = this.files.mappings.get(path);
    if (mapping) this.files.mappings.set(path, withoutReplacement(mapping, position, text));
    this.edit();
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

  #openJson(name: string, text: string, mappings: [string, Mapping][]): void {
    const json = parseJson(text, 'PLAN', 'It');
    if (looksLikePlan(json)) this.replaceWith(parsePlan(json, stemOf(name)), undefined, name);
    else mappings.push([name, parseMapping(json)]);
  }

  /** Gives the steps that had a different file. */
  async #putSource(path: string, source: SourceHolder): Promise<string[]> {
    const { files, plan } = this;
    const steps = plan.steps.filter(({ workbook }) => workbook === path && files.sourceAt(path));
    const isSame = (await files.pathsOf(source, steps)).has(path);
    files.sources.set(path, source);
    return isSame ? [] : steps.map(({ id }) => id);
  }

  #pathsNamed(field: FileField, name: string): string[] {
    return [...new Set(this.plan.steps.map((it) => it[field]).filter((it) => isNamed(it, name)))];
  }

  #pathsOf(mapping: Mapping | undefined): Set<string> {
    const text = JSON.stringify(mapping);
    const held = [...this.files.mappings].filter(([, other]) => JSON.stringify(other) === text);
    return new Set(held.map(([path]) => path));
  }

  /** Not if a step waits for a mapping of that name, or has this very one for such a source. */
  #isNewStep(name: string, mapping: Mapping, source: SourceHolder | undefined): boolean {
    const same = this.#pathsOf(mapping);
    const takes = ({ workbook }: PlanStep): boolean => !source || isNamed(workbook, source.name);
    return !this.plan.steps.some(
      (step) =>
        isNamed(step.mapping, name) &&
        (!this.files.mappings.has(step.mapping) || (same.has(step.mapping) && takes(step))),
    );
  }

  /** Neither of its files takes the place of another step's. */
  async #addStep(name: string, mapping: Mapping, source: SourceHolder | undefined): Promise<void> {
    const [same] = source ? await this.files.pathsOf(source, this.plan.steps) : [];
    const { files, plan } = this;
    let workbook = '';
    if (source) {
      const [named, another] = this.#pathsNamed('workbook', source.name);
      const awaited = named && !another && !files.sourceAt(named) ? named : undefined;
      workbook = same ?? awaited ?? freePath('workbook', source.name, plan.steps);
      files.sources.set(workbook, source);
    }
    const path = freePath('mapping', name, plan.steps);
    files.mappings.set(path, mapping);
    this.edit(withNewStep(plan, { id: stemOf(path), mapping: path, workbook }));
  }

  async #recall(): Promise<void> {
    const text = await this.#session.host.settings.get(LAST_PLAN);
    if (!text || this.revision > 0) return;
    this.plan = parsePlanText(text);
    this.#session.changed();
  }
}
