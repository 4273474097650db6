const EPOCH_MS = Date.UTC(2020, 0, 1);
/** More rows than any run can write in a second, so a later run's ids rise above an earlier's. */
const IDS_PER_SECOND = 2 ** 16;

/** Series 0 is the source's rows; each `createIfMissing` lookup has one of its own. */
export type RecordIds = (series: number, position: number) => string;

/**
 * The ids of the records that a run creates. They depend on the run and the row alone, so a create
 * can be sent twice, even after a crash. SQL Server ranks a GUID's last group highest: that group
 * rises with the row, which keeps the table's index from fragmenting. The run's random id fills
 * the others and makes the whole unique.
 */
export function recordIds(runId: string, startedAt: string): RecordIds {
  const base = Math.max(0, Math.floor((Date.parse(startedAt) - EPOCH_MS) / 1000)) * IDS_PER_SECOND;
  const firstGroup = Number.parseInt(runId.slice(0, 8), 16);
  const middle = runId.slice(8, 24);
  const hex = (value: number, digits: number): string => value.toString(16).padStart(digits, '0');
  return (series, position) =>
    hex((firstGroup + series) % 2 ** 32, 8) + middle + hex(base + position, 12);
}

/** The index of the row whose new record has this id, if it is one of those. */
export function rowOfId(ids: RecordIds, id: string): number | undefined {
  const lastGroup = (guid: string): number => Number.parseInt(guid.slice(-12), 16);
  const position = lastGroup(id) - lastGroup(ids(0, 0));
  return position >= 0 && ids(0, position) === id ? position : undefined;
}
