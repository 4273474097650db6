// What `import 'dvload'` gives. Programs are written against it, so nothing here may change or go.
export { DataverseError } from './dataverse/dataverse-error.ts';
export type { AccessToken } from './dataverse/web-api/renewing-token.ts';
export type { Progress } from './jobs/job.ts';
export type { JournalFile, JournalStore } from './journal/store.ts';
export type { LoadResult, RowError } from './report/result.ts';
export type { UndoResult } from './jobs/undo.ts';
export { Loader, type LoadOptions, type UndoOptions } from './loader.ts';
export type { Mapping } from './mapping/mapping.ts';
export { parseMapping } from './mapping/parse-mapping.ts';
export { Refusal, type RefusalCode } from './refusal.ts';
