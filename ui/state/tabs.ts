import type { Tracker } from '../../engine/report/tracker.ts';

export const TAB_NAMES = {
  import: 'Import',
  export: 'Export',
  plan: 'Run plan',
  dataflows: 'Dataflows',
  history: 'History',
} as const;
export type Tab = keyof typeof TAB_NAMES;

/** Something that is being written to Dataverse. A window does one such thing at a time. */
export interface Writing {
  /** Where it is shown in full. Every other tab shows it in brief. */
  readonly tab: Tab;
  readonly title: string;
  readonly environmentUrl: string;
  readonly tracker?: Tracker;
}
