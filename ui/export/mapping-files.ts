// The files that a mapping or a plan would load.
import { blobOf } from '../../engine/blobs.ts';
import { openMappingExport } from '../../engine/jobs/export-mapping.ts';
import { count } from '../../engine/wording.ts';
import type { NamedBlob } from '../host.ts';
import { fileName } from '../run-plan/plan-files.ts';
import type { ExportWork } from './file-maker.ts';
import type { MappedFile } from './mapping-choice.ts';

export function mappingFiles(given: readonly MappedFile[]): ExportWork['make'] {
  const isPlan = given[0]?.id !== undefined;
  const paths = [...new Set(given.map(({ file }) => file))];
  // A page chooses no folder, so the folder goes into a name that two files would share.
  const nameOf = (path: string): string =>
    paths.filter((other) => fileName(other) === fileName(path)).length > 1
      ? path.replace(/^[./]+/, '').replaceAll('/', '_')
      : fileName(path);
  return async ({ environment, ...job }) => {
    const steps = given.map((step) => ({ ...step, environment }));
    const opened = await openMappingExport({ ...job, steps });
    const files: NamedBlob[] = [];
    try {
      for (const { path, content } of opened.files) {
        files.push({ name: nameOf(path), blob: await blobOf(content, 'application/octet-stream') });
        job.signal?.throwIfAborted();
      }
    } finally {
      await opened.close();
    }
    const next = isPlan
      ? [
          'Save the files. Keep them with the plan, where its steps look for them.',
          'To copy the records to another environment, choose that environment, and drop the files on Run plan.',
        ]
      : [
          'To copy the records to another environment, choose that environment.',
          'Drop the file on Import together with its mapping. Review shows what will change.',
        ];
    const summary = `${count(opened.total, 'record')} in ${count(files.length, 'file')}.`;
    return { files, summary, next };
  };
}
