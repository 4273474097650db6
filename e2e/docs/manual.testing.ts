import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

export const ROOT = path.join(import.meta.dirname, '../..');
export const read = (file) => readFileSync(path.join(ROOT, file), 'utf8');

const inDocs = readdirSync(path.join(ROOT, 'docs')).filter((file) => file.endsWith('.md'));
export const PAGES = ['README.md', 'CHANGELOG.md', ...inDocs.map((file) => `docs/${file}`)];

/** Each fenced block, with the file name that starts the paragraph before it, if one does. */
export function blocksOf(page) {
  const blocks = read(page).matchAll(/(?:^`([\w.]+)`.*\n\n)?^ *```(\w+)\n([^]*?)^ *```/gm);
  return [...blocks].map(([, name, language, text]) => ({ name, language, text }));
}

/** The arguments of each dvload command that a page shows. */
export function commandsOf(page) {
  return blocksOf(page)
    .filter(({ language }) => language === 'sh')
    .flatMap(({ text }) => [...text.matchAll(/^ *dvload ([^#\n]+)/gm)])
    .map(([, line]) => line.match(/"[^"]*"|\S+/g).map((word) => word.replace(/^"(.*)"$/, '$1')));
}

/** A heading's anchor, as GitHub makes it. */
export const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');

/** A page's sections, as their headings and texts. */
export function sectionsOf(page) {
  const [, ...parts] = read(page).split(/^#+ (.*)$/m);
  return parts.flatMap((heading, at) => (at % 2 === 0 ? { heading, text: parts[at + 1] } : []));
}
