import { explainFault } from '../dataverse/explain-fault.ts';
import { failureNotice, resultNotice, type Subject, type Tally } from '../report/notification.ts';
import { hasErrors } from '../report/result.ts';

/** Whom to tell how a job ended, and the host's ways to do it. */
export interface Audience {
  readonly subject: Subject;
  /** Each is told once. */
  readonly webhooks: readonly (string | undefined)[];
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
    const addresses = new Set(audience.webhooks.filter((url) => url !== undefined));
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
  const tone = hasErrors(result) ? 'warning' : 'success';
  const warnings = [
    ...result.warnings,
    ...(await tell(resultNotice(audience.subject, result), tone)),
  ];
  return { ...outcome, result: { ...result, warnings } };
}
