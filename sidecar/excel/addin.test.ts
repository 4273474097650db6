import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { mkdtemp, readFile, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { test } from 'node:test';
import { SaxesParser } from 'saxes';
import { DEFAULT_PORT } from '../../engine/sidecar-api.ts';
import { sidecarSecret } from '../server/secret.ts';
import { registerAddin, removeAddin } from './addin.ts';

const manifest = await readFile(new URL('../../manifest.xml', import.meta.url), 'utf8');
const elements = [];
const parser = new SaxesParser();
parser.on('opentag', ({ name, attributes }) => elements.push({ name, ...attributes }));
parser.write(manifest).close();

async function systemOf(t, platform) {
  const home = await mkdtemp(path.join(tmpdir(), 'dvload-test-'));
  process.env.DVLOAD_HOME = path.join(home, '.dvload');
  t.after(() => rm(home, { recursive: true }));
  const commands = [];
  return { platform, home, commands, run: async (_, args) => commands.push(args) };
}

/** Both of the pane's addresses have the secret, nothing else differs, and only the user reads it. */
async function assertOwnManifest(file) {
  const parts = (await readFile(file, 'utf8')).split(`excel.html?secret=${await sidecarSecret()}"`);
  assert.deepEqual([parts.length, parts.join('excel.html"')], [3, manifest]);
  if (process.platform !== 'win32') assert.equal((await stat(file)).mode & 0o077, 0);
}

test("each of the manifest's resource ids is defined once, used, and short enough", () => {
  const defined = elements
    .filter(({ name, id }) => name.startsWith('bt:') && id)
    .map(({ id }) => id);
  const used = new Set(elements.flatMap(({ resid }) => resid ?? []));
  assert.deepEqual(defined.toSorted(), [...used].sort());
  assert.deepEqual(
    defined.filter(({ length }) => length > 32),
    [],
  );
});

test("its addresses are the sidecar's own files over HTTPS, and its icons have their sizes", async () => {
  const addressed = elements.filter(({ DefaultValue = '' }) => DefaultValue.includes('://'));
  const sizes = [];
  for (const { name, id, DefaultValue } of addressed) {
    const { origin, pathname } = new URL(DefaultValue);
    assert.equal(origin, `https://localhost:${DEFAULT_PORT}`);
    const file = await readFile(
      new URL(`../../dist/web${pathname.replace(/\/$/, '/index.html')}`, import.meta.url),
    );
    if (!pathname.endsWith('.png')) continue;
    const size = Number(
      elements.find(({ resid }) => id && resid === id)?.size ?? (name === 'IconUrl' ? 32 : 64),
    );
    assert.deepEqual(
      [file.toString('latin1', 1, 4), file.readUInt32BE(16), file.readUInt32BE(20)],
      ['PNG', size, size],
    );
    sizes.push(size);
  }
  assert.deepEqual(sizes, [32, 64, 16, 32, 80]);
});

test("on Windows it is registered under the user's developer key, by its id", async (t) => {
  const system = await systemOf(t, 'win32');
  const { file } = await registerAddin(manifest, system);
  await assertOwnManifest(file);
  await removeAddin(manifest, system);

  const value = [
    'HKCU\\SOFTWARE\\Microsoft\\Office\\16.0\\Wef\\Developer',
    '/v',
    /<Id>(.{36})</.exec(manifest)[1],
  ];
  assert.deepEqual(system.commands, [
    ['add', ...value, '/t', 'REG_SZ', '/d', file, '/f'],
    ['query', ...value],
    ['delete', ...value, '/f'],
  ]);
  assert.equal(existsSync(file), false);
});

test("on macOS it is copied into Excel's folder, and elsewhere nothing is registered", async (t) => {
  const system = await systemOf(t, 'darwin');
  const copy = path.join(
    system.home,
    'Library/Containers/com.microsoft.Excel/Data/Documents/wef/dvload.xml',
  );
  await registerAddin(manifest, system);
  await assertOwnManifest(copy);
  await removeAddin(manifest, system);
  assert.equal(existsSync(copy), false);
  assert.equal((await registerAddin(manifest, { ...system, platform: 'linux' })).registered, false);
});
