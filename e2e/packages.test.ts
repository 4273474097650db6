// What can be seen in the build. `npm run check:packages` installs the packages and runs them.
import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { test } from 'node:test';

const read = (file) => readFile(new URL(`../${file}`, import.meta.url), 'utf8');

test("the Office manifest and the ToolBox package have package.json's version", async () => {
  const { version } = JSON.parse(await read('package.json'));
  assert.equal(JSON.parse(await read('dist/pptb/package.json')).version, version);
  const [, ofManifest] = /<Version>([1-9]\d*\.\d+\.\d+)\.0</.exec(await read('manifest.xml'));
  assert.equal(ofManifest, version.split(/[-+]/)[0]);
});

test("each bundle carries its libraries' licences, and holds no code without one", async () => {
  const bundled = {
    dist: ['commander', '@azure/msal-node', 'exceljs'],
    'dist/library': ['zod', 'csv-parse'],
    'dist/web': ['lit-html', 'exceljs', 'workbox-window'],
    'dist/pptb/dist': ['lit-html', 'exceljs'],
  };
  for (const [folder, packages] of Object.entries(bundled)) {
    const notices = await read(`${folder}/THIRD-PARTY-NOTICES.txt`);
    for (const name of packages) {
      const licence = await read(`node_modules/${name}/LICENSE`);
      assert.ok(notices.includes(`\n${name} `) && notices.includes(licence.trim()), name);
    }
    assert.doesNotMatch(notices, /no licence named|^\S+ [\d.]+ \([AL]?GPL/m, folder);
  }
});
