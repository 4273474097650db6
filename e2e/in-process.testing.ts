import { webApiEnvironment } from '../engine/dataverse/web-api/web-api-gateway.ts';
import { describeFailure } from '../sidecar/failure.ts';
import { readMappingFile } from '../sidecar/files/input-files.ts';
import { executeRun, exitCodeOf } from '../sidecar/jobs/execute-run.ts';
import { MAPPING, workspace } from './workspace.testing.ts';

/**
 * A workspace for tests of what a load does, as opposed to what the program prints. A plain run or
 * dry run does the command's work in this process, over the same HTTP and files, which is several
 * times quicker than starting the program. Any other flag starts it.
 */
export async function loadWorkspace(t, sandboxOptions = {}) {
  const w = await workspace(t, sandboxOptions);
  const inProgram = w.run;
  w.run = async (file, ...flags) => {
    if (flags.some((flag) => flag !== '--dry-run')) return inProgram(file, ...flags);
    try {
      const { result } = await executeRun({
        mappingFile: w.path(MAPPING),
        mapping: await readMappingFile(w.path(MAPPING)),
        workbook: w.path(file),
        environment: webApiEnvironment(w.url, async () => w.env.DVLOAD_ACCESS_TOKEN),
        dryRun: flags.length > 0,
      });
      return { code: exitCodeOf(result), json: JSON.parse(JSON.stringify(result)) };
    } catch (thrown) {
      const { exitCode, ...error } = describeFailure(thrown);
      return { code: exitCode, json: { error } };
    }
  };
  return w;
}
