// Builds everything into dist/. `--no-types` leaves out the library's declarations, which are slow.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { buildDeclarations, buildLibrary } from './packaging/library.mjs';
import './packaging/manifest-version.mjs';

/** webpack keeps to one core, so each configuration gets a process. */
async function webpack(name) {
  const program = fileURLToPath(import.meta.resolve('webpack/bin/webpack.js'));
  // `npm pack` runs this, and scripts read the tarball's name from its stdout.
  const stdio = ['ignore', process.stderr, 'inherit', 'ipc'];
  const [status] = await once(fork(program, ['--config-name', name], { stdio }), 'exit');
  if (status !== 0) process.exitCode = 1;
}

await Promise.all([
  webpack('program'),
  webpack('pages'),
  buildLibrary().then(() => process.argv.includes('--no-types') || buildDeclarations()),
]);
