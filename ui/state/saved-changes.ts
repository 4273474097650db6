import { CHANGE_SET_EXTENSION, openChangeSet } from '../../engine/changes/change-set-file.ts';
import type { ChangeSet, PlannedLoad } from '../../engine/changes/change-set.ts';
import type { NamedBlob } from '../host.ts';
import type { WindowSession } from './session.ts';

export function isSavedChanges({ name }: NamedBlob): boolean {
  return name.toLowerCase().endsWith(CHANGE_SET_EXTENSION);
}

/** Opens the saved change set among the files, on the tab that it belongs to. False if there is none. */
export async function showSavedChanges(
  session: WindowSession,
  files: readonly NamedBlob[],
  showPlan: (changeSet: ChangeSet) => Promise<void>,
): Promise<boolean> {
  const file = files.find(isSavedChanges);
  if (!file) return false;
  const { name, blob } = file;
  const changeSet = await openChangeSet(name, blob);
  const [changes] = changeSet.loads as [PlannedLoad];
  // It never moves the user from one environment to another by itself: that may be production.
  if (!session.target.environment) await session.goTo(changes.header.facts.environmentUrl);
  if (!changeSet.plan) session.reviewOther({ kind: 'saved', name, changes });
  else {
    session.tab = 'plan';
    await showPlan(changeSet);
  }
  return true;
}
