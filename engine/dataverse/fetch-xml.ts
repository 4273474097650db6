// FetchXML, in which views are stored: as a tree, as a request, and its paging.
import { SaxesParser } from 'saxes';
import type { Json } from './gateway.ts';
import type { TableName } from './metadata/table.ts';
import { encodeFilter } from './records/filter.ts';

export interface XmlElement {
  readonly name: string;
  readonly attributes: Readonly<Record<string, string | undefined>>;
  readonly children: readonly XmlElement[];
  readonly text?: string;
}

/** Without a paging cookie, Dataverse goes no further into a query's rows. */
export const MOST_WITHOUT_COOKIE = 50_000;

export function element(
  name: string,
  attributes: XmlElement['attributes'] = {},
  children: readonly XmlElement[] = [],
): XmlElement {
  return { name, attributes, children };
}

export function childrenNamed({ children }: XmlElement, name: string): XmlElement[] {
  return children.filter((child) => child.name === name);
}

/** The element and all below it, in the document's order. */
export function descendants(root: XmlElement): XmlElement[] {
  return [root, ...root.children.flatMap(descendants)];
}

/** Throws for text that is not well formed. */
export function parseXml(xml: string): XmlElement {
  type Open = XmlElement & { children: XmlElement[]; text: string };
  const open: Open[] = [{ name: '', attributes: {}, children: [], text: '' }];
  const innermost = (): Open => open.at(-1) as Open;
  const parser = new SaxesParser();
  parser.on('opentag', ({ name, attributes }) => {
    const opened: Open = { name, attributes: { ...attributes }, children: [], text: '' };
    innermost().children.push(opened);
    open.push(opened);
  });
  parser.on('closetag', () => void open.pop());
  parser.on('text', (text) => void (innermost().text += text));
  parser.on('cdata', (text) => void (innermost().text += text));
  parser.write(xml.trim()).close();
  return innermost().children[0] as XmlElement;
}

export function fetchPath({ entitySet }: TableName, fetch: XmlElement): string {
  return `${entitySet}?fetchXml=${encodeFilter(formatXml(fetch))}`;
}

function formatXml({ name, attributes, children, text = '' }: XmlElement): string {
  const given = Object.entries(attributes).map(([key, value]) =>
    value === undefined ? '' : ` ${key}="${escape(value)}"`,
  );
  const inner = children.length > 0 ? children.map(formatXml).join('') : escape(text);
  return `<${name}${given.join('')}${inner ? `>${inner}</${name}>` : '/>'}`;
}

const ENTITIES: Readonly<Record<string, string>> = {
  '&': 'amp',
  '<': 'lt',
  '>': 'gt',
  '"': 'quot',
};

/** A parser would turn a tab or a line break in an attribute into a space. */
function escape(text: string): string {
  return text.replace(/[&<>"\t\r\n]/g, (mark) => `&${ENTITIES[mark] ?? `#${mark.charCodeAt(0)}`};`);
}

/** Whether more rows follow. A last page may not say, and nor does a reply without annotations. */
export function hasMoreRecords(reply: Json): boolean | undefined {
  return reply['@Microsoft.Dynamics.CRM.morerecords'] as boolean | undefined;
}

/** What the next page's `paging-cookie` takes. Some queries get none. */
export function pagingCookie(reply: Json): string | undefined {
  const given = reply['@Microsoft.Dynamics.CRM.fetchxmlpagingcookie'];
  const cookie = typeof given === 'string' && given && parseXml(given).attributes.pagingcookie;
  return cookie ? decodeURIComponent(decodeURIComponent(cookie)) : undefined;
}
