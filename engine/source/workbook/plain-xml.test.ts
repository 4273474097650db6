import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { FileBytes } from '../file-bytes.ts';
import { type PlainForm, type XmlListener, XmlParser } from '../package/xml-parser.ts';
import { PLAIN_ROW, PLAIN_SHARED_STRING } from './plain-xml.ts';

/** What a reader takes from the XML, or that it was refused. */
function events(xml: string, pieceLength: number, plain?: PlainForm): string[] | 'refused' {
  const seen: string[] = [];
  let inside = '';
  const listener: XmlListener = {
    open(name, { r, s, t }) {
      inside = name;
      if (name !== 'f') seen.push(name === 'c' ? `c ${r} ${s} ${t}` : `${name} ${r}`);
    },
    text(text) {
      if (text !== '' && (inside === 'v' || inside === 't')) seen.push(text);
    },
    close(name) {
      inside = '';
      if (name !== 'f') seen.push(`/${name}`);
    },
  };
  const parser = new XmlParser(new FileBytes('data', new Blob([])), 'part', listener, plain);
  try {
    for (let at = 0; at < xml.length; at += pieceLength) {
      parser.write(xml.slice(at, at + pieceLength));
    }
    parser.close();
    return seen;
  } catch {
    return 'refused';
  }
}

const mostly = (usual: string[], odd: string[]) =>
  fc.oneof(
    { weight: 12, arbitrary: fc.constantFrom(...usual) },
    { weight: 1, arbitrary: fc.constantFrom(...odd) },
  );
const joined = (...parts: (string | fc.Arbitrary<string>)[]) =>
  fc
    .tuple(...parts.map((part) => (typeof part === 'string' ? fc.constant(part) : part)))
    .map((list) => list.join(''));
const some = (part: fc.Arbitrary<string>, maxLength: number) =>
  fc.array(part, { maxLength }).map((list) => list.join(''));

const DECOY = '</row><row><c><v>9</v></c></row></si><si><t>9</t></si>';
const text = some(
  mostly(
    ['1', 'é😀', ' ', '\n', '\t', '&amp;', 'lt;', '&lt;', '&gt;', '&quot;', '&apos;', '>', '"'],
    ['\r\n', '&#10;', `<![CDATA[${DECOY}]]>`, '&nbsp;', '\x01'],
  ),
  3,
);
const gap = mostly([''], ['\n ', `<!--${DECOY}-->`, `<row/><!--${DECOY}-->`]);
const run = joined(mostly(['<t>', '<t xml:space="preserve">'], ['<t >']), text, '</t>');
const cell = joined(
  '<c',
  mostly([' r="B2"', ''], [" r='B2'", ' cm="1"']),
  mostly([' s="3"', ''], [' s = "3"']),
  mostly([' t="s"', ' t="str"', ''], [' t ="str"', ' t="s" vm="1"']),
  fc.oneof(
    fc.constantFrom('/>', ' />', '></c>'),
    joined('>', mostly(['', '<f t="shared" si="0"/>'], ['<f>1&lt;2</f>']), '<v>', text, '</v></c>'),
    joined('><is>', run, gap, '</is></c>'),
  ),
);
const row = joined(
  mostly(['<row r="2" spans="1:3" x14ac:dyDescent="0.25">', '<row>'], ['<row ht="9" r="2">']),
  some(cell, 3),
  gap,
  mostly(['</row>'], ['</row >']),
);

for (const [name, element, plain] of [
  ['rows', row, PLAIN_ROW],
  ['shared strings', joined('<si>', run, gap, '</si>'), PLAIN_SHARED_STRING],
] as const) {
  test(`${name} read as the XML parser alone reads them, wherever the text is cut`, () => {
    let shortcuts = 0;
    const counted: PlainForm = {
      endTag: plain.endTag,
      report(xml, start, listener) {
        const end = plain.report(xml, start, listener);
        if (end > start) shortcuts++;
        return end;
      },
    };
    const part = joined('<part>', some(joined(gap, element), 8), '</part>');
    fc.assert(
      fc.property(part, fc.integer({ min: 1, max: 400 }), (xml, pieceLength) => {
        assert.deepEqual(events(xml, pieceLength, counted), events(xml, xml.length));
      }),
      { seed: 1, numRuns: 1000 },
    );
    assert.ok(shortcuts > 500, `only ${shortcuts} elements took the shortcut`);
  });
}
