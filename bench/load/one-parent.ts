// Files in which very many rows point at one name, where work for each pair of rows would show.
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { UndoResult } from '../../engine/report/undo-report.ts';
import { runProgram, withSandbox, type RealRun } from './real.ts';

const MAPPING = 'contacts.dvmap.json';
const LOAD = ['run', MAPPING, '-w', 'contacts.csv'];

async function writeContacts(
  folder: string,
  environmentUrl: string,
  total: number,
  lookup: object,
): Promise<void> {
  const columns = [
    { source: 'name', target: 'lastname', kind: 'string' },
    { source: 'parent', kind: 'lookup', lookupResolution: 'text', ...lookup },
  ];
  const mapping = { name: 'Contacts', environmentUrl, targetEntitySet: 'contacts', columns };
  await writeFile(path.join(folder, MAPPING), JSON.stringify({ schemaVersion: 1, ...mapping }));
  await writeFile(path.join(folder, 'contacts.csv'), `name,parent\n${'Same,Same\n'.repeat(total)}`);
}

/** A dry run of contacts that all have one name, and look their parent up by it. */
export function sharedName(total: number): Promise<RealRun> {
  return withSandbox(async (folder, { url, token }) => {
    await writeContacts(folder, url, total, {
      target: 'parentcustomerid_contact',
      bindEntitySet: 'contacts',
      keyAttribute: 'lastname',
      duplicateBehavior: 'first',
    });
    return runProgram(folder, token, [...LOAD, '--dry-run']);
  });
}

/** Undoes a load of contacts under one account, which `createIfMissing` made. */
export function undoUnderOneParent(total: number): Promise<RealRun & { deleted: number }> {
  return withSandbox(async (folder, { url, token }) => {
    await writeContacts(folder, url, total, {
      target: 'parentcustomerid_account',
      bindEntitySet: 'accounts',
      keyAttribute: 'name',
      createIfMissing: true,
    });
    await runProgram(folder, token, LOAD);
    const undo = ['undo', MAPPING, '--yes'];
    const { result, ...usage } = await runProgram<UndoResult>(folder, token, undo);
    return { ...usage, deleted: result.deleted };
  });
}
