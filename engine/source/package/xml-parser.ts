import { SaxesParser } from 'saxes';
import { quote } from '../../wording.ts';
import type { FileBytes } from '../file-bytes.ts';
import { LIMITS, TEXT_TOO_LONG } from '../limits.ts';

export type Attributes = Readonly<Record<string, string | undefined>>;

/** Element names come without their prefix, which each writer chooses for itself. */
export interface XmlListener {
  open(name: string, attributes: Attributes): void;
  text?(text: string): void;
  close?(name: string): void;
}

/** The usual spelling of an element that a part repeats, which is recognised without parsing. */
export interface PlainForm {
  readonly endTag: string;
  /**
   * Reports the element that starts at `start`, and returns its end. If it is incomplete or spelled
   * in any other way, reports nothing and returns `start`.
   */
  report(xml: string, start: number, listener: XmlListener): number;
}

const DEEPEST_NESTING = 100;
/** The longest cell, with every character written as an escape. */
const LONGEST_RUN = LIMITS.cellCharacters * 10;
/** How much of an element is held back in the hope that it turns out plain. */
const LONGEST_PLAIN = 128 * 1024;

export function localName(name: string): string {
  const colon = name.indexOf(':');
  return colon < 0 ? name : name.slice(colon + 1);
}

/**
 * Parses one part, a piece at a time. saxes reads everything but the elements in `plain` form, and
 * those are looked for only where saxes has just closed one, so never inside a comment or a tag.
 */
export class XmlParser {
  readonly #saxes = new SaxesParser({ position: false, xmlns: false } as const);
  readonly #file: FileBytes;
  readonly #listener: XmlListener;
  readonly #plain: PlainForm | undefined;
  #depth = 0;
  #sinceTag = 0;
  #betweenElements = false;
  #heldBack = '';

  constructor(file: FileBytes, path: string, listener: XmlListener, plain?: PlainForm) {
    this.#file = file;
    this.#listener = listener;
    this.#plain = plain;

    const refuse = (cause?: unknown): never => {
      throw file.damaged(`its part ${quote(path)} is not valid XML`, cause);
    };
    this.#saxes.on('error', refuse);
    this.#saxes.on('opentag', ({ name, attributes }) => {
      this.#sinceTag = 0;
      if (++this.#depth > DEEPEST_NESTING) refuse();
      listener.open(localName(name), attributes);
    });
    this.#saxes.on('closetag', ({ name }) => {
      this.#depth--;
      listener.close?.(localName(name));
    });
    this.#saxes.on('text', (run) => listener.text?.(run));
    this.#saxes.on('cdata', (run) => listener.text?.(run));
  }

  write(piece: string): void {
    const xml = this.#heldBack + piece;
    const rest = this.#plain ? xml.slice(this.#readWholeElements(xml, this.#plain)) : xml;
    this.#betweenElements &&= rest.length < LONGEST_PLAIN;
    this.#heldBack = this.#betweenElements ? rest : '';
    if (!this.#betweenElements) this.#parse(rest);
  }

  close(): void {
    this.#parse(this.#heldBack);
    this.#saxes.close();
  }

  /** Returns how far it read. */
  #readWholeElements(xml: string, plain: PlainForm): number {
    for (let at = 0; ;) {
      const plainEnd = this.#betweenElements ? plain.report(xml, at, this.#listener) : at;
      if (plainEnd > at) {
        at = plainEnd;
        continue;
      }
      const endTagAt = xml.indexOf(plain.endTag, at);
      if (endTagAt < 0) return at;
      this.#parse(xml.slice(at, endTagAt));
      const depth = this.#depth;
      this.#parse(plain.endTag);
      this.#betweenElements = this.#depth < depth;
      at = endTagAt + plain.endTag.length;
    }
  }

  #parse(xml: string): void {
    // saxes gathers a run whole before it reports it.
    this.#sinceTag += xml.length;
    if (this.#sinceTag > LONGEST_RUN) throw this.#file.refusal(TEXT_TOO_LONG);
    this.#saxes.write(xml);
  }
}
