// Bundles tests for Node. Through tsx, a process would spend seconds on loading its modules.
import { build } from 'esbuild';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { importsOf } from './test-files.mjs';

/** A bundle lies outside the project, and its code must still find packages and neighbours. */
const asInProject = {
  name: 'as-in-project',
  setup(bundler) {
    bundler.onResolve({ filter: /^[@\w][^:]*$/ }, ({ path: name }) => ({
      path: import.meta.resolve(name),
      external: true,
    }));
    bundler.onLoad({ filter: /\.ts$/ }, async ({ path: file }) => {
      const place = { url: pathToFileURL(file), dirname: path.dirname(file) };
      const contents = (await readFile(file, 'utf8')).replace(
        /import\.meta\.(url|dirname)/g,
        (_, name) => JSON.stringify(place[name]),
      );
      return { contents, loader: 'ts' };
    });
  },
};

/** Writes one module that runs the tests of all these files. */
export const bundleTests = (files, outfile) =>
  build({
    stdin: { contents: importsOf(files.map((file) => `./${file}`)), resolveDir: '.' },
    outfile,
    bundle: true,
    platform: 'node',
    format: 'esm',
    target: 'node20',
    sourcemap: true,
    sourcesContent: false,
    plugins: [asInProject],
  });
