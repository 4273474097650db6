import { groupBy } from '../collections.ts';
import { nearestHint, quote } from '../wording.ts';
import type { PlanStep, RunPlan } from './plan-file.ts';

const FIRST_STAGE = 1;

/** The ids of the steps that must have finished before this one. A key link is such a need too. */
export function needsOf({ dependsOn = [], alternateKeyLinks = [] }: PlanStep): string[] {
  return [...new Set([...dependsOn, ...alternateKeyLinks.map(({ fromStep }) => fromStep)])];
}

/** Why the steps cannot be put in order, found without opening any other file. */
export function orderFaults({ steps }: RunPlan): string[] {
  const byId = groupBy(steps, ({ id }) => id);
  const faults = [...byId]
    .filter(([, twins]) => twins.length > 1)
    .map(([id]) => `Duplicate step id ${quote(id)}. Give each step its own.`);
  for (const step of steps) {
    for (const need of needsOf(step).filter((id) => !byId.has(id))) {
      const others = [...byId.keys()].filter((id) => id !== step.id);
      faults.push(
        `Step ${quote(step.id)} depends on the unknown step ${quote(need)}.${nearestHint(need, others)}`,
      );
    }
  }
  if (faults.length > 0) return faults;
  const ofNeeds = findCycle(new Map(steps.map((step) => [step.id, needsOf(step)])));
  const cycle = ofNeeds ?? findCycle(waitsOf(steps));
  if (!cycle) return [];
  const advice = ofNeeds
    ? 'Remove one of these dependencies.'
    : 'A step waits for every lower stage, so it cannot depend on a higher one.';
  return [`The steps wait for each other in a cycle: ${cycle.join(' → ')}. ${advice}`];
}

function findCycle(waits: ReadonlyMap<string, readonly string[]>): string[] | undefined {
  const cleared = new Set<string>();
  function visit(id: string, path: readonly string[]): string[] | undefined {
    if (path.includes(id)) return [...path.slice(path.indexOf(id)), id];
    if (cleared.has(id)) return undefined;
    for (const next of waits.get(id) ?? []) {
      const cycle = visit(next, [...path, id]);
      if (cycle) return cycle;
    }
    cleared.add(id);
    return undefined;
  }
  for (const id of waits.keys()) {
    const cycle = visit(id, []);
    if (cycle) return cycle;
  }
  return undefined;
}

/** What each step waits for: the steps that it needs, and every step of a lower stage. */
export function waitsOf(steps: readonly PlanStep[]): Map<string, string[]> {
  const stages = new Map<string, number>();
  // A step that names no stage joins the latest of those that it needs.
  function stageOf(step: PlanStep): number {
    const needed = steps.filter(({ id }) => needsOf(step).includes(id));
    const stage =
      stages.get(step.id) ?? step.stage ?? Math.max(FIRST_STAGE, ...needed.map(stageOf));
    stages.set(step.id, stage);
    return stage;
  }
  return new Map(
    steps.map((step) => {
      const lower = steps.filter((other) => stageOf(other) < stageOf(step)).map(({ id }) => id);
      return [step.id, [...new Set([...needsOf(step), ...lower])]];
    }),
  );
}

/** The steps in rows, each row waiting only for those above it. The waits must hold no cycle. */
export function stepRows(
  steps: readonly PlanStep[],
  waits: ReadonlyMap<string, readonly string[]> = waitsOf(steps),
): PlanStep[][] {
  const rows: PlanStep[][] = [];
  for (let left = steps; left.length > 0;) {
    const open = new Set(left.map(({ id }) => id));
    const row = left.filter(({ id }) => !waits.get(id)?.some((other) => open.has(other)));
    if (row.length === 0) throw new Error('The steps wait for each other.');
    rows.push(row);
    left = left.filter((step) => !row.includes(step));
  }
  return rows;
}
