import path from 'node:path';
import type { RunIndex } from '../../engine/journal/store.ts';
import { Refusal } from '../../engine/refusal.ts';
import { homePath } from './home.ts';
import { LineFolder } from './line-folder.ts';
import { makePrivateFolder } from './private-files.ts';
import { lockFolder } from './process-lock.ts';

const LOCK_TRIES = 4;

/** The index of runs in the home folder, with a folder for each table. */
export function homeIndex(): Pick<RunIndex, 'section' | 'lock'> {
  const folder = homePath('runs');
  return {
    section: (table) => new LineFolder(path.join(folder, table)),

    async lock(subject) {
      await makePrivateFolder(folder);
      const attempt = await lockFolder(folder, LOCK_TRIES, { subject });
      if (attempt.kind === 'held') return attempt.release;
      throw new Refusal(
        'LOCKED',
        `It is process ${attempt.pid} on ${attempt.host}. If there is none, delete ${attempt.file}.`,
      );
    },
  };
}
