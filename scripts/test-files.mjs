// Finds the tests, and joins several into one module.
import { readdirSync } from 'node:fs';
import path from 'node:path';

/** The test files under some folders, as paths from the project's root. */
export const testsIn = (...folders) =>
  folders.flatMap((folder) =>
    readdirSync(folder, { recursive: true })
      .filter((file) => file.endsWith('.test.ts'))
      .map((file) => path.posix.join(folder, ...file.split(path.sep)))
      .sort(),
  );

export const importsOf = (specifiers) =>
  specifiers.map((specifier) => `import ${JSON.stringify(specifier)};\n`).join('');
