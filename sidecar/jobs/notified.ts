import * as z from 'zod';
import { isPrivateAddress } from '../../engine/dataverse/address.ts';
import {
  failureNotice,
  resultNotice,
  type Subject,
  type Tally,
} from '../../engine/report/notification.ts';
import { hasErrors } from '../../engine/report/result.ts';
import { Refusal } from '../../engine/refusal.ts';
import type { PlanResult } from '../../engine/report/plan-result.ts';
import { describeFailure } from '../failure.ts';
import { pathInPlan, stemOf } from '../files/file-names.ts';
import { peekJson } from '../files/input-files.ts';
import { reportRun, type ReportedRun } from '../telemetry/telemetry.ts';
import { warn } from '../terminal/output.ts';
import type { FileRunOutcome } from './execute-run.ts';
import { notify } from './webhook.ts';

export interface NotifyOptions {
  /** Overrides the mapping's. */
  readonly notifyUrl?: string;
  readonly dryRun?: boolean;
}

const text = z.string().optional().catch(undefined);
const notifyUrl = z.string().refine(isPrivateAddress).optional().catch(undefined);
const overrides = z.object({ notifyUrl }).optional().catch(undefined);
const steps = z.array(z.object({ mapping: text, overrides }).catch({})).catch([]);
/** A mapping or a plan that is refused still says whom to tell of that. */
const glimpseSchema = z.object({
  name: text,
  targetEntitySet: text,
  notifyUrl,
  steps,
  runs: steps,
});

async function glimpse(file: string): Promise<z.output<typeof glimpseSchema> & Subject> {
  const seen = glimpseSchema.catch({ steps: [], runs: [] }).parse(await peekJson(file));
  return { ...seen, name: seen.name ?? stemOf(file) };
}

/** Runs a load, and tells the webhook and telemetry how it ended, however that was. */
export async function notified(
  mappingFile: string,
  options: NotifyOptions,
  load: () => Promise<FileRunOutcome>,
): Promise<FileRunOutcome> {
  const mapping = await glimpse(mappingFile);
  const notifier = new Notifier('run', mapping, [options.notifyUrl ?? mapping.notifyUrl], options);
  const outcome = await load().catch((error: unknown) => notifier.failed(error));
  const mode = outcome.state.run.mapping.conflictMode as string;
  return { ...outcome, result: await notifier.ended(outcome.result, mode) };
}

/** Every webhook that a step would have told gets one message, about the whole plan. */
export async function notifiedPlan(
  planFile: string,
  options: NotifyOptions,
  run: () => Promise<PlanResult>,
): Promise<PlanResult> {
  const { name, steps, runs } = await glimpse(planFile);
  const addresses = await Promise.all(
    [...steps, ...runs].map(
      async ({ mapping = '', overrides }) =>
        overrides?.notifyUrl ??
        options.notifyUrl ??
        (await glimpse(pathInPlan(planFile, mapping))).notifyUrl,
    ),
  );
  const told = addresses.length > 0 ? addresses : [options.notifyUrl];
  const notifier = new Notifier('run-all', { name }, told, options);
  return notifier.ended(await run().catch((error: unknown) => notifier.failed(error)));
}

class Notifier {
  readonly #run: Pick<ReportedRun, 'command' | 'dryRun'>;
  readonly #subject: Subject;
  readonly #addresses: readonly string[];
  readonly #startedAt = Date.now();

  constructor(
    command: ReportedRun['command'],
    subject: Subject,
    addresses: readonly (string | undefined)[],
    { notifyUrl: given, dryRun = false }: NotifyOptions,
  ) {
    // Commander's own message for a bad value would repeat the secret address.
    if (given !== undefined && !isPrivateAddress(given)) {
      throw new Refusal('USAGE', '--notify-url must be an https address, or http on this machine.');
    }
    this.#run = { command, dryRun };
    this.#subject = subject;
    this.#addresses = dryRun ? [] : [...new Set(addresses.filter((url) => url !== undefined))];
  }

  async failed(error: unknown): Promise<never> {
    const { code: errorCode, message, exitCode } = describeFailure(error);
    const outcome = exitCode === 2 ? 'refused' : 'failed';
    await this.#tell(failureNotice(this.#subject, message), { outcome, errorCode });
    throw error;
  }

  /** Gives the result back, with a warning for each webhook that could not be told. */
  async ended<Result extends Tally & { readonly warnings: readonly string[] }>(
    result: Result,
    mode?: string,
  ): Promise<Result> {
    const finished = hasErrors(result) ? 'errors' : 'succeeded';
    const warnings = await this.#tell(resultNotice(this.#subject, result), {
      outcome: result.stopped ? 'unfinished' : finished,
      mode,
      rows: result.total,
    });
    return { ...result, warnings: [...result.warnings, ...warnings] };
  }

  async #tell(
    notice: string,
    facts: Omit<ReportedRun, 'command' | 'dryRun' | 'durationMs'>,
  ): Promise<string[]> {
    const [answers] = await Promise.all([
      Promise.all(this.#addresses.map((url) => notify(url, notice))),
      reportRun({ ...this.#run, ...facts, durationMs: Date.now() - this.#startedAt }),
    ]);
    const warnings = answers.filter((warning) => warning !== undefined);
    warnings.forEach(warn);
    return warnings;
  }
}
