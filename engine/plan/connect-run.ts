import { connectClient, type DataverseClient } from '../dataverse/client.ts';
import type { GatewayOptions, RequestRecord } from '../dataverse/gateway.ts';
import { bypassesFlows } from '../mapping/mapping.ts';
import type { LoadJob } from '../jobs/job.ts';
import { RunControl } from '../apply/run-control.ts';

export function connectRun(
  job: Omit<LoadJob, 'file'>,
  control: RunControl,
  requests: RequestRecord[],
): DataverseClient {
  const { mapping, environment } = job;
  const asked: GatewayOptions = {
    impersonateUserId: mapping.impersonateUserId,
    bypassCustomLogic: mapping.bypassCustomLogic,
    bypassFlows: bypassesFlows(mapping),
    onRequest: job.dryRun ? undefined : (request) => requests.push(request),
  };
  return connectClient(environment, asked, {
    concurrency: mapping.concurrency,
    maxAttempts: job.maxAttempts,
    signal: control.signal,
    foresight: job.dryRun ? job.foresight : undefined,
    onWait: (until) => job.onProgress?.({ phase: 'waiting', until }),
  });
}
