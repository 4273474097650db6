// The built program, once as a sandbox and once as the sidecar, each in a process of its own.
import { execFileSync, spawn, type ChildProcess } from 'node:child_process';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { CATEGORIES } from './page-files.ts';

const PROGRAM = path.join(import.meta.dirname, '../dist/dvload.cjs');

/** Gives `use` the sidecar's link. The sandbox is its profile "Bench", and holds the categories. */
export async function withServers(
  home: string,
  use: (link: string) => Promise<void>,
): Promise<void> {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(DVLOAD_|DATAVERSE_LOAD_)/.test(name),
  );
  const env: NodeJS.ProcessEnv = { ...Object.fromEntries(inherited), DVLOAD_HOME: home };
  const started: ChildProcess[] = [];

  async function start(args: readonly string[], ready: RegExp): Promise<string> {
    const child = spawn(process.execPath, [PROGRAM, ...args], {
      env,
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    started.push(child);
    let printed = '';
    for await (const line of createInterface(child.stdout)) {
      const [match] = ready.exec((printed += `${line}\n`)) ?? [];
      if (match) return match;
    }
    throw new Error(`"dvload ${args.join(' ')}" ended before it was ready.`);
  }

  try {
    const sandbox = await start(['sandbox', '--port', '0', '--json'], /\{.*\}/s);
    const { url, token } = JSON.parse(sandbox) as { url: string; token: string };
    await addCategories(url, token);
    env.DVLOAD_ACCESS_TOKEN = token;
    execFileSync(process.execPath, [PROGRAM, 'profile', 'add', 'Bench', url], { env });
    await use(await start(['serve', '--http', '--port', '0'], /http:\S+/));
  } finally {
    for (const child of started) child.kill();
  }
}

async function addCategories(url: string, token: string): Promise<void> {
  for (const name of CATEGORIES) {
    const reply = await fetch(`${url}/api/data/v9.2/dv_categories`, {
      method: 'POST',
      headers: { Authorization: `Bearer ${token}`, 'Content-Type': 'application/json' },
      body: JSON.stringify({ dv_name: name }),
    });
    if (!reply.ok) throw new Error(await reply.text());
  }
}
