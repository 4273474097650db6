import { html } from 'hono/html';
import type { Tables } from '../store/tables.ts';
import type { Reply } from './operation.ts';

const MOST_ROWS = 200;

type Rows = (entitySet: string) => Record<string, unknown>[];

/**
 * What `main.aspx` shows in place of a model-driven app, so that a link to a record leads to it.
 * A browser sends no token, so it answers only to a name that no web site can point here.
 */
export async function appPage(
  { url }: Request,
  tables: Tables,
  rowsOf: Rows,
): Promise<Reply | undefined> {
  const { pathname, hostname, searchParams } = new URL(url);
  const table = tables.named(searchParams.get('etn') ?? '');
  if (pathname !== '/main.aspx' || !table || !/^(localhost|127\.0\.0\.1)$/.test(hostname)) {
    return undefined;
  }
  const id = searchParams.get('id');
  const rows = rowsOf(table.entitySet).filter((row) => !id || row[table.primaryId.name] === id);
  const shown = rows.slice(0, MOST_ROWS).map((row) => {
    const filled = Object.entries(row).filter(([, value]) => value !== null);
    return html`<details ${id ? 'open' : ''}>
      <summary>${row[table.definition.primaryName ?? table.primaryId.name] ?? '(no name)'}</summary>
      <pre>${filled.map(([name, value]) => `${name.padEnd(32)}${String(value)}\n`)}</pre>
    </details>`;
  });
  const page = await html`<!doctype html>
    <meta name="color-scheme" content="light dark" />
    <title>dvload sandbox</title>
    <h1>${table.definition.pluralLabel || table.name} in the sandbox: ${rows.length}</h1>
    ${shown}`;
  const headers = {
    'Content-Type': 'text/html; charset=utf-8',
    'Content-Security-Policy': "default-src 'none'",
  };
  return { status: 200, headers, body: page.toString() };
}
