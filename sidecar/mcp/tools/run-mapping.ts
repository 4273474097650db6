import { existsSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { connectClient } from '../../../engine/dataverse/client.ts';
import { LiveCatalog } from '../../../engine/dataverse/metadata/catalog.ts';
import { MOST_AT_ONCE } from '../../../engine/dataverse/pacer.ts';
import { Refusal } from '../../../engine/refusal.ts';
import { readMappingFile } from '../../files/input-files.ts';
import { namedTable } from '../../jobs/draft-mapping.ts';
import { executeRun, unfinishedChoice, withLimits, type FileRun } from '../../jobs/execute-run.ts';
import { notified } from '../../jobs/notified.ts';
import { environmentArguments, mappingFile, sourceFile } from '../arguments.ts';
import { ChangeSample } from '../change-sample.ts';
import { runAnswer } from '../run-answer.ts';
import {
  defineTool,
  QUOTES_DATA,
  READS_DATAVERSE,
  type Answer,
  type Call,
  type Tool,
} from '../tool.ts';

const flag = z.boolean().optional();
const ASK_FIRST = 'Set it only when the user has agreed to that';

const input = {
  mapping: mappingFile,
  workbook: sourceFile,
  dryRun: z.boolean().default(true).describe('Only false writes to Dataverse'),
  resume: flag.describe(
    'Carry on a run that was cancelled or interrupted; no row is written twice',
  ),
  restart: flag.describe(
    `Start over although a run is unfinished, which can double its records. ${ASK_FIRST}`,
  ),
  allowRemovals: z
    .int()
    .min(0)
    .optional()
    .describe(`Let sync remove up to this many records, past its guard. ${ASK_FIRST}`),
  allowCascade: flag.describe(`Let deletes take related records with them. ${ASK_FIRST}`),
  overwriteConflicts: flag.describe(
    `Write a Dynamics 365 export's rows over records that have changed since. ${ASK_FIRST}`,
  ),
  changes: z.string().optional().describe('Path of a new .xlsx file for every old and new value'),
  refresh: flag.describe("Refresh and save the workbook's queries first; needs Excel on Windows"),
  maxErrors: z.int().min(0).optional().describe('Stop after this many failed rows; 0 for no limit'),
  concurrency: z
    .int()
    .min(1)
    .max(MOST_AT_ONCE)
    .optional()
    .describe('At most this many requests at once'),
  maxAttempts: z
    .int()
    .min(1)
    .optional()
    .describe('Tries for a request that meets a temporary error'),
  failedRows: flag.describe('false writes no workbook of the failed rows'),
  ...environmentArguments,
};

type Input = z.output<z.ZodObject<typeof input>>;

const WRITES =
  'It is a dry run unless dryRun is false. Show the user the dry run, and write only once they agree. It keeps a journal and a log, and tells the webhook that the mapping names. After a cancel or a timeout, call it again with resume: true and dryRun: false.';
const READ_ONLY =
  'This server is read-only, so it makes only dry runs, without changes or refresh. The user can load the file with "dvload run".';

export function runMapping(readOnly: boolean): Tool {
  /** By mapping: a cancelled run holds its lock until the requests under way are answered. */
  const ending = new Map<string, Promise<unknown>>();
  return defineTool({
    name: 'run_mapping',
    title: readOnly ? 'Preview a load' : 'Preview or run a load',
    description: `Loads a file into Dataverse as a mapping directs, which can create, update, deactivate and delete records. A dry run writes nothing, and gives the real run's counts and failures with a sample of its changes. ${readOnly ? READ_ONLY : WRITES} env or profile overrides the mapping's environment. ${QUOTES_DATA}`,
    annotations: readOnly
      ? READS_DATAVERSE
      : { readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: true },
    input,
    async answer(given, call) {
      checkArguments(given, readOnly);
      const key = path.resolve(given.mapping);
      await ending.get(key);
      const answer = given.dryRun ? preview(given, call) : load(given, call);
      call.signal.addEventListener('abort', () => ending.set(key, Promise.allSettled([answer])));
      return answer;
    },
  });
}

function checkArguments(
  { dryRun, changes, refresh, resume, restart }: Input,
  readOnly: boolean,
): void {
  // The gateway cannot write either. This says so before there is a journal, and guards the files.
  if (readOnly && (!dryRun || refresh || changes !== undefined)) {
    throw new Refusal('USAGE', READ_ONLY);
  }
  if (resume && restart) throw new Refusal('USAGE', 'Give `resume` or `restart`, not both.');
  if (changes !== undefined && existsSync(changes)) {
    throw new Refusal('USAGE', `${changes} exists already. Name another file with \`changes\`.`);
  }
}

async function load(given: Input, call: Call): Promise<Answer> {
  const outcome = await notified(given.mapping, { dryRun: false }, async () =>
    executeRun(await fileRunOf(given, call)),
  );
  return runAnswer(outcome, call.excerpt);
}

async function preview(given: Input, call: Call): Promise<Answer> {
  const { excerpt, signal } = call;
  const run = await fileRunOf(given, call);
  const sample = new ChangeSample();
  const outcome = await notified(given.mapping, { dryRun: true }, () =>
    executeRun({ ...run, onForeseen: (changes) => sample.add(changes) }),
  );
  const { fields, failed } = await runAnswer(outcome, excerpt);
  if (sample.isEmpty || outcome.result.stopped?.reason === 'fault') return { fields, failed };
  const { impersonateUserId, targetEntitySet } = run.mapping;
  const client = connectClient(run.environment, { impersonateUserId }, { signal });
  const table = await namedTable(new LiveCatalog(client), targetEntitySet);
  return { failed, fields: { ...fields, sample: sample.describe(table, excerpt) } };
}

async function fileRunOf(given: Input, call: Call): Promise<FileRun> {
  const stored = await readMappingFile(given.mapping);
  return {
    ...given,
    mappingFile: given.mapping,
    mapping: withLimits(stored, given),
    environment: await call.environments.open(given, stored.environmentUrl),
    unfinished: unfinishedChoice(given),
    signal: call.loadSignal,
    onProgress: call.onProgress,
  };
}
