// What a load should leave, worked out one record at a time and with no thought of faults.
// A record is `{ name, inactive, category, inScope, theirs }`, or `undefined` where there is none.

export const folded = (name) =>
  name?.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase() || undefined;

export function storedRecord({ inactive, inScope }) {
  return { name: 'Stored', inactive, category: undefined, inScope, theirs: false };
}

function loadRow({ mode, mapsState, mapsCategory, skipUnchanged, syncAction }, row, record) {
  if (mode === 'delete' && !row.unlucky) return [record ? 'Deleted' : 'Skipped', undefined];
  if (mode === 'update' && !record) return ['Failed', record];
  if (row.kind === 'bad') return ['Failed', record];
  if (record && mode === 'skip-if-exists') return ['Skipped', record];
  if (row.kind === 'refused' || row.disagrees) return ['Failed', record];
  const reactivates = mode === 'sync' && syncAction === 'deactivate';
  const loaded = {
    ...{ category: undefined, inScope: false, theirs: false, ...record },
    name: row.name,
    inactive: mapsState ? row.inactive : !reactivates && (record?.inactive ?? false),
    ...(mapsCategory && { category: folded(row.category) }),
  };
  if (!record) return ['Created', loaded];
  const isSame = ['name', 'inactive', 'category'].every(
    (column) => loaded[column] === record[column],
  );
  return [isSame && (skipUnchanged || row.isLeftOut) ? 'Unchanged' : 'Updated', loaded];
}

/** Of the rows with one key: the one that loads, marked if the others keep it from that, and those. */
export function splitRepeated({ mode, repeatedKeys }, rows) {
  const loading = rows.at(repeatedKeys === 'last' ? -1 : 0);
  const disagrees =
    repeatedKeys === 'fail' && mode !== 'delete' && rows.some(({ name }) => name !== loading.name);
  return [loading ? [{ ...loading, disagrees }] : [], rows.filter((row) => row !== loading)];
}

function removeLeftOut({ mode, syncAction }, record) {
  if (mode !== 'sync' || !record?.inScope) return record;
  return syncAction === 'delete' ? undefined : { ...record, inactive: true };
}

function meddle(deed, record) {
  if (deed === 'create')
    return (
      record ?? {
        name: 'Theirs',
        inactive: false,
        category: undefined,
        inScope: true,
        theirs: true,
      }
    );
  if (deed === 'delete' || !record) return undefined;
  return deed === 'edit'
    ? { ...record, name: 'Edited', theirs: true }
    : { ...record, inScope: false };
}

/**
 * Every way that one record may end, with what each of its rows is then said to have done. The run
 * and the other user are not in step, so their deed may come before any of its rows or after all.
 */
export function allowedEnds(scenario, rows, before, deed) {
  const steps = rows.length > 0 ? rows : ['removal'];
  const places = deed ? [...steps.keys(), steps.length] : [-1];
  // A row that has drifted is unwritten, or else its reply was lost and their work may lie on top.
  const landings = [undefined, ...(deed ? rows.filter(({ hasDrifted }) => hasDrifted) : [])];
  return places.flatMap((place) =>
    landings.map((landed) => {
      let record = before;
      const statuses = [];
      steps.forEach((step, at) => {
        if (at === place) record = meddle(deed, record);
        if (step === 'removal') record = removeLeftOut(scenario, record);
        else if (!step.hasDrifted) [statuses[at], record] = loadRow(scenario, step, record);
        else {
          statuses[at] = 'Failed';
          if (step === landed && (at < place || step.mayLandLast))
            [, record] = loadRow(scenario, step, record);
        }
      });
      return { record: place === steps.length ? meddle(deed, record) : record, statuses };
    }),
  );
}
