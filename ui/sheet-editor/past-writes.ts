import { knownRuns, type KnownRun } from '../../engine/journal/known-runs.ts';
import type { Mapping } from '../../engine/mapping/mapping.ts';
import { earlierWrites, type EarlierWrites } from '../../engine/plan/load-back/earlier-loads.ts';
import type { Host } from '../host.ts';
import { jobOf } from '../state/run/load.ts';
import type { SheetDraft } from './live-sheet.ts';

/** What this browser's runs have written from the sheet, in any environment. */
export async function pastWrites(
  host: Host,
  mapping: Mapping,
  { layout }: SheetDraft,
  isMeant: (run: KnownRun) => boolean = () => true,
): Promise<EarlierWrites> {
  const { journals } = jobOf(host, mapping);
  const runs = await knownRuns(journals, mapping.targetEntitySet, () => undefined);
  return earlierWrites(runs.filter(isMeant), { mapping, layout }, new Set());
}
