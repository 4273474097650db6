// Uses dvload as a library: previews the example's accounts, loads them, and takes that back.
// Run it in a copy of this folder, where it keeps its journal: node load-and-undo.mjs
import { Loader, Refusal } from 'dvload';
import { openFile, openMapping, startSandbox } from 'dvload/node';

// For a real environment, give its address and a function that gets its tokens.
const sandbox = await startSandbox();
const loader = new Loader(sandbox.url, async () => ({ accessToken: sandbox.token }));

try {
  const { mapping, journals } = await openMapping('accounts.dvmap.json');
  const job = { mapping, journals, file: await openFile('customers.xlsx') };

  const { result: preview, changes } = await loader.preview(job);
  console.log(`Preview: ${preview.created} to create, ${preview.failed} would fail.`);
  for (const { rowNumber, message } of preview.errors) console.log(`Row ${rowNumber}: ${message}`);

  // This writes the previewed changes, and nothing else.
  const result = await loader.apply({ changes, journals });
  console.log(`Load: ${result.created} created.`);

  const undone = await loader.undo({ journals, runId: result.runId });
  console.log(`Undo: ${undone.deleted} deleted.`);
} catch (error) {
  if (!(error instanceof Refusal)) throw error;
  console.error(`Refused (${error.code}): ${error.message}`);
  process.exitCode = 2;
} finally {
  await sandbox.close();
}
