import { distance } from 'fastest-levenshtein';

const LONGEST_QUOTE = 80;

/** Users' text inside a message: quoted, on one line, and cut when it is long. */
export function quote(text: string): string {
  const shown = text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text;
  return `"${JSON.stringify(shown)
    .slice(1, -1)
    .replace(/\\(["\\])/g, '$1')}"`;
}

/** A whole number with its thousands set apart, whatever the machine's locale. */
export function figure(amount: number): string {
  return amount.toLocaleString('en-US');
}

/** `count(1200, 'row')` is "1,200 rows". */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${figure(amount)} ${amount === 1 ? noun : plural}`;
}

export function duration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (seconds < 10) return `${(ms / 1000).toFixed(1)} s`;
  if (seconds < 120) return `${seconds} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 120 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** The first few items, and how many more there are. */
export function listSome(items: readonly (string | number)[], most = 5): string {
  const rest = items.length - most;
  const shown = items.slice(0, most).join(', ');
  return rest > 0 ? `${shown} and ${figure(rest)} more` : shown;
}

/** The candidate that is the fewest edits away, ignoring case. */
export function nearest(name: string, candidates: Iterable<string>): string | undefined {
  let best: string | undefined;
  let fewest = Infinity;
  for (const candidate of candidates) {
    const edits = distance(name.toLowerCase(), candidate.toLowerCase());
    if (edits < fewest) [best, fewest] = [candidate, edits];
  }
  return best;
}

/** A sentence to append to "no such name", with its leading space; empty without candidates. */
export function nearestHint(name: string, candidates: Iterable<string>): string {
  const best = nearest(name, candidates);
  return best === undefined ? '' : ` The nearest is ${quote(best)}.`;
}

/** One message for any number of faults, so that they can all be mended in one go. */
export function listFaults(heading: string, faults: readonly string[]): string {
  // A line break in a name must not add a fault to the list.
  const lines = faults.map((fault) => fault.replaceAll('\n', '\\n'));
  return lines.length === 1
    ? `${heading}: ${lines[0]}`
    : `${heading}:\n${lines.map((line) => `  - ${line}`).join('\n')}`;
}
