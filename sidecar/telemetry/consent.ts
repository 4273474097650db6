import * as z from 'zod';
import {
  homePath,
  parseHomeJson,
  readHomeFile,
  withHomeLock,
  writeHomeFile,
} from '../files/home.ts';
import { ingestionOf, type Ingestion } from './ingestion.ts';

const FILE = 'telemetry.json';
const VERSION = 1;
const choiceSchema = z.object({ version: z.int(), enabled: z.boolean() });

/** `why` is one or more whole sentences for the user. */
export type TelemetryState =
  | { readonly on: true; readonly why: string; readonly ingestion: Ingestion }
  | { readonly on: false; readonly why: string };

export function storeTelemetryChoice(enabled: boolean): Promise<void> {
  const choice: z.input<typeof choiceSchema> = { version: VERSION, enabled };
  return withHomeLock(() => writeHomeFile(FILE, `${JSON.stringify(choice)}\n`));
}

async function storedChoice(): Promise<boolean | undefined> {
  const bytes = await readHomeFile(FILE);
  const remedy = 'Replace it with "dvload telemetry on" or "dvload telemetry off".';
  const choice = bytes && parseHomeJson(FILE, bytes, choiceSchema, remedy);
  if (choice && choice.version > VERSION) {
    throw new Error(`${homePath(FILE)} was written by a newer dvload. Update dvload.`);
  }
  return choice?.enabled;
}

/** Any one reason to stay silent wins: no variable overrides a stored "off". */
export async function telemetryState(): Promise<TelemetryState> {
  const off = (why: string): TelemetryState => ({ on: false, why });
  const variable = (name: string): string => process.env[name]?.trim() ?? '';

  if (!/^(|0|false)$/i.test(variable('DO_NOT_TRACK'))) return off('DO_NOT_TRACK is set.');
  if (/^(0|off|false|no)$/i.test(variable('DVLOAD_TELEMETRY'))) {
    return off(`DVLOAD_TELEMETRY is ${variable('DVLOAD_TELEMETRY')}.`);
  }
  let choice: boolean | undefined;
  try {
    choice = await storedChoice();
  } catch (error) {
    // What cannot be read may have said no.
    return off((error as Error).message);
  }
  if (choice === false) return off('It was turned off with "dvload telemetry off".');

  const connectionString = variable('DVLOAD_AI_CONNECTION_STRING');
  if (connectionString === '') {
    return off('DVLOAD_AI_CONNECTION_STRING is not set, so there is nowhere to send it.');
  }
  const ingestion = ingestionOf(connectionString);
  if (!ingestion) {
    return off(
      'DVLOAD_AI_CONNECTION_STRING needs an InstrumentationKey and an https IngestionEndpoint. Copy it again from Application Insights.',
    );
  }
  const why = `DVLOAD_AI_CONNECTION_STRING is set, so each run is reported to ${ingestion.url.host}. "dvload telemetry off" stops that.`;
  return { on: true, why, ingestion };
}
