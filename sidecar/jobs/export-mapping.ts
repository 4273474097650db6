// Writes the files that a mapping or a plan would load.
import { realpath } from 'node:fs/promises';
import path from 'node:path';
import type { Spool } from '../../engine/changes/spool.ts';
import { checkExportStep, ofStep, openMappingExport } from '../../engine/jobs/export-mapping.ts';
import type { ExportStep } from '../../engine/jobs/export-mapping.ts';
import { Refusal } from '../../engine/refusal.ts';
import { openSteps } from '../../engine/run-plan/check-plan.ts';
import { planWarnings } from '../../engine/run-plan/plan-file.ts';
import { checkExportFiles, writeExportFiles } from '../files/export-files.ts';
import { pathInPlan, stemOf } from '../files/file-names.ts';
import { fileSpool } from '../files/file-spool.ts';
import { readMappingFile, readPlanFile } from '../files/input-files.ts';
import type { ExportResult, ExportSettings } from './export.ts';
import type { StepEnvironments } from './step-files.ts';

type Settings = ExportSettings & Pick<ExportStep, 'filter'>;
type FileStep = Omit<ExportStep, 'environment'> & { readonly asUser?: boolean };

/** Without `output`, the file has the mapping's name. */
export async function exportByMapping(
  mappingFile: string,
  settings: Settings,
  environmentOf: StepEnvironments,
): Promise<ExportResult> {
  const mapping = await readMappingFile(mappingFile);
  const isText = mapping.delimiter !== undefined || mapping.encoding !== undefined;
  const { output: file = `${stemOf(mappingFile)}.${isText ? 'csv' : 'xlsx'}`, filter } = settings;
  return exportSteps([{ mapping, file, filter }], settings, environmentOf);
}

/** Each step's file is its `workbook`. */
export async function exportByPlan(
  planFile: string,
  settings: Settings,
  environmentOf: StepEnvironments,
): Promise<ExportResult> {
  if (settings.filter !== undefined) {
    throw new Refusal(
      'USAGE',
      'A filter is for one table, and a plan has several. Export one mapping with it, or give a sync step a "syncFilter".',
    );
  }
  if (settings.output !== undefined) {
    throw new Refusal('USAGE', 'A plan writes the files that its steps name. Leave -o out.');
  }
  const plan = await readPlanFile(planFile);
  for (const warning of planWarnings(plan)) settings.onWarning?.(warning);
  const opened = await openSteps(plan, async (step) => ({
    mapping: await readMappingFile(pathInPlan(planFile, step.mapping)),
  }));
  /** The first name of each file, which steps may reach by several. */
  const names = new Map<string, string>();
  const steps: FileStep[] = [];
  for (const { step, inputs } of opened) {
    const named = pathInPlan(planFile, step.workbook);
    const real = await realpath(named).catch(() => named);
    const file = names.get(real) ?? path.relative('', named);
    names.set(real, file);
    steps.push({ ...inputs, id: step.id, file, asUser: step.overrides?.user });
  }
  return exportSteps(steps, settings, environmentOf, plan.severalEnvironments);
}

async function exportSteps(
  given: readonly FileStep[],
  settings: ExportSettings,
  environmentOf: StepEnvironments,
  severalEnvironments?: boolean,
): Promise<ExportResult> {
  for (const step of given) await ofStep(step, () => checkExportStep(step));
  const files = [...new Set(given.map(({ file }) => file))];
  await checkExportFiles(files, settings.force);

  const steps: ExportStep[] = [];
  for (const step of given) {
    steps.push({
      ...step,
      environment: await environmentOf(step.mapping.environmentUrl, step.asUser),
    });
  }
  const openSpool = (): Spool => fileSpool('The rows', 0);
  const opened = await openMappingExport({ ...settings, steps, severalEnvironments, openSpool });
  await writeExportFiles(opened.files, settings.force).finally(() => opened.close());
  return { total: opened.total, files };
}
