import { explainFault } from '../../../engine/dataverse/explain-fault.ts';
import {
  failureNotice,
  resultNotice,
  type Subject,
  type Tally,
} from '../../../engine/report/notification.ts';
import { hasErrors } from '../../../engine/report/result.ts';
import type { Host } from '../../host.ts';

/** Runs a load or a plan, and tells the user and each webhook how it ended, however that was. */
export async function notified<Outcome extends { result: Tally & { warnings: readonly string[] } }>(
  host: Host,
  subject: Subject,
  webhooks: readonly (string | undefined)[],
  run: () => Promise<Outcome>,
): Promise<Outcome> {
  const addresses = new Set(webhooks.filter((url) => url !== undefined));
  const tell = async (notice: string, tone: 'success' | 'warning' | 'error'): Promise<string[]> => {
    host.announce?.(notice, tone);
    const told = [...addresses].map((url) => host.notify(url, notice).catch(explainFault));
    return (await Promise.all(told)).filter((warning) => warning !== undefined);
  };
  const outcome = await run().catch(async (error: unknown) => {
    await tell(failureNotice(subject, explainFault(error)), 'error');
    throw error;
  });
  const { result } = outcome;
  const tone = hasErrors(result) ? 'warning' : 'success';
  const warnings = [...result.warnings, ...(await tell(resultNotice(subject, result), tone))];
  return { ...outcome, result: { ...result, warnings } };
}
