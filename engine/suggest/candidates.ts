import { addTo } from '../collections.ts';
import { isWritable, type Column, type Table } from '../dataverse/metadata/table.ts';
import { emailColumns, mayHoldEmails } from './email-columns.ts';
import { plain } from './header-names.ts';

/** What ties a header to a column, the surest first. */
export const CLUES = [
  'displayName',
  'logicalName',
  'everydayName',
  'shortName',
  /** A lookup, and what it is matched on: "Owner Email". */
  'lookupAndField',
  'labels',
  'emails',
] as const;

export type Clue = (typeof CLUES)[number];

/** A column that a header could go to, if its values fit. */
export interface Candidate {
  readonly position: number;
  readonly column: Column;
  readonly clue: Clue;
}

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
  parentaccountid: ['parent', 'parentcompany'],
  statecode: ['state'],
};

/** Only for accounts, since many tables have a column of this logical name. */
const ACCOUNT_NAMES = ['company', 'companyname', 'organization', 'organisation'];
const LOOKUP_FIELDS = ['name', 'number', 'no', 'nr', 'code', 'isocode', 'id'];
/** Only for users: "Company Email" is more often a person's own address at work. */
const USER_FIELDS = ['email', 'emailaddress'];

function namesOf(column: Column, table: Table): [Clue, readonly string[]][] {
  const { name, displayName, type } = column;
  const isAccountName = table.logicalName === 'account' && name === table.primaryName;
  const everyday = isAccountName ? ACCOUNT_NAMES : (EVERYDAY_NAMES[name] ?? []);
  const unprefixed = name.replace(/^[a-z\d]+_/, '');
  const lookups = type === 'lookup' ? [plain(displayName), ...everyday].filter(Boolean) : [];
  const isUser = type === 'lookup' && column.targets.some((to) => to.table === 'systemuser');
  const fields = isUser ? [...LOOKUP_FIELDS, ...USER_FIELDS] : LOOKUP_FIELDS;
  return [
    ['displayName', [plain(displayName)]],
    ['logicalName', [plain(name)]],
    ['everydayName', everyday],
    ['shortName', [unprefixed, unprefixed.replace(/(id|code)$/, '')].map(plain)],
    ['lookupAndField', lookups.flatMap((lookup) => fields.map((field) => lookup + field))],
  ];
}

/** Whether some distinct cells could hardly be meant for any other column. */
function areLabels(samples: readonly string[], labels: ReadonlySet<string>): boolean {
  const telling = (text: string): boolean => labels.has(text) && !/^(yes|no|\d*)$/.test(text);
  // A few cells may be the very mistakes that a load is going to report.
  return samples.filter(telling).length >= Math.max(2, samples.length * 0.75);
}

/**
 * The writable columns that each header names, or that its first values point to. Names that are
 * merely alike do not count: a wrong suggestion that is accepted costs more than a missing one.
 */
export function findCandidates(
  headers: readonly string[],
  samples: readonly (readonly string[])[],
  table: Table,
): Candidate[] {
  const byName = new Map<string, Omit<Candidate, 'position'>[]>();
  const choices: { column: Column; labels: Set<string> }[] = [];
  for (const column of table.columns.filter(isWritable)) {
    for (const [clue, names] of namesOf(column, table)) {
      for (const name of new Set(names)) if (name !== '') addTo(byName, name, { column, clue });
    }
    if (column.type !== 'choice' && column.type !== 'boolean') continue;
    const labels = column.options.flatMap((option) => option.labels.map(plain));
    choices.push({ column, labels: new Set(labels) });
  }
  const emails = emailColumns(table);
  return headers.flatMap((header, position) => {
    const cells = samples[position] ?? [];
    const plainCells = cells.map(plain);
    const labelled = choices.filter(({ labels }) => areLabels(plainCells, labels));
    return [
      ...(byName.get(plain(header)) ?? []),
      ...labelled.map(({ column }) => ({ column, clue: 'labels' }) as const),
      ...(mayHoldEmails(header, cells) ? emails : []).map(
        (column) => ({ column, clue: 'emails' }) as const,
      ),
    ].map((candidate) => ({ ...candidate, position }));
  });
}
