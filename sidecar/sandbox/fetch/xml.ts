import { SaxesParser } from 'saxes';
import { codes, notImplemented, Refusal } from '../refusal.ts';

export class XmlNode {
  readonly nodes: XmlNode[] = [];
  text = '';

  constructor(
    readonly tag: string,
    readonly attributes: Readonly<Record<string, string | undefined>>,
    readonly parent?: XmlNode,
  ) {}

  all(tag: string): XmlNode[] {
    return this.nodes.filter((node) => node.tag === tag);
  }

  required(name: string): string {
    const value = this.attributes[name];
    if (value === undefined) throw badFetch(`<${this.tag}> needs the attribute '${name}'.`);
    return value;
  }

  flag(name: string): boolean {
    return ['true', '1'].includes(this.attributes[name] ?? '');
  }

  /** Every reader names what it honours, so that nothing else is silently ignored. */
  allow(attributes: readonly string[], tags: readonly string[] = []): void {
    const other = Object.keys(this.attributes).find((name) => !attributes.includes(name));
    if (other) throw notImplemented(`the attribute '${other}' of <${this.tag}>`);
    const child = this.nodes.find(({ tag }) => !tags.includes(tag));
    if (child) throw notImplemented(`<${child.tag}> inside <${this.tag}>`);
  }
}

export function readXml(source: string, rootTag: string): XmlNode {
  const document = new XmlNode('', {});
  let current = document;
  const parser = new SaxesParser();
  parser.on('opentag', (tag) => {
    const node = new XmlNode(tag.name, tag.attributes, current);
    current.nodes.push(node);
    current = node;
  });
  parser.on('text', (text) => void (current.text += text));
  parser.on('closetag', () => void (current = current.parent ?? document));
  parser.on('error', ({ message }) => {
    throw badFetch(`Invalid XML: ${message}`);
  });
  parser.write(source).close();
  const [root] = document.all(rootTag);
  if (!root) throw badFetch(`The XML must be a <${rootTag}> element.`);
  return root;
}

export function xmlText(text: string): string {
  return text.replace(/[<>&"\t\n\r]/g, (character) => `&#${character.codePointAt(0)};`);
}

export function badFetch(message: string): Refusal {
  return new Refusal(400, codes.invalidArgument, message);
}
