import { codes, Refusal } from '../refusal.ts';
import type { Table } from '../schema/table.ts';
import type { Database } from './database.ts';

export interface PluginEvent {
  readonly message: 'Create' | 'Update' | 'Delete';
  /** The logical name. */
  readonly table: string;
  readonly id: string;
  /** The columns being written, in the form that `Sandbox.records` gives. Empty for a delete. */
  readonly values: Record<string, unknown>;
}

/** Returns a message to refuse the write. */
export type Plugin = (event: PluginEvent) => string | undefined;

/** Who is working on the database, and under which rules. */
export interface Session {
  readonly database: Database;
  readonly now: number;
  /** The impersonated user, else the signed-in one. */
  readonly userId: string;
  /** In lower case. */
  readonly deniedPrivileges: ReadonlySet<string>;
  /** Absent when none is registered or the request bypasses it. */
  readonly plugin?: Plugin;
  /** Lets a create set the state, which the Web API does not. */
  readonly seeding?: boolean;
}

export function requirePrivilege(
  session: Session,
  privilege: string,
  code: string = codes.privilegeMissing,
): void {
  if (session.deniedPrivileges.has(privilege.toLowerCase())) {
    throw new Refusal(
      403,
      code,
      `Principal user (Id=${session.userId}) is missing ${privilege} privilege.`,
    );
  }
}

export function requireAccess(
  session: Session,
  access: 'Read' | 'Create' | 'Write' | 'Delete' | 'Append',
  table: Table,
): void {
  requirePrivilege(session, `prv${access}${table.definition.schemaName}`);
}
