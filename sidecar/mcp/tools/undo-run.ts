import * as z from 'zod';
import {
  applyUndo,
  previewUndo,
  type UndoJob,
  type UndoOutcome,
} from '../../../engine/jobs/undo.ts';
import { Refusal } from '../../../engine/refusal.ts';
import { undoInWords } from '../../../engine/report/counts-in-words.ts';
import { firstUndoLines } from '../../../engine/report/undo-report.ts';
import { runToUndoOf } from '../../jobs/runs-of.ts';
import { environmentArguments, runsFile } from '../arguments.ts';
import { shorten, type Excerpt } from '../excerpt.ts';
import { LatestFew } from '../latest-few.ts';
import { someWarnings } from '../run-answer.ts';
import {
  CHANGES_DATAVERSE,
  defineTool,
  QUOTES_DATA,
  READS_DATAVERSE,
  type Answer,
  type Call,
  type Tool,
} from '../tool.ts';

const MOST_SAMPLED = 20;
const LONGEST_VALUE = 80;

const input = {
  run: z
    .string()
    .min(1)
    .optional()
    .describe('The runId, from run_mapping or list_history; by default the latest that wrote'),
  mapping: runsFile,
  changeSet: z
    .string()
    .optional()
    .describe("The id that this tool's dry run gave. dryRun: false needs it, and nothing else"),
  dryRun: z.boolean().default(true).describe('Only false writes to Dataverse'),
  ...environmentArguments,
};

type Input = z.output<z.ZodObject<typeof input>>;

/** A dry run that the server has made. */
interface KeptUndo extends Pick<UndoJob, 'journals'> {
  readonly previewed: UndoOutcome;
  readonly environmentUrl: string;
  readonly user?: boolean;
}

const WRITES =
  'It is a dry run unless dryRun is false. Show the user the dry run, and only once they agree give its changeSet with dryRun: false, which writes exactly what it showed.';
const READ_ONLY =
  'This server is read-only, so it only shows what an undo would do. The user can undo the run at a terminal.';

export function undoRun(readOnly: boolean): Tool {
  const previews = new LatestFew<KeptUndo>('UNDO', ({ previewed }) => previewed.plan.close());
  return defineTool({
    name: 'undo_run',
    title: readOnly ? 'Preview an undo' : 'Preview or undo a run',
    description: `Takes a run back: it deletes the records that the run created, and restores the values that it changed. A record that someone has changed since is left as it is, and a deleted record does not come back. ${readOnly ? READ_ONLY : WRITES} ${QUOTES_DATA}`,
    annotations: readOnly ? READS_DATAVERSE : CHANGES_DATAVERSE,
    input,
    answer(given, call) {
      if (readOnly && !given.dryRun) throw new Refusal('USAGE', READ_ONLY);
      const { changeSet, dryRun } = given;
      if (dryRun && changeSet === undefined) return preview(given, previews, call);
      if (!dryRun && changeSet !== undefined) return apply({ ...given, changeSet }, previews, call);
      throw new Refusal(
        'USAGE',
        'Nothing was written. Make a dry run without `changeSet`, show it to the user, and then give its `changeSet` with `dryRun: false`.',
      );
    },
  });
}

async function preview(given: Input, previews: LatestFew<KeptUndo>, call: Call): Promise<Answer> {
  const warnings: string[] = [];
  const run = await runToUndoOf(given.mapping, given.run, (text) => warnings.push(text));
  const { journals, runId } = run;
  const environment = await call.environments.open(given, run.environmentUrl);
  const previewed = await previewUndo({ environment, journals, runId, ...watchOf(call) });
  const changeSet = crypto.randomUUID();
  const { fields } = await undoAnswer(previewed, call.excerpt, warnings);
  const { user } = given;
  await previews.add(changeSet, { previewed, journals, environmentUrl: environment.url, user });
  return { fields: { ...fields, changeSet } };
}

async function apply(
  given: Input & { changeSet: string },
  previews: LatestFew<KeptUndo>,
  call: Call,
): Promise<Answer> {
  const { previewed, journals, environmentUrl, user } = previews.get(given.changeSet);
  const { runId } = previewed.result;
  if (!runId.startsWith(given.run?.toLowerCase() ?? '')) {
    throw new Refusal(
      'UNDO',
      `That change set undoes run ${runId}. Make a dry run for the run that you mean.`,
    );
  }
  const environment = await call.environments.open({ user, ...given }, environmentUrl);
  const undone = await applyUndo({ environment, journals, ...watchOf(call) }, previewed);
  // What is left to do has to be planned afresh.
  return undoAnswer(undone, call.excerpt).finally(() => previews.drop(given.changeSet));
}

function watchOf({ loadSignal, onProgress }: Call): Pick<UndoJob, 'signal' | 'onProgress'> {
  return { signal: loadSignal, onProgress };
}

/** The result of `undo --json`, with its first changes and its reasons in words. */
async function undoAnswer(
  outcome: UndoOutcome,
  excerpt: Excerpt,
  warnings: readonly string[] = [],
): Promise<Answer> {
  const { result, run } = outcome;
  const { dryRun, left, errors, stopped } = result;
  const { source, startedAt, mapping } = run.state.run;
  const { changes, changeCount, reasons } = await firstUndoLines(outcome, MOST_SAMPLED);
  const counts = undoInWords({ ...result, left: left.length }, dryRun);
  const sentences = [
    `The run loaded ${source.name} into ${String(mapping.targetEntitySet)} at ${startedAt}.`,
    dryRun ? `Dry run of its undo: ${counts}. Nothing was written.` : `Undone: ${counts}.`,
    stopped && `${stopped.message} The undo is unfinished: make a new dry run to carry it on.`,
  ];
  const sample = changes.map(({ action, table, id, name, detail, now, restored }) => ({
    ...{ action, table, id, name: shorten(name, LONGEST_VALUE) },
    ...(action === 'restore' && {
      column: detail,
      now: shorten(now ?? '', LONGEST_VALUE) || null,
      restored: shorten(restored ?? '', LONGEST_VALUE) || null,
    }),
  }));
  return {
    failed: result.failed > 0 || stopped !== null,
    fields: {
      summary: sentences.filter(Boolean).join(' '),
      ...result,
      reasons: excerpt.of('reasons', reasons, { room: 4000, rest: 'They are the commonest.' }),
      left: excerpt.of('left', left, { room: 4000 }),
      errors: excerpt.of('errors', errors, { room: 3000 }),
      warnings: someWarnings(excerpt, [...warnings, ...result.warnings]),
      sample: dryRun ? excerpt.of('sample', sample, { room: 6000, total: changeCount }) : undefined,
    },
  };
}
