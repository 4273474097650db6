import type { PlainForm, XmlListener } from '../package/xml-parser.ts';

// Rows and shared strings as Excel and most libraries spell them. A general XML parser spends two
// thirds of a workbook's reading time on these. The patterns match whole elements and allow no
// variation, so they cannot misread: whatever differs by one character goes to the parser.

/** No markup, no line end that XML would normalise, and no character that it forbids. */
const CHARACTERS = String.raw`[^<&\0-\x08\x0B-\x1F\uFFFE\uFFFF]*`;
const TEXT = `${CHARACTERS}(?:&(?:amp|lt|gt|quot|apos);${CHARACTERS})*`;
const OTHER_ATTRIBUTES = String.raw`(?: (?!r=)[a-zA-Z][\w:]*="[\w :.$-]*")*`;
/** The parser reports an array formula's range. */
const FORMULA = `<f(?![^>]*"array")${OTHER_ATTRIBUTES}(?:/>|>${TEXT}</f>)`;
const RUN = `<t(?: xml:space="preserve")?>(${TEXT})</t>`;

const ROW_START = new RegExp(String.raw`\s*<row(?: r="(\d+)")?${OTHER_ATTRIBUTES}>`, 'y');
const ROW_HIDDEN = / hidden="([^"]*)"/;
const CELL = new RegExp(
  String.raw`<c(?: r="(\w+)")?(?: s="(\d+)")?(?: t="(\w+)")?` +
    `(?: ?/>|>(${FORMULA})?(?:<v>(${TEXT})</v>|<is>${RUN}</is>)?</c>)`,
  'y',
);
const SHARED_STRING = new RegExp(String.raw`\s*<si>${RUN}</si>`, 'y');

const ENTITIES: Readonly<Record<string, string>> = {
  '&amp;': '&',
  '&lt;': '<',
  '&gt;': '>',
  '&quot;': '"',
  '&apos;': "'",
};
const NO_ATTRIBUTES = {};

function matchAt(pattern: RegExp, xml: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(xml);
}

/** A group of its own in the pattern would slow the reading of every cell. */
function textInside(element: string): string {
  return element.slice(element.indexOf('>') + 1, element.lastIndexOf('<'));
}

function reportText(listener: XmlListener, name: string, text: string): void {
  listener.open(name, NO_ATTRIBUTES);
  listener.text?.(text.includes('&') ? text.replace(/&\w+;/g, (it) => ENTITIES[it] ?? it) : text);
  listener.close?.(name);
}

function reportString(listener: XmlListener, name: 'is' | 'si', text: string): void {
  listener.open(name, NO_ATTRIBUTES);
  reportText(listener, 't', text);
  listener.close?.(name);
}

/** Reports addresses, styles, types, formulas, values and hidden rows. Looks are left out. */
export const PLAIN_ROW: PlainForm = {
  endTag: '</row>',
  report(xml, start, listener) {
    const row = matchAt(ROW_START, xml, start);
    if (!row) return start;
    const cells: RegExpExecArray[] = [];
    let at = ROW_START.lastIndex;
    for (let cell; (cell = matchAt(CELL, xml, at)); at = CELL.lastIndex) cells.push(cell);
    if (!xml.startsWith(this.endTag, at)) return start;

    listener.open('row', { r: row[1], hidden: ROW_HIDDEN.exec(row[0])?.[1] });
    for (const cell of cells) {
      listener.open('c', { r: cell[1], s: cell[2], t: cell[3] });
      if (cell[4] !== undefined) reportText(listener, 'f', textInside(cell[4]));
      if (cell[5] !== undefined) reportText(listener, 'v', cell[5]);
      if (cell[6] !== undefined) reportString(listener, 'is', cell[6]);
      listener.close?.('c');
    }
    listener.close?.('row');
    return at + this.endTag.length;
  },
};

export const PLAIN_SHARED_STRING: PlainForm = {
  endTag: '</si>',
  report(xml, start, listener) {
    const text = matchAt(SHARED_STRING, xml, start)?.[1];
    if (text === undefined) return start;
    reportString(listener, 'si', text);
    return SHARED_STRING.lastIndex;
  },
};
