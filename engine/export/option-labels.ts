import type { Column, Option } from '../dataverse/metadata/table.ts';
import { nameFinder, optionLabels } from '../values/choices/option-names.ts';

export type OptionColumn = Column & { readonly options: readonly Option[] };

export interface OptionLabels {
  /** By option value, in the column's order. No two read as the same. */
  readonly labels: ReadonlyMap<number, string>;
  /** For the mapping, where the labels would not be read as their options without one. */
  readonly optionMap?: Record<string, number>;
}

const known = new WeakMap<readonly Option[], OptionLabels>();

/** What an export calls a column's options. Two that share a label get their numbers too. */
export function labelsOf({ options, type }: OptionColumn): OptionLabels {
  let found = known.get(options);
  if (!found) known.set(options, (found = workOut(options, type === 'boolean')));
  return found;
}

function workOut(options: readonly Option[], isYesNo: boolean): OptionLabels {
  const named = nameFinder(optionLabels(options));
  const labels = new Map(
    options.map(({ value, labels: [label = ''] }) => {
      const isClear = label.trim() !== '' && named(label).length === 1;
      return [value, isClear ? label : `${label} (${value})`.trim()] as const;
    }),
  );
  const readsAlone = ({ value, labels: [label] }: Option): boolean =>
    isYesNo
      ? label === (value === 1 ? 'Yes' : 'No')
      : labels.get(value) === label && !/^[\d\s.,'+-]+$/.test(label ?? '');
  if (options.every(readsAlone)) return { labels };
  return { labels, optionMap: Object.fromEntries([...labels].map(([n, label]) => [label, n])) };
}
