// Uses dvload as a library: exports accounts, edits the file, and loads the edit back.
// Run it in a copy of this folder, where it keeps its files: node export-and-load-back.mjs
import { readFile, writeFile } from 'node:fs/promises';
import { Loader } from 'dvload';
import { openExport, openFile, openMapping, saveExport, startSandbox } from 'dvload/node';

// For a real environment, give its address and a function that gets its tokens.
const sandbox = await startSandbox();
const loader = new Loader(sandbox.url, async () => ({ accessToken: sandbox.token }));

try {
  // The sandbox starts with no accounts.
  const accounts = await openMapping('accounts.dvmap.json');
  await loader.load({ ...accounts, file: await openFile('customers.xlsx') });

  const columns = ['accountnumber', 'name', 'telephone1'];
  const exported = await loader.exportTable({ entitySet: 'accounts', columns, form: 'csv' });
  const { total, files } = await saveExport(exported, 'to-edit.csv', { force: true });
  console.log(`Export: ${total} records, in ${files.join(' and ')}.`);

  // A person would do this in Excel, and most likely in a workbook.
  const text = await readFile('to-edit.csv', 'utf8');
  await writeFile('to-edit.csv', text.replace('Upland Savings', 'Upland Bank'));

  const result = await loader.load(await openExport('to-edit.csv'));
  console.log(`Load back: ${result.updated} updated, ${result.unchanged} unchanged.`);
} finally {
  await sandbox.close();
}
