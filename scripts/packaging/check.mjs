// Installs dvload as users do, into empty folders, and tries each copy. It takes what is committed,
// and needs git and the npm registry.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';

const isWindows = process.platform === 'win32';
const scratch = fs.realpathSync.native(fs.mkdtempSync(path.join(tmpdir(), 'dvload-packages-')));
const at = (...names) => path.join(scratch, ...names);
const megabytes = (file) => `${(fs.statSync(file).size / 1e6).toFixed(1)} MB`;

const outside = Object.entries(process.env).filter(([name]) => !/^(DVLOAD_|NODE_PATH)/.test(name));
const env = { ...Object.fromEntries(outside), DVLOAD_HOME: at('home') };
/** The demo leaves its files in the temporary folder. */
const programEnv = { ...env, TMPDIR: scratch, TEMP: scratch };

function run([program, ...args], options = {}) {
  return execFileSync(program, args, { cwd: scratch, env, encoding: 'utf8', ...options });
}
const npm = (cwd, ...args) =>
  run([process.execPath, process.env.npm_execpath, ...args, '--loglevel=error'], { cwd });

function installGlobally(prefix, ...what) {
  npm(scratch, 'install', '--global', '--prefix', at(prefix), ...what);
  // Windows starts npm's command only through a shell, so the program behind it is started.
  return isWindows
    ? [process.execPath, at(prefix, 'node_modules/dvload/dist/dvload.cjs')]
    : [at(prefix, 'bin/dvload')];
}

async function checkUi([program, ...args], options) {
  const gui = spawn(program, [...args, 'gui', '--http', '--no-open', '--port', '0'], options);
  const closed = once(gui, 'close');
  try {
    let link;
    for await (const line of createInterface(gui.stdout)) {
      if ((link = /http:\S+/.exec(line)?.[0])) break;
    }
    const { origin, hash } = new URL(link);
    const get = async (file) => {
      const response = await fetch(new URL(file, origin));
      assert.equal(response.status, 200, file);
      return response.text();
    };
    const scripts = [...(await get('/')).matchAll(/src="(.*?)"/g)].map(([, script]) => script);
    assert.ok(scripts.length > 0);
    for (const file of [...scripts, 'excel.html', 'service-worker.js', 'examples/customers.xlsx']) {
      await get(file);
    }
    assert.equal((await fetch(`${origin}/none.js`)).status, 404);
    const headers = { Authorization: `Bearer ${hash.replace('#secret=', '')}` };
    assert.equal((await fetch(`${origin}/api/profiles`)).status, 403);
    assert.equal((await fetch(`${origin}/api/profiles`, { headers })).status, 200);
  } finally {
    gui.kill();
    await closed;
  }
}

/** `scheduled` is the file that a scheduled task has to start. */
async function checkProgram(name, dvload, scheduled, variables = {}) {
  const options = { cwd: scratch, env: { ...programEnv, ...variables } };
  assert.match(
    run([...dvload, 'demo', '--exit'], options),
    /holds 20 accounts.*holds 60 contacts/s,
  );
  await checkUi(dvload, options);
  const plan = at('clone/examples/customers.dvplan.json');
  const task = run([...dvload, 'schedule', plan, '--print', '--platform', 'macos'], {
    ...options,
    stdio: 'pipe',
  });
  const command = [...task.matchAll(/<string>(.*?)<\/string>/g)].map(([, word]) => word);
  assert.equal(command[command.indexOf('run-all') - 1], scheduled);
  console.log(`✓ ${name}: the demo loads, the UI is served, and a task points at the program`);
}

function checkLibrary(tarball) {
  const cwd = at('project');
  fs.mkdirSync(cwd);
  fs.writeFileSync(path.join(cwd, 'package.json'), '{}');
  npm(cwd, 'install', tarball);
  const installed = fs.readdirSync(path.join(cwd, 'node_modules'));
  assert.deepEqual(
    installed.filter((name) => !name.startsWith('.')),
    ['dvload'],
  );
  fs.cpSync(path.join(cwd, 'node_modules/dvload/examples'), cwd, { recursive: true });
  assert.match(run([process.execPath, 'load-and-undo.mjs'], { cwd }), /Undo: 20 deleted/);
  const tsc = at('clone/node_modules/typescript/bin/tsc');
  const strictly = ['--noEmit', '--strict', '--checkJs', '--module', 'nodenext'];
  const nodeTypes = ['--typeRoots', at('clone/node_modules/@types'), '--types', 'node'];
  run([process.execPath, tsc, ...strictly, ...nodeTypes, 'load-and-undo.mjs'], {
    cwd,
    stdio: 'inherit',
  });
  console.log('✓ Library: the example runs, and its types check');
}

const installedAt = (prefix) =>
  at(prefix, isWindows ? '' : 'lib', 'node_modules/dvload/dist/dvload.cjs');

try {
  run(['git', 'clone', '--quiet', process.cwd(), at('clone')]);
  const [{ filename }] = JSON.parse(npm(at('clone'), 'pack', '--json', '--pack-destination', '..'));
  const fromTarball = installGlobally('tarball', at(filename));
  await checkProgram(`Tarball (${megabytes(at(filename))})`, fromTarball, installedAt('tarball'));
  checkLibrary(at(filename));

  const fromGit = installGlobally('git', '--install-links', `git+${pathToFileURL(at('clone'))}`);
  await checkProgram('Git URL', fromGit, installedAt('git'));

  run([process.execPath, 'scripts/packaging/executable.mjs'], { cwd: at('clone') });
  const name = isWindows ? 'dvload.exe' : 'dvload';
  fs.mkdirSync(at('alone'));
  fs.renameSync(at('clone/dist/executable', name), at('alone', name));
  fs.rmSync(at('clone/dist'), { recursive: true });
  const executable = at('alone', name);
  await checkProgram(`Executable (${megabytes(executable)})`, [executable], executable, {
    PATH: '',
  });
} finally {
  fs.rmSync(scratch, { recursive: true, force: true });
}
