import {
  CREATED_ON_OVERRIDE,
  findColumn,
  isWritable,
  type Column,
  type Table,
} from '../dataverse/metadata/table.ts';
import { quote } from '../wording.ts';

/** What people write for the standard columns, whose display names they rarely use. */
const EVERYDAY_NAMES: Readonly<Record<string, readonly string[]>> = {
  accountnumber: ['accountno', 'customernumber', 'customerno'],
  emailaddress1: ['email', 'emailaddress', 'mail'],
  telephone1: ['phone', 'telephone', 'phonenumber'],
  mobilephone: ['mobile', 'cell'],
  firstname: ['givenname', 'forename'],
  lastname: ['surname', 'familyname'],
  birthdate: ['dateofbirth', 'dob'],
  websiteurl: ['website', 'web'],
  numberofemployees: ['employees'],
  address1_city: ['city', 'town'],
  address1_country: ['country'],
  address1_stateorprovince: ['state', 'province'],
  address1_line1: ['street', 'address'],
  address1_postalcode: ['zip', 'zipcode', 'postcode'],
  parentcustomerid: ['company', 'account', 'accountname'],
};

/** Only for accounts, since many tables have a column of this logical name. */
const ACCOUNT_NAMES = ['company', 'companyname', 'organization', 'organisation'];

function plain(name: string): string {
  return name
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '');
}

/** The names that a column goes by, the surest first. */
function namesOf({ name, displayName }: Column, table: Table): (readonly string[])[] {
  const isAccountName = table.logicalName === 'account' && name === table.primaryName;
  const unprefixed = name.replace(/^[a-z\d]+_/, '');
  return [
    [plain(displayName)],
    [plain(name)],
    isAccountName ? ACCOUNT_NAMES : (EVERYDAY_NAMES[name] ?? []),
    [unprefixed, unprefixed.replace(/(id|code)$/, '')].map(plain),
  ];
}

/** For a header that names a column which cannot be written: why, and any other way to load it. */
export function whyUnwritable(header: string, table: Table): string | undefined {
  const named = table.columns.find(
    (column) =>
      !isWritable(column) && [column.displayName, column.name].map(plain).includes(plain(header)),
  );
  if (!named) return undefined;
  const override = named.name === 'createdon' && findColumn(table, CREATED_ON_OVERRIDE);
  const way = override ? ` Use ${quote(override.displayName)} (${override.name}).` : '';
  return `A load cannot write ${named.name}.${way}`;
}

/** Whether some distinct cells could hardly be meant for any other column. */
function givesItselfAway(column: Column, samples: readonly string[]): boolean {
  if (samples.length < 2) return false;
  if (column.name === 'emailaddress1') return samples.every((text) => /^\S+@\S+\.\S+$/.test(text));
  if (column.type !== 'choice' && column.type !== 'boolean') return false;
  const labels = column.options.flatMap((option) => option.labels.map(plain));
  const telling = (text: string): boolean => labels.includes(text) && !/^(yes|no|\d*)$/.test(text);
  // A few cells may be the very mistakes that a load is going to report.
  return samples.map(plain).filter(telling).length >= Math.max(2, samples.length * 0.75);
}

/**
 * The writable column that each header names or, failing that, that its `samples` point to, if
 * there is exactly one. Names that are merely alike are not matched: a wrong suggestion that is
 * accepted costs more than a missing one.
 */
export function matchHeaders(
  headers: readonly string[],
  samples: readonly (readonly string[])[],
  table: Table,
): (Column | undefined)[] {
  const free = new Map(
    table.columns.filter(isWritable).map((column) => [column, namesOf(column, table)]),
  );
  const wanted = headers.map(plain);
  const matched: (Column | undefined)[] = headers.map(() => undefined);
  for (const sureness of [0, 1, 2, 3]) {
    wanted.forEach((header, position) => {
      const isUnique = wanted.indexOf(header) === wanted.lastIndexOf(header);
      if (matched[position] || header === '' || !isUnique) return;
      const named = [...free].filter(([, names]) => names[sureness]?.includes(header));
      const column = named.length === 1 ? named[0]?.[0] : undefined;
      if (!column) return;
      matched[position] = column;
      free.delete(column);
    });
  }
  const candidates = samples.map((cells, position) =>
    matched[position] ? [] : [...free.keys()].filter((column) => givesItselfAway(column, cells)),
  );
  return matched.map((column, position) => {
    const [only, ...others] = candidates[position] ?? [];
    const rivals = candidates.filter((columns) => only && columns.includes(only));
    return column ?? (others.length === 0 && rivals.length === 1 ? only : undefined);
  });
}
