import { Refusal } from '../refusal.ts';
import { figure, listSome, quote } from '../wording.ts';
import { bareText } from './cell-kind.ts';
import { isBlank } from './cell.ts';
import type { LeftOutRow } from './source.ts';

/** The rows that a source leaves out for one reason. */
export interface LeftOut {
  readonly reason: LeftOutRow['reason'];
  readonly count: number;
  /** Those of the first ones, as Excel shows them. */
  readonly rowNumbers: readonly number[];
}

const MOST_LISTED = 100;
const MOST_NAMED = 5;
const MOST_QUOTED = 3;

/** Gathers what one pass over a source left out, in bounded memory. */
export class LeftOutTally {
  readonly #byReason = new Map<LeftOut['reason'], { count: number; rowNumbers: number[] }>();
  readonly #unclearTexts: string[] = [];
  #lastUnclear = 0;
  /** Below an unclear row all is left out, so this is then the last row with values. */
  #last = 0;

  add({ reason, number, cells }: LeftOutRow): void {
    const tally = this.#byReason.get(reason) ?? { count: 0, rowNumbers: [] };
    this.#byReason.set(reason, tally);
    if (tally.count++ < MOST_LISTED) tally.rowNumbers.push(number);
    this.#last = number;
    if (reason !== 'unclear') return;
    this.#lastUnclear = number;
    if (tally.count > MOST_QUOTED) return;
    const values = cells.filter((cell) => !isBlank(cell)).map(bareText);
    this.#unclearTexts.push(quote(values.join(', ')));
  }

  get groups(): LeftOut[] {
    return [...this.#byReason].map(([reason, tally]) => ({ reason, ...tally }));
  }

  /** Why the source cannot be loaded as it is, once every row has been read. */
  refusal(sourceName: string): Refusal | undefined {
    const unclear = this.#byReason.get('unclear');
    if (!unclear) return undefined;
    const [first = 0] = unclear.rowNumbers;
    const [asFooter, asRecords] = [first - this.#last - 2, this.#lastUnclear - this.#last - 1];
    const rows = nameRows(unclear);
    const [them, records] = unclear.count === 1 ? ['it', 'a record'] : ['them', 'records'];
    const texts = this.#unclearTexts.join('; ') + (unclear.count > MOST_QUOTED ? '; …' : '');
    const reason = `At the end of ${quote(sourceName)}, ${rows} (${texts}) may be a footer or ${records}.`;
    const advice = `In the mapping, set "lastRow": ${asFooter} to leave ${them} out, or "lastRow": ${asRecords} to load ${them}. A negative number counts from the end, so it still fits when the file gets longer.`;
    return new Refusal('AMBIGUOUS', `${reason} ${advice}`, {
      reason,
      choices: [
        { label: `Leave out ${rows}`, edit: { lastRow: asFooter } },
        { label: `Load ${them} as ${records}`, edit: { lastRow: asRecords } },
      ],
    });
  }
}

function nameRows({ count, rowNumbers }: Omit<LeftOut, 'reason'>): string {
  const named = listSome(rowNumbers.slice(0, MOST_NAMED), MOST_NAMED);
  if (count === 1) return `row ${named}`;
  return `rows ${named}${count > MOST_NAMED ? ` and ${figure(count - MOST_NAMED)} more` : ''}`;
}

export function describeLeftOut(group: LeftOut): string {
  const isOne = group.count === 1;
  const rows = nameRows(group).replace('r', 'R');
  const [are, them] = isOne ? ['is', 'it'] : ['are', 'them'];
  switch (group.reason) {
    case 'footer':
      return `${rows} ${are} left out as a footer. If the records end elsewhere, set "lastRow".`;
    case 'heading':
      return `${rows} ${are} left out as ${isOne ? 'a heading' : 'headings'}: a cell merged across the columns, or a line of dashes, is no record.`;
    case 'belowTable':
      return `${rows} ${are} directly below the table but not in it, and ${are} left out. To load ${them}, extend the table in Excel (Table Design > Resize Table), or read the sheet with "wholeSheet".`;
    case 'lastRow':
      return `${rows} ${are} below "lastRow", and ${are} left out.`;
    case 'unclear':
      return `${rows} may be a footer or ${isOne ? 'a record' : 'records'}. A load is refused until "lastRow" says which.`;
  }
}
