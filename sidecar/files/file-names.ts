import path from 'node:path';
import { stemOf as stemOfName } from '../../engine/report/file-names.ts';

export function stemOf(file: string): string {
  return stemOfName(path.basename(file));
}

/** A plan that was written on Windows runs elsewhere too. */
export function pathInPlan(planFile: string, given: string): string {
  return path.resolve(path.dirname(planFile), given.replaceAll('\\', '/'));
}

/** Where an exported table's mapping is saved. */
export function mappingBeside(exported: string): string {
  return `${exported.slice(0, exported.length - path.extname(exported).length)}.dvmap.json`;
}
