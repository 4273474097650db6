import * as z from 'zod';
import { notified, type Webhook } from '../../engine/jobs/notify.ts';
import type { RunState } from '../../engine/journal/run-state.ts';
import { mappingSchema } from '../../engine/mapping/mapping.ts';
import {
  isWebhookAddress,
  WEBHOOK_RULE,
  webhookAddress,
} from '../../engine/mapping/webhook-address.ts';
import { Refusal } from '../../engine/refusal.ts';
import type { Subject } from '../../engine/report/notification.ts';
import type { PlanResult } from '../../engine/report/plan-result.ts';
import { hasErrors, type LoadResult } from '../../engine/report/result.ts';
import { chosenAddress } from '../auth/environment.ts';
import { describeFailure } from '../failure.ts';
import { pathInPlan, stemOf } from '../files/file-names.ts';
import { peekJson } from '../files/input-files.ts';
import { reportRun, type ReportedRun } from '../telemetry/telemetry.ts';
import { warn } from '../terminal/output.ts';
import type { FileRunOutcome } from './execute-run.ts';
import { notify, webhooksOfRun } from './webhook.ts';

export interface NotifyOptions {
  /** Overrides the mapping's. */
  readonly notifyUrl?: string;
  readonly dryRun?: boolean;
  readonly env?: string;
  readonly profile?: string;
}

const text = z.string().optional().catch(undefined);
const notifyUrl = webhookAddress.optional().catch(undefined);
const overrides = z.object({ notifyUrl }).optional().catch(undefined);
const steps = z.array(z.object({ mapping: text, overrides }).catch({})).catch([]);
/** A mapping or a plan that is refused still says whom to tell of that. */
const glimpseSchema = z.object({
  name: text,
  targetEntitySet: text,
  environmentUrl: text,
  notifyUrl,
  notifyOn: mappingSchema.shape.notifyOn.catch(undefined),
  steps,
  runs: steps,
});

async function glimpse(file: string): Promise<z.output<typeof glimpseSchema> & Subject> {
  const seen = glimpseSchema.catch({ steps: [], runs: [] }).parse(await peekJson(file));
  return { ...seen, name: seen.name ?? stemOf(file) };
}

/** Runs a load, and tells the webhook and telemetry how it ended, however that was. */
export async function notifiedRun(
  mappingFile: string,
  options: NotifyOptions,
  load: () => Promise<FileRunOutcome>,
): Promise<FileRunOutcome> {
  const mapping = await glimpse(mappingFile);
  const environmentUrl = await chosenAddress(options, mapping.environmentUrl).catch(
    () => undefined,
  );
  const webhooks = [{ ...mapping, notifyUrl: options.notifyUrl ?? mapping.notifyUrl }];
  return notifiedJob('run', { ...mapping, environmentUrl }, webhooks, options, load);
}

/** Every webhook that a step would have told gets one message, about the whole plan. */
export async function notifiedPlan<Outcome extends { result: PlanResult }>(
  planFile: string,
  options: NotifyOptions,
  run: () => Promise<Outcome>,
): Promise<Outcome> {
  const { name, steps, runs } = await glimpse(planFile);
  const mappings = await Promise.all(
    [...steps, ...runs].map(async ({ mapping = '', overrides }) => {
      const seen = await glimpse(pathInPlan(planFile, mapping));
      return { ...seen, notifyUrl: overrides?.notifyUrl ?? options.notifyUrl ?? seen.notifyUrl };
    }),
  );
  const webhooks = mappings.length > 0 ? mappings : [options];
  const urls = await Promise.all(
    mappings.map((it) => chosenAddress(options, it.environmentUrl).catch(() => [])),
  );
  const environmentUrl = [...new Set(urls.flat())].join(' ');
  return notifiedJob('run-all', { name, environmentUrl }, webhooks, options, run);
}

export async function notifiedJob<
  Outcome extends { result: LoadResult | PlanResult; state?: RunState },
>(
  command: ReportedRun['command'],
  subject: Subject,
  written: readonly Webhook[],
  { notifyUrl: given, dryRun = false }: NotifyOptions,
  run: () => Promise<Outcome>,
): Promise<Outcome> {
  // Commander's own message for a bad value would repeat the secret address.
  if (given !== undefined && !isWebhookAddress(given)) {
    throw new Refusal('USAGE', `--notify-url ${WEBHOOK_RULE}.`);
  }
  const { webhooks, refusal } = await webhooksOfRun(dryRun ? [] : written, given);
  const startedAt = Date.now();
  let counting: Promise<void> | undefined;
  const count = (facts: Omit<ReportedRun, 'command' | 'dryRun' | 'durationMs'>): void => {
    counting = reportRun({ command, dryRun, ...facts, durationMs: Date.now() - startedAt });
  };
  async function counted(): Promise<Outcome> {
    let outcome: Outcome;
    try {
      // Thrown here, so that the other webhooks hear of it.
      if (refusal) throw refusal;
      outcome = await run();
    } catch (error) {
      const { code: errorCode, exitCode } = describeFailure(error);
      count({ outcome: exitCode === 2 ? 'refused' : 'failed', errorCode });
      throw error;
    }
    const { result, state } = outcome;
    const finished = hasErrors(result) ? 'errors' : 'succeeded';
    const mode = state?.run.mapping.conflictMode as string | undefined;
    count({ outcome: result.stopped ? 'unfinished' : finished, mode, rows: result.total });
    return outcome;
  }
  const audience = { subject, webhooks, post: notify, onWarning: warn };
  return notified(audience, counted).finally(() => counting);
}
