import { connectClient } from '../dataverse/client.ts';
import { openMappedSource } from '../plan/open-source.ts';
import { guardEmptySource } from '../plan/sync.ts';
import { surveySource } from '../plan/survey.ts';
import type { BoundMapping } from '../mapping/bind-mapping.ts';
import { checkAgainstDataverse, checkStructure } from '../mapping/check-mapping.ts';
import { bypassesFlows, type Mapping } from '../mapping/mapping.ts';
import { Refusal } from '../refusal.ts';
import { quote } from '../wording.ts';
import { planRefusal, type PlanStep } from './plan-file.ts';
import type { PlanJob, StepInputs } from '../jobs/plan-job.ts';
import { orderFaults } from './step-order.ts';

export interface OpenStep {
  readonly step: PlanStep;
  readonly inputs: StepInputs;
}

/** Runs a check on every step, and refuses once, with all that was found. */
export async function checkEach<Item extends { readonly step: PlanStep }, Result>(
  items: readonly Item[],
  check: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  const refusals: Refusal[] = [];
  for (const item of items) {
    try {
      results.push(await check(item));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      refusals.push(refusalOfStep(item.step, error));
    }
  }
  const [first] = refusals;
  if (first) throw new Refusal(first.code, refusals.map(({ message }) => message).join('\n'));
  return results;
}

export function refusalOfStep(
  { id }: Pick<PlanStep, 'id'>,
  { code, message, details }: Refusal,
): Refusal {
  const ofStep = (text: string): string => `Step ${quote(id)}: ${text}`;
  return new Refusal(code, ofStep(message), { reason: details.reason && ofStep(details.reason) });
}

/** Reads every mapping, and checks all that needs neither Dataverse nor the sources. */
export async function openSteps(job: Pick<PlanJob, 'plan' | 'inputsOf'>): Promise<OpenStep[]> {
  const faults = orderFaults(job.plan);
  if (faults.length > 0) throw planRefusal(faults);
  const steps = await checkEach(
    job.plan.steps.map((step) => ({ step })),
    async ({ step }) => {
      const inputs = await job.inputsOf(step);
      checkStructure(inputs.mapping);
      return { step, inputs };
    },
  );
  const mappings = new Map(steps.map(({ step, inputs }) => [step.id, inputs.mapping]));
  const broken = job.plan.steps.flatMap((step) => linkFaults(step, mappings));
  if (broken.length > 0) throw planRefusal(broken);
  return steps;
}

/** `mappings` is by step id. A link whose mappings are not both there is passed over. */
export function linkFaults(step: PlanStep, mappings: ReadonlyMap<string, Mapping>): string[] {
  return (step.alternateKeyLinks ?? []).flatMap(({ fromStep, lookupTarget, keyAttribute }) => {
    const [parent, child] = [mappings.get(fromStep), mappings.get(step.id)];
    if (!parent || !child) return [];
    const lookup = child.columns.find(({ target }) => target === lookupTarget);
    const faults: string[] = [];
    if (!parent.upsertKey?.includes(keyAttribute)) {
      faults.push(`that step's mapping needs ${quote(keyAttribute)} in its upsertKey`);
    }
    if (lookup?.kind !== 'lookup') {
      faults.push(`its own mapping needs a lookup whose target is ${quote(lookupTarget)}`);
    } else if (lookup.lookupResolution !== 'alternateKey' || lookup.keyAttribute !== keyAttribute) {
      faults.push(
        `${quote(lookupTarget)} needs "lookupResolution": "alternateKey" and "keyAttribute": ${quote(keyAttribute)}`,
      );
    } else if (lookup.bindEntitySet !== parent.targetEntitySet) {
      faults.push(
        `${quote(lookupTarget)} points at ${lookup.bindEntitySet}, and that step loads ${parent.targetEntitySet}`,
      );
    }
    return faults.map(
      (fault) => `Step ${quote(step.id)} links to ${quote(fromStep)}, but ${fault}.`,
    );
  });
}

export function bindStep(
  { mapping, environment }: StepInputs,
  signal?: AbortSignal,
): Promise<BoundMapping> {
  const { impersonateUserId, bypassCustomLogic } = mapping;
  const asked = { impersonateUserId, bypassCustomLogic, bypassFlows: bypassesFlows(mapping) };
  const checking = checkAgainstDataverse(mapping, connectClient(environment, asked, { signal }));
  return checking.then(({ bound }) => bound);
}

/** Reads the whole source as its load will. One that is to be refreshed need only have its headers. */
export async function checkSource(
  { step, inputs }: OpenStep,
  bound: BoundMapping,
  signal?: AbortSignal,
): Promise<{ readonly fingerprint?: string; readonly partial: boolean }> {
  const source = await openMappedSource(inputs.mapping, await inputs.openSource());
  const partial = source.mark !== undefined;
  if (step.refresh) return { partial };
  const { fingerprint, total } = await surveySource(source, bound, { signal });
  if (inputs.mapping.conflictMode === 'sync' && !partial) guardEmptySource(total);
  return { fingerprint, partial };
}
