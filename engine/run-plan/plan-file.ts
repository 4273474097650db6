import * as z from 'zod';
import { MOST_AT_ONCE } from '../dataverse/pacer.ts';
import {
  explain,
  faultsOf,
  logicalName,
  looksLikeMapping,
  looksLikePlan,
  optional,
  parseJson,
  refuseNewer,
  text,
  wholeNumber,
  withDefault,
} from '../mapping/json-file.ts';
import { unknownFields, type UnknownField } from '../mapping/unknown-fields.ts';
import { webhookAddress } from '../mapping/webhook-address.ts';
import { Refusal } from '../refusal.ts';
import { listFaults } from '../wording.ts';

export const PLAN_VERSION = 1;

export const overridesSchema = z.looseObject({
  maxErrors: optional(wholeNumber(0)),
  concurrency: optional(wholeNumber(1, MOST_AT_ONCE)),
  notifyUrl: optional(webhookAddress),
  dryRun: optional(z.boolean()),
  user: optional(z.boolean()),
  failedRows: optional(z.boolean()),
});

export const linkSchema = z.looseObject({
  fromStep: text,
  lookupTarget: logicalName,
  keyAttribute: logicalName,
});

export const runSchema = z.looseObject({
  mapping: text,
  workbook: text,
  refresh: optional(z.boolean()),
});

export const stepSchema = z.looseObject({
  id: text,
  ...runSchema.shape,
  stage: optional(wholeNumber(0)),
  dependsOn: optional(z.array(text)),
  overrides: optional(overridesSchema),
  alternateKeyLinks: optional(z.array(linkSchema)),
});

const AT_LEAST_ONE = { error: 'must list at least one step' };

export const planSchema = z.looseObject({
  $schema: optional(z.string()),
  schemaVersion: z.literal(PLAN_VERSION, { error: `must be ${PLAN_VERSION}` }),
  name: text,
  description: optional(z.string()),
  createdAt: optional(z.string()),
  updatedAt: optional(z.string()),
  stopOnError: withDefault(z.boolean(), true),
  severalEnvironments: optional(z.boolean()),
  steps: z.array(stepSchema).min(1, AT_LEAST_ONE),
});

/** The `runs` form: a list that runs in order. */
export const runListSchema = z.looseObject({
  schemaVersion: planSchema.shape.schemaVersion.optional(),
  name: optional(text),
  stopOnError: planSchema.shape.stopOnError,
  severalEnvironments: planSchema.shape.severalEnvironments,
  runs: z.array(runSchema).min(1, AT_LEAST_ONE),
});

/** A parsed `.dvplan.json`. Fields that dvload does not know are kept. */
export type RunPlan = z.output<typeof planSchema>;
export type PlanStep = z.output<typeof stepSchema>;

export type KeyLink = z.output<typeof linkSchema>;

export function planRefusal(faults: readonly string[]): Refusal {
  return new Refusal('PLAN', listFaults('The plan is not valid', faults));
}

function parsed<Schema extends z.ZodType>(schema: Schema, json: unknown): z.output<Schema> {
  const { data, error } = schema.safeParse(json, { error: explain });
  if (error) throw planRefusal(faultsOf(error));
  return data;
}

/** Checks each field's type and range. `name` is for a plan in the `runs` form, which has none. */
export function parsePlan(json: unknown, name = 'Run plan'): RunPlan {
  if (looksLikeMapping(json) && !looksLikePlan(json)) {
    throw new Refusal('PLAN', 'This is a mapping, not a run plan. Load it with "dvload run".');
  }
  refuseNewer(json, PLAN_VERSION, 'PLAN', 'The plan');
  const isList = typeof json === 'object' && json !== null && 'runs' in json && !('steps' in json);
  if (!isList) return parsed(planSchema, json);
  const { runs, ...list } = parsed(runListSchema, json);
  const steps = runs.map((run, at) => ({ ...run, id: `run-${at + 1}`, stage: at + 1 }));
  return parsed(planSchema, {
    ...list,
    schemaVersion: PLAN_VERSION,
    name: list.name ?? name,
    steps,
  });
}

export function parsePlanText(json: string, name?: string): RunPlan {
  return parsePlan(parseJson(json, 'PLAN', 'The plan'), name);
}

export function formatPlan(plan: RunPlan): string {
  return `${JSON.stringify(plan, null, 2)}\n`;
}

export function unknownPlanFields(plan: RunPlan): UnknownField[] {
  return [
    ...unknownFields(plan, planSchema),
    ...plan.steps.flatMap((step, at) => [
      ...unknownFields(step, stepSchema, `steps[${at}].`),
      ...unknownFields(step.overrides ?? {}, overridesSchema, `steps[${at}].overrides.`),
    ]),
  ];
}

export function planWarnings(plan: RunPlan): string[] {
  return unknownPlanFields(plan).flatMap(({ isMisspelt, message }) => (isMisspelt ? [] : message));
}
