import { checkStructure } from '../mapping/check-mapping.ts';
import type { Mapping } from '../mapping/mapping.ts';
import { Refusal } from '../refusal.ts';
import { quote } from '../wording.ts';
import { planRefusal, unknownPlanFields, type PlanStep, type RunPlan } from './plan-file.ts';
import { orderFaults } from './step-order.ts';

export interface OpenStep<Inputs> {
  readonly step: PlanStep;
  readonly inputs: Inputs;
}

/** Runs a check on every step, and refuses once, with all that was found. */
export async function checkEach<Step extends { readonly step: Pick<PlanStep, 'id'> }, Result>(
  items: readonly Step[],
  check: (item: Step) => Promise<Result>,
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
  if (!first) return results;
  if (refusals.length === 1) throw first;
  const indented = refusals.map(({ message }) => `  ${message.replaceAll('\n', '\n  ')}`);
  const message = [`${refusals.length} steps cannot run:`, ...indented].join('\n');
  // A screen takes one choice at a time.
  const details = refusals.every((it) => it.details.choices) ? first.details : undefined;
  throw new Refusal(first.code, message, details);
}

export function refusalOfStep(
  { id }: Pick<PlanStep, 'id'>,
  { code, message, details }: Refusal,
): Refusal {
  const ofStep = (text: string): string => `Step ${quote(id)}: ${text}`;
  return new Refusal(code, ofStep(message), {
    reason: details.reason && ofStep(details.reason),
    choices: details.choices,
    step: id,
  });
}

/** Reads every mapping, and checks all that needs neither Dataverse nor the sources. */
export async function openSteps<Inputs extends { readonly mapping: Mapping }>(
  plan: RunPlan,
  inputsOf: (step: PlanStep) => Promise<Inputs>,
): Promise<OpenStep<Inputs>[]> {
  const misspelt = unknownPlanFields(plan).filter(({ isMisspelt }) => isMisspelt);
  const faults = [...misspelt.map(({ message }) => message), ...orderFaults(plan)];
  if (faults.length > 0) throw planRefusal(faults);
  const steps = await checkEach(
    plan.steps.map((step) => ({ step })),
    async ({ step }) => {
      const inputs = await inputsOf(step);
      checkStructure(inputs.mapping);
      return { step, inputs };
    },
  );
  const mappings = new Map(steps.map(({ step, inputs }) => [step.id, inputs.mapping]));
  const broken = plan.steps.flatMap((step) => linkFaults(step, mappings));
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
