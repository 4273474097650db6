import type { Allowances } from '../../engine/jobs/job.ts';
import type { Mapping } from '../../engine/mapping/mapping.ts';
import { parseMapping } from '../../engine/mapping/parse-mapping.ts';
import { parsePlan, type RunPlan } from '../../engine/run-plan/plan-file.ts';
import type { Host, NamedBlob } from '../host.ts';
import type { Load } from '../state/run/load.ts';
import { PLAN_PREFIX } from '../state/run/unfinished-runs.ts';
import { openDocument } from '../state/source/documents.ts';

const HELD_VERSION = 1;

/** A plan with every step's mapping and rows, fixed at the moment that it was previewed. */
export interface FixedPlan {
  readonly plan: RunPlan;
  readonly environmentUrl: string;
  /** By step id. */
  readonly loads: ReadonlyMap<string, Load>;
}

interface HeldPlan extends Omit<FixedPlan, 'loads'> {
  readonly version: number;
  readonly loads: [string, Allowances & { mapping: Mapping; source: NamedBlob }][];
}

/** Names a plan's journals, and its place in the store. */
export function planKey({ plan, environmentUrl }: Omit<FixedPlan, 'loads'>): string {
  return `${PLAN_PREFIX}${environmentUrl} ${plan.name}`;
}

/** Keeps what a resume needs, from before the first write until the plan has finished. */
export function holdPlan({ blobs }: Host, fixed: FixedPlan): Promise<void> {
  const loads: HeldPlan['loads'] = [...fixed.loads].map(
    ([
      id,
      {
        document: { name, blob },
        ...load
      },
    ]) => [id, { ...load, source: { name, blob } }],
  );
  const held: HeldPlan = { ...fixed, version: HELD_VERSION, loads };
  return blobs.set(planKey(fixed), held);
}

export async function reopenPlan({ blobs }: Host, key: string): Promise<FixedPlan> {
  const held = (await blobs.get(key)) as HeldPlan | undefined;
  if (!held) throw new Error('That plan has been finished or given up in another tab.');
  if (held.version > HELD_VERSION) {
    throw new Error('A newer dvload has left this plan unfinished. Update dvload to deal with it.');
  }
  const loads = new Map<string, Load>();
  for (const [id, { source, mapping, ...allowances }] of held.loads) {
    const document = await openDocument(source);
    loads.set(id, { ...allowances, mapping: parseMapping(mapping), document });
  }
  return { plan: parsePlan(held.plan), environmentUrl: held.environmentUrl, loads };
}
