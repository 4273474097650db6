// Makes dist/executable/dvload for this system: a copy of the running Node with the program and the
// built UI inside (a single executable application).
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { inject } from 'postject';
import webpack from 'webpack';
import { program } from '../../webpack.config.mjs';
import { NOTICES } from './notices.mjs';

const FOLDER = path.resolve('dist/executable');
const WEB_ROOT = path.resolve('dist/web');
const executable = path.join(FOLDER, process.platform === 'win32' ? 'dvload.exe' : 'dvload');
const run = (command, ...args) => execFileSync(command, args, { stdio: 'inherit' });

/** The script of an executable can require nothing but Node's own modules, so it has no chunks. */
async function bundleInto(folder) {
  const stats = await promisify(webpack)({
    ...program,
    output: { path: folder, filename: 'dvload.cjs', asyncChunks: false },
  });
  if (stats.hasErrors()) throw new Error(stats.toString('errors-only'));
}

function blobIn(folder) {
  const assets = fs
    .readdirSync(WEB_ROOT, { recursive: true })
    .map((file) => [`/${file.replaceAll(path.sep, '/')}`, path.join(WEB_ROOT, file)])
    .filter(([, file]) => fs.statSync(file).isFile());
  const [main, output, config] = ['dvload.cjs', 'blob', 'sea.json'].map((name) =>
    path.join(folder, name),
  );
  const settings = { assets: Object.fromEntries(assets), disableExperimentalSEAWarning: true };
  fs.writeFileSync(config, JSON.stringify({ main, output, ...settings }));
  run(process.execPath, '--experimental-sea-config', config);
  return fs.readFileSync(output);
}

/** Node keeps its licence beside itself on Windows, and one folder up elsewhere. */
function writeNotices(bundleFolder) {
  const nodeFolder = path.resolve(process.execPath, process.platform === 'win32' ? '..' : '../..');
  const ofNode = path.join(nodeFolder, 'LICENSE');
  const files = [path.join(bundleFolder, NOTICES), path.join(WEB_ROOT, NOTICES)];
  if (fs.existsSync(ofNode)) files.push(ofNode);
  else console.warn(`${ofNode} is missing. Add Node's licence before you pass the executable on.`);
  const texts = files.map((file) => fs.readFileSync(file, 'utf8'));
  fs.writeFileSync(path.join(FOLDER, NOTICES), texts.join('\n'));
  fs.copyFileSync('LICENSE', path.join(FOLDER, 'LICENSE'));
}

const scratch = fs.mkdtempSync(path.join(tmpdir(), 'dvload-executable-'));
try {
  await bundleInto(scratch);
  fs.rmSync(FOLDER, { recursive: true, force: true });
  fs.mkdirSync(FOLDER);
  fs.copyFileSync(process.execPath, executable);
  fs.chmodSync(executable, 0o755);
  // macOS ends a program whose signature no longer fits it.
  if (process.platform === 'darwin') run('codesign', '--remove-signature', executable);
  await inject(executable, 'NODE_SEA_BLOB', blobIn(scratch), {
    sentinelFuse: 'NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2',
    machoSegmentName: 'NODE_SEA',
  });
  if (process.platform === 'darwin') run('codesign', '--sign', '-', executable);
  writeNotices(scratch);
  console.log(`Built ${executable}`);
} finally {
  fs.rmSync(scratch, { recursive: true });
}
