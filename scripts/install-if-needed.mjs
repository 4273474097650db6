// Lets `npm start`, `npm test` and `npm pack` work alone on a fresh clone, and after a pull.
import { execSync } from 'node:child_process';
import { statSync } from 'node:fs';

const modified = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** Flags of the npm command that runs this script, which would otherwise be inherited. */
const UNDONE = '--global=false --dry-run=false --json=false';
/** With scripts, `prepare` would build a second time. */
const FLAGS = `${UNDONE} --ignore-scripts --include=dev --no-audit --no-fund`;

if (modified('node_modules/.package-lock.json') < modified('package-lock.json')) {
  // npm's own words go to stderr, which leaves stdout to `npm pack --json`.
  execSync(`npm ci ${FLAGS}`, { stdio: ['inherit', process.stderr, 'inherit'] });
}
