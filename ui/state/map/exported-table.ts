import type { ListedTable } from '../../../engine/dataverse/metadata/directory.ts';
import type { Sources } from '../source/sources.ts';
import type { Target } from '../target/target.ts';
import type { Draft } from './draft.ts';

/** The table that the chosen rows were exported from, if they were and the environment has it. */
export function exportedTable(
  { inspection }: Sources,
  { tables }: Target,
): ListedTable | undefined {
  const { exportNote, ownExport } = inspection ?? {};
  return tables.value?.find(
    ({ logicalName, entitySet }) =>
      logicalName === exportNote?.table || entitySet === ownExport?.mapping?.targetEntitySet,
  );
}

/**
 * Gives a function to call on every change, which chooses the table that an export names.
 * It does so once for each file, so that the user can still choose another.
 */
export function exportFollower(sources: Sources, target: Target, draft: Draft): () => void {
  let followed: string | undefined;
  return () => {
    const { inspection, selected } = sources;
    if (inspection && !inspection.exportNote && !inspection.ownExport) followed = undefined;
    const entitySet = exportedTable(sources, target)?.entitySet;
    const name = `${entitySet} ${selected?.holder.name} ${inspection?.ownExport?.tag}`;
    if (entitySet === undefined || name === followed) return;
    followed = name;
    // The user's own mapping may be meant to take these rows elsewhere.
    if (entitySet !== target.entitySet && !draft.isSpokenFor) void target.chooseTable(entitySet);
  };
}
