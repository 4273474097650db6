import { trustedOrigin } from './dataverse/address.ts';
import type { Environment } from './dataverse/client.ts';
import { renewingToken, type AccessToken } from './dataverse/web-api/renewing-token.ts';
import { webApiEnvironment } from './dataverse/web-api/web-api-gateway.ts';
import type { Progress } from './jobs/job.ts';
import type { JournalStore } from './journal/store.ts';
import type { LoadResult } from './report/result.ts';
import { runLoad } from './jobs/load.ts';
import { runUndo, type UndoResult } from './jobs/undo.ts';
import type { Mapping } from './mapping/mapping.ts';
import { parseMapping } from './mapping/parse-mapping.ts';
import { openSourceFile } from './source/source-file.ts';

interface RunOptions {
  /** Where this mapping's runs are recorded, for resuming and undo. */
  readonly journals: JournalStore;
  /** Plan everything and write nothing. */
  readonly dryRun?: boolean;
  /** Tries for a request that meets a temporary error; 5 by default. */
  readonly maxAttempts?: number;
  /** Cancels once the requests under way are answered. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
}

export interface LoadOptions extends RunOptions {
  /** Its `environmentUrl`, `logDir` and `notifyUrl` are for the command line, and unused here. */
  readonly mapping: Mapping;
  /** A workbook, or delimited text. */
  readonly file: File;
  /** What to do about an unfinished run of this mapping. */
  readonly unfinished?: 'resume' | 'restart';
  /** Let sync remove up to this many records. */
  readonly allowRemovals?: number;
  /** Let deletes take related records with them. */
  readonly allowCascade?: boolean;
  /** Write a Dynamics 365 export's rows over records that have changed since. */
  readonly overwriteConflicts?: boolean;
}

export interface UndoOptions extends RunOptions {
  /** The run to take back; by default the latest. */
  readonly runId?: string;
}

/**
 * Loads files into one environment. Loads that share a `Loader` share its token and its pace.
 *
 * Once anything may have been written, a method gives a result, however the run ends. Before that
 * it throws: a `Refusal` for a job that is wrong, or a `DataverseError` when the environment
 * cannot be used.
 *
 * @example
 * const loader = new Loader('https://org.crm.dynamics.com', async () => ({ accessToken }));
 * const preview = await loader.load({ mapping, file, journals, dryRun: true });
 */
export class Loader {
  readonly #environment: Environment;

  /** `getToken` is called again before its token expires, and with `true` once it is refused. */
  constructor(url: string, getToken: (refused: boolean) => Promise<AccessToken>) {
    this.#environment = webApiEnvironment(trustedOrigin(url), renewingToken(getToken));
  }

  async load({ mapping, file, ...options }: LoadOptions): Promise<LoadResult> {
    const { result } = await runLoad({
      ...options,
      // A script may have changed it since it was parsed, and its names go into URLs.
      mapping: parseMapping(mapping),
      file: await openSourceFile(file.name, file),
      environment: this.#environment,
    });
    return result;
  }

  async undo(options: UndoOptions): Promise<UndoResult> {
    const { result } = await runUndo({ ...options, environment: this.#environment });
    return result;
  }
}
