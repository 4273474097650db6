import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { Refusal } from '../../engine/refusal.ts';
import { notKept } from '../files/nameless-file.ts';
import { createPrivateFile, makePrivateFolder } from '../files/private-files.ts';
import { copyOf } from '../files/source-copy.ts';
import { refreshWorkbook, requireRefreshable } from './refresh.ts';

/**
 * The workbook as a refresh would leave it. The file itself stays as it is. The copy that Excel
 * opens is not put beside it, where a query that reads that folder would find it.
 */
export async function refreshedCopy(file: string, cancel?: AbortSignal): Promise<File> {
  await requireRefreshable(file);
  const original = await copyOf(file);
  const folder = path.join(tmpdir(), `dvload-${crypto.randomUUID()}`);
  const copy = path.join(folder, original.name);
  try {
    await makePrivateFolder(folder)
      .then(() => createPrivateFile(copy, original.stream()))
      .catch((cause: Error) => {
        throw new Refusal('REFRESH', notKept(`A copy of ${file}`, cause), { cause });
      });
    await refreshWorkbook(copy, cancel, `The dry run's copy of ${file}`);
    return await copyOf(copy);
  } finally {
    // An Excel that hangs still holds it, and that is what the user must hear of.
    await rm(folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => undefined);
  }
}
