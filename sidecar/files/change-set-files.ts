import { access, constants, rename, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import {
  CHANGE_SET_EXTENSION,
  changeSetLines,
  openChangeSet,
} from '../../engine/changes/change-set-file.ts';
import {
  closeChangeSet,
  type ChangeSet,
  type PlannedLoad,
} from '../../engine/changes/change-set.ts';
import { mappingOf } from '../../engine/jobs/apply.ts';
import { runIdIn } from '../../engine/journal/earlier-run.ts';
import { Refusal } from '../../engine/refusal.ts';
import { pathInPlan, stemOf } from './file-names.ts';
import { openBlobAt, readMappingFile } from './input-files.ts';
import { JournalFolder, mappingJournals } from './journal-folder.ts';

export function isChangeSetFile(file: string): boolean {
  return file.toLowerCase().endsWith(CHANGE_SET_EXTENSION);
}

/** Refuses before planning, which can take minutes. */
export async function checkSavePath(
  file: string,
  { dryRun, resume }: { readonly dryRun?: boolean; readonly resume?: boolean },
): Promise<void> {
  const refuse = (why: string): never => {
    throw new Refusal('USAGE', `--save ${why}`);
  };
  if (!dryRun) refuse('goes with --dry-run. Then write the saved changes with "dvload apply".');
  if (resume)
    refuse('cannot go with --resume: a change set is of a whole load. Finish the run first.');
  if (!isChangeSetFile(file)) refuse(`${file} must end in ${CHANGE_SET_EXTENSION}.`);
  await access(path.dirname(file), constants.W_OK).catch(() =>
    refuse(`${file} is in a folder that is missing or cannot be written to.`),
  );
}

/** What a dry run's result says of the change set that it saved. */
export interface Saved {
  readonly changeSet?: string;
  readonly changeSetFile?: string;
}

/** Either way the changes are closed. A dry run that was cancelled has none. */
export async function saveIfAsked(
  file: string | undefined,
  changeSet: ChangeSet | undefined,
  madeFrom: string,
): Promise<Saved> {
  if (!changeSet) return {};
  try {
    if (file === undefined) return {};
    await saveChangeSet(file, changeSet, madeFrom);
    return { changeSet: changeSet.id, changeSetFile: path.resolve(file) };
  } finally {
    await closeChangeSet(changeSet);
  }
}

/** Only its owner can read it, as it holds the rows and the records' old values. */
async function saveChangeSet(file: string, changeSet: ChangeSet, madeFrom: string): Promise<void> {
  const origin = path.relative(path.dirname(file), madeFrom).replaceAll(path.sep, '/');
  async function* text(): AsyncGenerator<string> {
    for await (const line of changeSetLines({ ...changeSet, origin })) yield `${line}\n`;
  }
  const unfinished = `${file}.${changeSet.id}.tmp`;
  try {
    await writeFile(unfinished, text(), { flag: 'wx', mode: 0o600 });
    await rename(unfinished, file);
  } catch (cause) {
    await rm(unfinished, { force: true });
    throw new Refusal('USAGE', `${file} could not be written: ${(cause as Error).message}`, {
      cause,
    });
  }
}

export async function openChangeSetAt(file: string): Promise<ChangeSet> {
  return openChangeSet(file, await openBlobAt(file, 'CHANGE_SET'));
}

/**
 * The journals of a saved load's runs. They are its mapping's where that is still in its place, so
 * that `run`, `history` and `undo` know of them, and otherwise in `logs` beside the change set.
 */
export async function journalsOfSaved(
  file: string,
  { origin }: ChangeSet,
  load: PlannedLoad,
): Promise<JournalFolder> {
  const { id, step } = load.header;
  const beside = new JournalFolder(
    path.resolve(path.dirname(file), 'logs'),
    `changes-${stemOf(id)}`,
    'change set',
  );
  if (origin === undefined) return beside;
  const madeFrom = pathInPlan(file, origin);
  const mappingFile = step ? pathInPlan(madeFrom, step.mapping) : madeFrom;
  const reviewed = mappingOf(load);
  const current = await readMappingFile(mappingFile).catch(() => undefined);
  const isInPlace = current?.targetEntitySet === reviewed.targetEntitySet;
  const ofMapping = isInPlace ? [mappingJournals(mappingFile, current)] : [];
  // The mapping may have come or gone since a run of this load began.
  for (const journals of [...ofMapping, mappingJournals(mappingFile, reviewed), beside]) {
    const names = await journals.list().catch(() => []);
    if (names.some((name) => runIdIn(name) === id)) return journals;
  }
  return ofMapping[0] ?? beside;
}
