const NAME = String.raw`[A-Za-z_\x80-\xFF][\w.:\x80-\xFF-]*`;
/** Comments, processing instructions and a document type, which may come before the root. */
const PROLOG = /^(\s*(<!--[^]*?-->|<\?[^]*?\?>|<!DOCTYPE\s[^>[]*(\[[^\]]*\])?\s*>))*\s*/;
const ROOT = new RegExp(String.raw`^<(${NAME})(\s+${NAME}\s*=\s*["'][^>]*)?\s*(/?)(>|$)`);
const HTML =
  /^<((html|head|body|meta|style|div)[\s>]|table[^>]*>\s*<(t[rdh]|tbody|thead|col|caption))/i;

/**
 * Whether a text is XML that does not declare itself. A header may start with `<` too, as in
 * `<Name>,<City>` or `<b>Name</b>,City`.
 *
 * @param opening Its first bytes, one character each.
 */
export function isUndeclaredXml(opening: string): boolean {
  const text = opening.replace(PROLOG, '');
  const root = ROOT.exec(text);
  if (!root || HTML.test(text) || /^<!doctype html/i.test(opening)) return false;
  const [tag, name = '', attributes] = root;
  const inside = text.slice(tag.length);
  const isEmpty = tag.endsWith('/>');
  const close = isEmpty ? 0 : inside.indexOf(`</${name}>`);
  if (close >= 0) {
    // One element after another, as SQL Server's FOR XML writes them, has no root.
    return /^(\s*$|[ \r\n]*<)/.test(isEmpty ? inside : inside.slice(close + name.length + 3));
  }
  if (/^ *[,;|]|^\t[^\t]/.test(inside)) return false;
  return attributes !== undefined || (/^\s*</.test(inside) && /<\/|\/>|<!\[CDATA/.test(inside));
}
