import { MODES } from '../../engine/mapping/mapping.ts';
import { REFUSAL_CODES } from '../../engine/refusal.ts';
import manifest from '../../package.json';
import { telemetryState } from './consent.ts';
import { sendEvent } from './ingestion.ts';

const DEADLINE_MS = 1000;

const ERROR_CODES = [...REFUSAL_CODES, 'SIGN_IN', 'DATAVERSE', 'ERROR'];

export interface ReportedRun {
  readonly command: 'run' | 'run-all' | 'apply';
  readonly mode?: string;
  readonly dryRun: boolean;
  readonly outcome: 'succeeded' | 'errors' | 'unfinished' | 'refused' | 'failed';
  readonly errorCode?: string;
  readonly rows?: number;
  readonly durationMs: number;
}

/** Reports how a run ended, where telemetry is on. It never throws, and waits a second at most. */
export async function reportRun(run: ReportedRun): Promise<void> {
  try {
    const state = await telemetryState();
    if (state.on) await sendEvent(state.ingestion, 'run', propertiesOf(run), DEADLINE_MS);
  } catch {
    // The load is over, and its result must not depend on this.
  }
}

/** Free text is checked against a list, so that a caller's mistake cannot send a user's words. */
function propertiesOf(run: ReportedRun): Record<string, string | undefined> {
  const listed = (text: string | undefined, list: readonly string[]): string | undefined =>
    text === undefined || list.includes(text) ? text : 'other';
  return {
    command: run.command,
    mode: listed(run.mode, MODES),
    dryRun: String(run.dryRun),
    outcome: run.outcome,
    errorCode: listed(run.errorCode, ERROR_CODES),
    rows: run.rows === undefined ? undefined : magnitude(run.rows),
    seconds: magnitude(run.durationMs / 1000),
    version: manifest.version,
    platform: process.platform,
    node: process.versions.node.split('.')[0],
  };
}

/** 1,234 is "1000-9999": an exact count could identify a file. */
function magnitude(amount: number): string {
  if (!(amount >= 1)) return '0';
  const least = 10 ** (String(Math.floor(amount)).length - 1);
  return `${least}-${least * 10 - 1}`;
}
