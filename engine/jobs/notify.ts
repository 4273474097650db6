import { explainFault } from '../dataverse/explain-fault.ts';
import type { Mapping } from '../mapping/mapping.ts';
import {
  failureNotice,
  isProblem,
  resultNotice,
  type Subject,
  type Tally,
} from '../report/notification.ts';

export type Webhook = Pick<Mapping, 'notifyUrl' | 'notifyOn'>;

/** Whom to tell how a job ended, and the host's ways to do it. */
export interface Audience {
  readonly subject: Subject;
  /** Each address is told once. */
  readonly webhooks: readonly Webhook[];
  /** Gives a warning if it fails. */
  post(url: string, text: string): Promise<string | undefined>;
  announce?(text: string, tone: 'success' | 'warning' | 'error'): void;
  onWarning?(warning: string): void;
}

/**
 * Runs a load or a plan, and tells how it ended, however that was. Its result gains a warning for
 * each webhook that could not be told.
 */
export async function notified<Outcome extends { result: Tally & { warnings: readonly string[] } }>(
  audience: Audience,
  run: () => Promise<Outcome>,
): Promise<Outcome> {
  async function tell(notice: string, tone: 'success' | 'warning' | 'error'): Promise<string[]> {
    audience.announce?.(notice, tone);
    const wanting = audience.webhooks.filter(
      (it) => tone !== 'success' || it.notifyOn !== 'problems',
    );
    const addresses = new Set(wanting.flatMap(({ notifyUrl }) => notifyUrl ?? []));
    const told = [...addresses].map((url) => audience.post(url, notice).catch(explainFault));
    const warnings = (await Promise.all(told)).filter((warning) => warning !== undefined);
    for (const warning of warnings) audience.onWarning?.(warning);
    return warnings;
  }
  const outcome = await run().catch(async (error: unknown) => {
    await tell(failureNotice(audience.subject, explainFault(error)), 'error');
    throw error;
  });
  const { result } = outcome;
  const tone = isProblem(result) ? 'warning' : 'success';
  const warnings = [
    ...result.warnings,
    ...(await tell(resultNotice(audience.subject, result), tone)),
  ];
  return { ...outcome, result: { ...result, warnings } };
}
