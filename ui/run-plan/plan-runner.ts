import type { Allowances } from '../../engine/jobs/job.ts';
import type { Tracker } from '../../engine/report/tracker.ts';
import { Refusal } from '../../engine/refusal.ts';
import { checkEach } from '../../engine/run-plan/check-plan.ts';
import { parsePlan } from '../../engine/run-plan/plan-file.ts';
import type { PlanResult } from '../../engine/report/plan-result.ts';
import { Attempt } from '../state/attempt.ts';
import type { Load } from '../state/run/load.ts';
import { notified } from '../state/run/notified.ts';
import type { WindowSession } from '../state/session.ts';
import { holdPlan, planKey, reopenPlan, type FixedPlan } from './held-plans.ts';
import { PlanDraft } from './plan-draft.ts';
import { PlanPass } from './plan-pass.ts';

/** Previews the plan that is being made, and runs what was previewed. */
export class PlanRunner {
  /** With none, the plan is being edited. */
  pass: PlanPass | undefined;
  readonly attempt: Attempt<PlanResult>;
  /** What the user has confirmed, by step id. It lapses with the preview. */
  #allowances = new Map<string, Allowances>();
  /** What the preview was made from. */
  #basis: readonly unknown[] = [];
  readonly #session: WindowSession;
  readonly #draft: PlanDraft;

  constructor(session: WindowSession) {
    this.#session = session;
    this.#draft = session.part(PlanDraft);
    this.attempt = new Attempt(session.changed);
    session.addEventListener('change', () => {
      const isStale = this.#currentBasis().some((it, at) => it !== this.#basis[at]);
      if (this.pass?.dryRun && isStale) this.backToEditing();
    });
  }

  backToEditing(): void {
    this.pass = undefined;
    this.#allowances.clear();
    this.attempt.reset();
  }

  async preview(): Promise<void> {
    const fixed = await this.#fix();
    const pass = new PlanPass(this.#session, fixed, true);
    this.#basis = this.#currentBasis();
    this.pass = pass;
    // Whether a run is unfinished has its own place on the screen.
    await this.attempt.run((signal) => pass.run({ signal, unfinished: 'restart' }));
  }

  allow(id: string, allowances: Allowances): Promise<void> {
    this.#allowances.set(id, { ...this.#allowances.get(id), ...allowances });
    return this.preview();
  }

  /** Writes what the preview shows, which is spent by that. */
  async confirm(): Promise<void> {
    const { pass } = this;
    if (!pass?.dryRun || this.attempt.state !== 'done') return;
    const loads = new Map(
      [...pass.fixed.loads].map(([id, load]) => [id, pass.viewOf(id).reviewed?.load ?? load]),
    );
    await this.#write({ ...pass.fixed, loads }, 'restart');
  }

  async resume(key: string): Promise<void> {
    await this.#write(await reopenPlan(this.#session.host, key), 'resume');
  }

  #currentBasis(): unknown[] {
    const { target, writing } = this.#session;
    return [this.#draft.revision, target.environment, writing];
  }

  async #fix(): Promise<FixedPlan> {
    const { files, mappings } = this.#draft;
    const environmentUrl = this.#session.target.environment?.url ?? '';
    const parsed = parsePlan(this.#draft.plan);
    // A page cannot refresh a workbook, so its rows are checked as they are.
    const steps = parsed.steps.map((step) => ({ ...step, refresh: undefined }));
    const loads = await checkEach(
      steps.map((step) => ({ step })),
      async ({ step }): Promise<[string, Load]> => {
        const given = mappings.get(step.id);
        if (!given) throw new Refusal('MAPPING', `Choose the file ${step.mapping}.`);
        const notifyUrl = step.overrides?.notifyUrl ?? given.notifyUrl;
        const mapping = { ...given, environmentUrl, notifyUrl };
        const document = await files.documentOf(step.workbook, mapping);
        return [step.id, { mapping, document, ...this.#allowances.get(step.id) }];
      },
    );
    return { plan: { ...parsed, steps }, environmentUrl, loads: new Map(loads) };
  }

  async #write(fixed: FixedPlan, unfinished: 'resume' | 'restart'): Promise<void> {
    const session = this.#session;
    if (session.writing) return;
    const pass = (this.pass = new PlanPass(session, fixed, false));
    const writing = {
      tab: 'plan' as const,
      title: `Running the plan ${fixed.plan.name}`,
      environmentUrl: fixed.environmentUrl,
      get tracker(): Tracker | undefined {
        return pass.views.find(({ tracker }) => tracker)?.tracker;
      },
    };
    await session.write(writing, async () => {
      const webhooks = [...fixed.loads.values()].map(({ mapping }) => mapping.notifyUrl);
      const run = async (): Promise<{ result: PlanResult }> => ({
        result: await this.#held(pass, unfinished),
      });
      await this.attempt.run(
        async () => (await notified(session.host, fixed.plan, webhooks, run)).result,
      );
      await session.unfinished.refresh();
    });
  }

  async #held(pass: PlanPass, unfinished: 'resume' | 'restart'): Promise<PlanResult> {
    const { host } = this.#session;
    const key = planKey(pass.fixed);
    const isNew = unfinished === 'restart';
    if (isNew) {
      await this.#refuseIfWaiting(pass.fixed);
      await holdPlan(host, pass.fixed);
    }
    // Whatever has been written by then, a full disk must not hide it.
    const release = (): Promise<void> => host.blobs.set(key, undefined).catch(() => undefined);
    const result = await pass
      .run({ signal: this.#session.cancellation.signal, unfinished })
      .catch(async (error: unknown) => {
        if (isNew) await release();
        throw error;
      });
    // A step that the preview did not show will never run, so it is nothing to come back to.
    const canGoOn = result.steps.some(
      ({ id, status }) => status !== 'finished' && pass.fixed.loads.get(id)?.reviewedRemovals,
    );
    if (!canGoOn) await release();
    return result;
  }

  async #refuseIfWaiting(fixed: FixedPlan): Promise<void> {
    const { host, unfinished } = this.#session;
    let waiting = (await host.blobs.get(planKey(fixed))) ? 'this plan' : undefined;
    for (const { mapping } of fixed.loads.values()) {
      if (await unfinished.isWaiting(mapping)) waiting = mapping.name;
    }
    if (waiting === undefined) return;
    const message = `An earlier run of ${waiting} is unfinished. Resume it or give it up first.`;
    throw new Refusal('UNFINISHED_RUN', message);
  }
}
