import type { Mapping } from '../mapping/mapping.ts';
import { PLAN_VERSION, type KeyLink, type PlanStep, type RunPlan } from './plan-file.ts';

export function emptyPlan(): RunPlan {
  return { schemaVersion: PLAN_VERSION, name: 'My plan', stopOnError: true, steps: [] };
}

/** Adds a step, under a free id if its own is taken. */
export function withNewStep(plan: RunPlan, step: PlanStep): RunPlan {
  let { id } = step;
  for (let copy = 2; plan.steps.some((other) => other.id === id); copy++) id = `${step.id}-${copy}`;
  return { ...plan, steps: [...plan.steps, { ...step, id }] };
}

/** Replaces a step or, with none, removes it. The steps that name it follow. */
export function withStep(plan: RunPlan, old: PlanStep, next: PlanStep | undefined): RunPlan {
  const hasTwin = plan.steps.some((step) => step !== old && step.id === old.id);
  const renamed = (id: string): string[] => (id !== old.id ? [id] : next ? [next.id] : []);
  const following = (step: PlanStep): PlanStep => ({
    ...step,
    dependsOn: step.dependsOn?.flatMap(renamed),
    alternateKeyLinks: step.alternateKeyLinks?.flatMap((link) =>
      renamed(link.fromStep).map((fromStep) => ({ ...link, fromStep })),
    ),
  });
  const steps = plan.steps.flatMap((step) => {
    if (step === old) return next ?? [];
    return hasTwin ? step : following(step);
  });
  return { ...plan, steps };
}

/** The links that a step's mapping could have to the other steps. `mappings` is by step id. */
export function possibleLinks({ id }: PlanStep, mappings: ReadonlyMap<string, Mapping>): KeyLink[] {
  const lookups = mappings.get(id)?.columns ?? [];
  return lookups.flatMap(({ target, lookupResolution, bindEntitySet, keyAttribute = '' }) =>
    [...mappings]
      .filter(
        ([other, { targetEntitySet, upsertKey }]) =>
          other !== id &&
          lookupResolution === 'alternateKey' &&
          targetEntitySet === bindEntitySet &&
          upsertKey?.includes(keyAttribute),
      )
      .map(([fromStep]) => ({ fromStep, lookupTarget: target, keyAttribute })),
  );
}
