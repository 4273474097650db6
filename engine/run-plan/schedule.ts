import { lookupSets, type Mapping } from '../mapping/mapping.ts';
import type { OpenStep } from './check-plan.ts';
import type { StepInputs } from '../jobs/plan-job.ts';
import { needsOf, waitsOf } from './step-order.ts';

/** All that a step's place in the order depends on. */
interface Placed extends Pick<OpenStep, 'step'> {
  readonly inputs: Pick<StepInputs, 'mapping' | 'journalsKey' | 'sourceKey'> & {
    readonly environment: { readonly url: string };
  };
}

export type ScheduledStep = OpenStep & Turn;

interface Turn {
  /** Ids of the steps that must have ended before it starts. */
  readonly waits: readonly string[];
  /** Those of them that must have finished. */
  readonly needs: readonly string[];
}

/**
 * Puts the steps in an order that the plan allows, and has steps that would get in each other's way
 * take turns. So a plan does the same each time, and does what its dry run showed.
 */
export function scheduleSteps<Step extends Placed>(steps: readonly Step[]): (Step & Turn)[] {
  const declared = waitsOf(steps.map(({ step }) => step));
  const scheduled: (Step & Turn)[] = [];
  let left = steps;
  for (;;) {
    const open = new Set(left.map(({ step }) => step.id));
    const ready = left.filter(({ step }) => !declared.get(step.id)?.some((id) => open.has(id)));
    const next = ready.find((one) => !ready.some((other) => isParent(other, one))) ?? ready[0];
    if (!next) return scheduled;
    const idsOf = (wanted: (earlier: Placed) => boolean): string[] =>
      scheduled.filter(wanted).map(({ step }) => step.id);
    scheduled.push({
      ...next,
      waits: [...(declared.get(next.step.id) ?? []), ...idsOf((earlier) => clash(earlier, next))],
      needs: [...needsOf(next.step), ...idsOf((earlier) => isParent(earlier, next))],
    });
    left = left.filter((step) => step !== next);
  }
}

function lookedUp({ columns }: Mapping): string[] {
  return columns.flatMap(lookupSets);
}

/** The entity sets whose records decide what the mapping does. */
export function tablesRead(mapping: Mapping): string[] {
  return [
    ...lookedUp(mapping),
    ...(mapping.conflictMode === 'insert' ? [] : [mapping.targetEntitySet]),
  ];
}

function tablesWritten({ targetEntitySet, columns }: Mapping): string[] {
  return [
    targetEntitySet,
    ...columns.flatMap((it) => (it.createIfMissing && it.bindEntitySet) || []),
  ];
}

function together(a: Placed, b: Placed): boolean {
  return a !== b && a.inputs.environment.url === b.inputs.environment.url;
}

function isParent(parent: Placed, child: Placed): boolean {
  const { targetEntitySet } = parent.inputs.mapping;
  return (
    together(parent, child) &&
    targetEntitySet !== child.inputs.mapping.targetEntitySet &&
    lookedUp(child.inputs.mapping).includes(targetEntitySet)
  );
}

function clash(a: Placed, b: Placed): boolean {
  const feeds = ({ inputs: writer }: Placed, { inputs: reader }: Placed): boolean =>
    tablesWritten(writer.mapping).some((table) => tablesRead(reader.mapping).includes(table));
  const refreshes = a.step.refresh === true || b.step.refresh === true;
  return (
    a.inputs.journalsKey === b.inputs.journalsKey ||
    (refreshes && a.inputs.sourceKey === b.inputs.sourceKey) ||
    (together(a, b) && (feeds(a, b) || feeds(b, a)))
  );
}
