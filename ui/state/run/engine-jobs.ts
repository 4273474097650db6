// Planning and writing are not needed before Review, so a page fetches them through this, on demand.
export { applyLoad, mappingOf, previewApply } from '../../../engine/jobs/apply.ts';
export { previewLoad } from '../../../engine/jobs/load.ts';
export { resumeRun } from '../../../engine/jobs/resume.ts';
