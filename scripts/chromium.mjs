// Finds the Chrome, Edge or Chromium that the tests drive. Run as a script, it installs one if it can.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import path from 'node:path';

const WINDOWS_FOLDERS = ['PROGRAMFILES', 'PROGRAMFILES(X86)', 'LOCALAPPDATA'];
const PLACES = [
  process.env.CHROME_PATH,
  // The shell has no windows to draw, which saves a third of a browser test's work.
  '/usr/bin/chromium-headless-shell',
  ...['chromium', 'google-chrome', 'microsoft-edge', 'chromium-browser'].map(
    (name) => `/usr/bin/${name}`,
  ),
  ...['Google Chrome', 'Microsoft Edge', 'Chromium'].map(
    (name) => `/Applications/${name}.app/Contents/MacOS/${name}`,
  ),
  ...WINDOWS_FOLDERS.flatMap((variable) =>
    ['Google/Chrome/Application/chrome.exe', 'Microsoft/Edge/Application/msedge.exe'].map(
      (program) => process.env[variable] && path.join(process.env[variable], program),
    ),
  ),
];
const isRoot = process.getuid?.() === 0;

export const findChromium = () => PLACES.find((place) => place && existsSync(place));

/** A test's page closes before optimised code has paid for itself. */
export const SHORT_LIVED_PAGES = '--js-flags=--no-opt,--no-maglev,--single-threaded';

export const launchOptions = (...flags) => ({
  executablePath: findChromium(),
  args: [
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-gpu',
    '--disable-software-rasterizer',
    // Whatever a page or the browser tries, nothing leaves this machine.
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1',
    ...(isRoot ? ['--no-sandbox'] : []),
    ...flags,
  ],
});

if (process.argv[1] === import.meta.filename && !findChromium()) {
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  const apt = (...args) => spawnSync('apt-get', args, { stdio: 'inherit', env }).status === 0;
  if (isRoot && apt('update', '-qq'))
    apt(
      'install',
      '-y',
      '-qq',
      '--no-install-recommends',
      'chromium-headless-shell',
      'fonts-liberation',
    );
  if (!findChromium()) {
    console.error(
      'The tests need Chrome, Edge or Chromium. Install one, or name it in CHROME_PATH.',
    );
    process.exitCode = 1;
  }
}
