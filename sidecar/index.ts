// What `import 'dvload/node'` gives. Programs are written against it, so nothing here may change or go.
import path from 'node:path';
import type { JournalStore } from '../engine/journal/store.ts';
import type { Mapping } from '../engine/mapping/mapping.ts';
import { openBlobAt, readMappingFile } from './files/input-files.ts';
import { mappingJournals } from './files/journal-folder.ts';

/** A mapping file, with the journals that `dvload run`, `history` and `undo` use for it. */
export async function openMapping(
  file: string,
): Promise<{ mapping: Mapping; journals: JournalStore }> {
  const mapping = await readMappingFile(file);
  return { mapping, journals: mappingJournals(file, mapping) };
}

/** A workbook or a text file, which is read as it is needed and never held whole. */
export async function openFile(file: string): Promise<File> {
  return new File([await openBlobAt(file)], path.basename(file));
}

/** Starts an empty stand-in for Dataverse on a free port of this machine. */
export async function startSandbox(): Promise<{
  url: string;
  token: string;
  close(): Promise<void>;
}> {
  const server = await (await import('./sandbox/server.ts')).startSandbox();
  return { url: server.url, token: server.token, close: () => server.close() };
}
