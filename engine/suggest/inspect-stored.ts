import { storedCell, type StoredCell } from '../source/cell.ts';
import { describeLeftOut, type LeftOut } from '../source/left-out.ts';
import type { Source, SourceFile, SourceRequest, SourceRow } from '../source/source.ts';
import { asLoaded, type CellProblem } from './as-loaded.ts';
import { inspectOpened, type Inspection } from './inspect.ts';

/** The first rows of some, and how many there are in all. */
interface Listing<Value> {
  readonly rowCount: number;
  readonly rows: readonly (readonly Value[])[];
  readonly rowNumbers: readonly number[];
}

/** What `inspect` reports: the rows as the file stores them, and what a load makes of them. */
export interface StoredInspection
  extends Omit<Inspection, keyof Listing<never> | 'leftOut' | 'unclearEnd'>, Listing<StoredCell> {
  readonly load: Listing<string> & {
    /** Those of the first rows. */
    readonly problems: readonly CellProblem[];
    readonly leftOut: readonly (LeftOut & { readonly message: string })[];
  };
}

export async function inspectStored(
  file: SourceFile,
  request: SourceRequest,
  mostRows: number,
  { signal }: { signal?: AbortSignal } = {},
): Promise<StoredInspection> {
  const source = await file.open(request);
  const inspection = await inspectOpened(file, source, mostRows, { signal });
  const { rowCount, rowNumbers, leftOut, unclearEnd, ...rest } = inspection;
  const stored = await firstStoredRows(source, mostRows);
  const inside = leftOut.filter(({ reason }) => reason !== 'belowTable');
  return {
    ...rest,
    rowCount: inside.reduce((sum, { count }) => sum + count, rowCount),
    rows: stored.map(({ cells }) => cells.map(storedCell)),
    rowNumbers: stored.map(({ number }) => number),
    load: {
      rowCount,
      ...asLoaded(inspection),
      rowNumbers,
      leftOut: leftOut.map((group) => ({
        ...group,
        message: (group.reason === 'unclear' && unclearEnd?.message) || describeLeftOut(group),
      })),
    },
  };
}

async function firstStoredRows(source: Source, most: number): Promise<SourceRow[]> {
  const first: SourceRow[] = [];
  for await (const block of source.storedRows?.() ?? source.rows()) {
    first.push(...block.slice(0, most - first.length));
    if (first.length === most) break;
  }
  return first;
}
