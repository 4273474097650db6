import type { Mapping } from '../../mapping/mapping.ts';
import { Refusal } from '../../refusal.ts';
import { count, figure } from '../../wording.ts';
import type { RepeatedRun, Repeats } from '../repeats/repeats.ts';

/**
 * Refuses an insert that repeats an earlier one, unless the user has said what to do. A new file may
 * share a few rows with others by chance. Failed rows, and the rest of a stopped run, are no new file.
 */
export function guardRepeats(
  { repeated, fresh, runs }: Repeats,
  answer: NonNullable<Mapping['repeatedRows']>,
  { isSecondTry }: { readonly isSecondTry: boolean },
): string[] {
  const [most] = runs.toSorted((a, b) => b.repeated - a.repeated);
  if (!most) return [];
  const [have, them] = repeated === 1 ? ['has', 'it'] : ['have', 'them'];
  const rows =
    repeated + fresh > 1
      ? `${figure(repeated)} of the ${count(repeated + fresh, 'row')}`
      : 'The row';
  const remapped = most.hadOtherMapping
    ? ' That run had another mapping: to correct its records, undo it first.'
    : '';
  const found = `${rows} ${have} been loaded before, by ${describe(most, runs.length - 1)}, and Dataverse still has ${them}.${remapped}`;
  if (answer === 'skip') return [`${found} This load skips ${them}.`];
  const isRepeat =
    isSecondTry ||
    repeated > fresh ||
    runs.some((it) => it.repeated * 2 > it.created || it.run.source.partial);
  if (answer === 'create' || !isRepeat) return [`${found} This load creates ${them} again.`];

  const edited = fresh > 0 ? ' A row that has been edited since it was loaded counts as new.' : '';
  const reason = `${found} An insert would create ${them} again.${edited}`;
  const skip =
    fresh > 0 ? `Load only the ${fresh > 1 ? count(fresh, 'new row') : 'new row'}` : `Skip ${them}`;
  const create = `Create all ${figure(repeated + fresh)} anyway`;
  const resume = most.run.ending?.isFinished
    ? ''
    : ' That run is unfinished, and --resume carries it on if its file, its mapping and its journal are as they were.';
  const advice = `${skip} with --repeated-rows skip, or create ${them} again with --repeated-rows create. For a feed that always needs one of those, set "repeatedRows".${resume}`;
  throw new Refusal('REPEATED_LOAD', `${reason} ${advice}`, {
    reason,
    choices: [
      { label: skip, allow: { repeatedRows: 'skip' } },
      {
        label: repeated + fresh > 1 ? create : 'Create it again',
        allow: { repeatedRows: 'create' },
      },
    ],
  });
}

function describe({ run }: RepeatedRun, others: number): string {
  const more = others > 0 ? ` and ${count(others, 'other run')}` : '';
  return `the run of ${run.source.name} that started at ${run.startedAt}${more}`;
}
