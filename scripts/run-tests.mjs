// Runs every test. Node gives each test file a process, which spends a second on loading and then
// runs cold code, so the files are joined into a few groups first.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';

const FOLDERS = ['bench', 'e2e', 'engine', 'hosts/pptb', 'sidecar', 'simulation'];
/** One more than the cores, since a test that drives a browser or the program mostly waits. */
const GROUPS = availableParallelism() + 1;

const files = FOLDERS.flatMap((folder) =>
  readdirSync(folder, { recursive: true })
    .filter((file) => file.endsWith('.test.ts'))
    .map((file) => path.resolve(folder, file))
    .sort(),
);
/** The simulation replaces timers and randomness for its whole process. */
const needsOwnProcess = (file) =>
  path.basename(path.dirname(file)) === 'simulation' ||
  /process\.env\b/.test(readFileSync(file, 'utf8'));
const joinable = files.filter((file) => !needsOwnProcess(file));

// e2e/code-cache.cjs fills this anew for each build.
rmSync('node_modules/.cache/dvload', { recursive: true, force: true });

const scratch = mkdtempSync(path.join(tmpdir(), 'dvload-groups-'));
const groups = Array.from({ length: GROUPS }, (_, group) => {
  const entry = path.join(scratch, `group-${group}.mjs`);
  const members = joinable.filter((_, at) => at % GROUPS === group);
  const imports = members.map((file) => `import ${JSON.stringify(pathToFileURL(file))};`);
  writeFileSync(entry, imports.join('\n'));
  return entry;
});

// Tests reach only this machine, and reading extra certificates slows each start of Node.
delete process.env.NODE_EXTRA_CA_CERTS;
const passes = (...args) => spawnSync(process.execPath, args, { stdio: 'inherit' }).status === 0;
const options = ['--import=tsx', '--test', '--test-reporter=spec', `--test-concurrency=${GROUPS}`];
const inNode = passes(...options, ...groups, ...files.filter(needsOwnProcess));
rmSync(scratch, { recursive: true });
// After the others, not beside them: every core is taken until then.
const inBrowser = passes('node_modules/@web/test-runner/dist/bin.js');
process.exitCode = inNode && inBrowser ? 0 : 1;
