import { systemClock } from '../clock.ts';
import { failed, skipped, type Check, type DoctorJob } from './check.ts';
import { CORS, NETWORK, SIGN_IN } from './connection-checks.ts';
import { TimedOut, within } from './deadline.ts';
import { EXPORT_CHECKS } from './export-checks.ts';
import { EXTRA_CHECKS } from './extra-checks.ts';
import { Findings } from './findings.ts';
import * as records from './record-checks.ts';
import { isOk, type DoctorReport, type Finding } from './report.ts';
import { Subject } from './subject.ts';
import * as tables from './table-checks.ts';

/** A large environment takes many seconds to list its tables. All the checks get under a minute. */
const LIMITS_MS = { ofHost: 10_000, ofCheck: 25_000, ofAll: 55_000 };

/** What no load can do without comes first, in case the time runs out. */
const DATAVERSE_CHECKS: readonly Check<Subject>[] = [
  NETWORK,
  CORS,
  SIGN_IN,
  tables.TABLES,
  tables.BATCHES,
  tables.METADATA,
  records.RECORDS,
  records.BY_ID,
  records.BY_TEXT,
  records.BY_COLUMNS,
  records.PAGING,
  records.LOOKUPS,
  tables.PRIVILEGES,
  tables.READ_DEPTH,
  tables.KEYS,
  records.ETAGS,
  tables.BULK,
  tables.HOST_WRITES,
  ...EXTRA_CHECKS,
  ...EXPORT_CHECKS,
];
const OUT_OF_TIME = 'The minute ran out, since Dataverse answers slowly.';

/** Tries all that dvload relies on but writing. It sends no write, and never throws for a fault. */
export async function checkEnvironment(job: DoctorJob): Promise<DoctorReport> {
  const { environment, host, signal, clock = systemClock } = job;
  const endsAt = clock.now() + LIMITS_MS.ofAll;
  const findings = new Findings(job);
  for (const check of host.checks ?? []) {
    await findings.add(check, () =>
      within(LIMITS_MS.ofHost, { clock, signal }, () => check.run()).catch((error: unknown) => {
        if (signal?.aborted) throw error;
        // No record has been read yet, so the browser's own words are safe to show.
        const status = check.without ? 'unavailable' : 'failed';
        return { status, detail: (error as Error).message, advice: check.without ?? check.advice };
      }),
    );
  }

  const over = new AbortController();
  const subject = new Subject(job, over.signal);
  const inTime = async (check: Check<Subject>): Promise<Finding | void> => {
    const ms = Math.min(LIMITS_MS.ofCheck, endsAt - clock.now());
    subject.client.faults = [];
    try {
      return await within(ms, { clock, signal }, () => check.run(subject));
    } catch (error) {
      if (!(error instanceof TimedOut)) throw error;
      const waitMs = subject.client.pausedUntil - subject.client.clock.now();
      if (waitMs > 0) {
        findings.end('Dataverse has asked for a pause.');
        const advice = `Check again in ${Math.ceil(waitMs / 1000)} seconds.`;
        return failed('This user has sent more requests than Dataverse allows.', advice);
      }
      if (ms === LIMITS_MS.ofCheck) throw error;
      findings.end(OUT_OF_TIME);
      return check.without ? skipped(OUT_OF_TIME) : failed(OUT_OF_TIME, 'Check again later.');
    }
  };
  for (const check of DATAVERSE_CHECKS) {
    if (check !== CORS || host.needsCors) await findings.add(check, () => inTime(check));
  }
  over.abort();

  const cancelled = signal?.aborted ?? false;
  return {
    ok: isOk(findings.results, cancelled),
    version: host.version,
    host: host.name,
    environmentUrl: environment.url,
    entitySet: subject.entitySet,
    checks: findings.results,
    cancelled,
  };
}
