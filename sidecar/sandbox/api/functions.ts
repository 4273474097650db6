import { readStringList } from '../odata/literal.ts';
import { badRequest, codes, Refusal } from '../refusal.ts';
import { environment } from '../store/environment.ts';
import type { Operation, Reply } from './operation.ts';
import { jsonReply } from './operation.ts';

export function whoAmI({ root, options, session: { database } }: Operation): Reply {
  options.allow();
  return jsonReply({
    '@odata.context': `${root}$metadata#Microsoft.Dynamics.CRM.WhoAmIResponse`,
    BusinessUnitId: environment.businessUnitId,
    UserId: environment.userId,
    OrganizationId: database.organizationId,
  });
}

export function retrieveTotalRecordCount(
  { root, options, session }: Operation,
  argument = '',
): Reply {
  options.allow();
  const list = /^EntityNames=(.+)$/s.exec(argument)?.[1];
  if (list === undefined) throw badRequest('RetrieveTotalRecordCount takes EntityNames.');
  const names = readStringList(options.resolve(list));
  const counts = names.map((name) => {
    const table = session.database.tables.named(name);
    if (!table) throw new Refusal(400, codes.invalidArgument, `Entity '${name}' was not found.`);
    return session.database.rows(table).size;
  });
  return jsonReply({
    '@odata.context': `${root}$metadata#Microsoft.Dynamics.CRM.RetrieveTotalRecordCountResponse`,
    EntityRecordCountCollection: {
      Count: names.length,
      IsReadOnly: false,
      Keys: names,
      Values: counts,
    },
  });
}
