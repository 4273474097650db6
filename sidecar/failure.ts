import { CommanderError } from 'commander';
import { DataverseError } from '../engine/dataverse/dataverse-error.ts';
import { explainFault } from '../engine/dataverse/explain-fault.ts';
import { Refusal } from '../engine/refusal.ts';

/** An error that ended a command, as people and scripts are told of it. */
export interface Failure {
  readonly code: string;
  readonly message: string;
  readonly exitCode: number;
}

export function describeFailure(error: unknown): Failure {
  if (error instanceof Refusal) return { code: error.code, message: error.message, exitCode: 2 };
  if (error instanceof CommanderError) {
    return { code: 'USAGE', message: error.message.replace(/^error: /, ''), exitCode: 2 };
  }
  let code = 'ERROR';
  if (error instanceof DataverseError)
    code = error.kind === 'unauthorized' ? 'SIGN_IN' : 'DATAVERSE';
  return { code, message: explainFault(error), exitCode: 1 };
}
