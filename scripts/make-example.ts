// Writes examples/customers.xlsx. Every company and contact in it is made up.
// Usage: npx tsx scripts/make-example.ts
import { writeFile } from 'node:fs/promises';
import type { Cell } from '../engine/source/cell.ts';
import { writeWorkbook } from '../engine/source/workbook/workbook-writer.ts';

type Row = Record<string, Cell>;

const COMPANIES = [
  ['Alder & Finch Accounting', 'Accounting', 'Leeds', 'LS1 4AP', 'United Kingdom'],
  ['Bäckerei Sonnenkorn', 'Eating and Drinking Places', 'Dresden', '01067', 'Germany'],
  ['Blue Heron Freight', 'Transportation', 'Boston', '02110', 'United States'],
  ['Café des Trois Ponts', 'Eating and Drinking Places', 'Lyon', '69002', 'France'],
  ['Cobalt Ridge Insurance', 'Insurance', 'Denver', '80202', 'United States'],
  ['Fjellstrøm Energi', 'Utility Creation and Distribution', 'Oslo', '0150', 'Norway'],
  ['Granite Peak Tools', 'Durable Manufacturing', 'Calgary', 'T2P 1J9', 'Canada'],
  ['Harbourlight Legal', 'Legal Services', 'Sydney', '2000', 'Australia'],
  ['Juniper Street Clinic', "Doctor's Offices and Clinics", 'Newark', '07102', 'United States'],
  ['Kestrel, Moss & Partners', 'Consulting', 'Bristol', 'BS1 5TR', 'United Kingdom'],
  ['Maderas del Peñón', 'Building Supply Retail', 'Barcelona', '08002', 'Spain'],
  ['Millbrook Wholesale', 'Wholesale', 'Utrecht', '3511 AR', 'Netherlands'],
  ["O'Keeffe's Garage", 'Vehicle Retail', 'Cork', 'T12 X70A', 'Ireland'],
  [
    'Paper Lantern Studio',
    'Design, Direction and Creative Management',
    'Basel',
    '4051',
    'Switzerland',
  ],
  ['Quayside Brokers', 'Brokers', 'Singapore', '048616', 'Singapore'],
  ['Ravenna Pumpen', 'Durable Manufacturing', 'Leipzig', '04109', 'Germany'],
  [
    'Saltmarsh Press',
    'Broadcasting Printing and Publishing',
    'Norwich',
    'NR2 1NH',
    'United Kingdom',
  ],
  ['Tidewater Leasing', 'Equipment Rental and Leasing', 'Halifax', 'B3J 1S9', 'Canada'],
  ['Upland Savings', 'Financial', 'Hartford', '06103', 'United States'],
  ['Verdeluz Serviços', 'Business Services', 'Porto', '4000-322', 'Portugal'],
] as const;

const FIRST_NAMES = 'Amara Bjørn Chloé Dev Elif Farid Grace Hiro Inés Jonas Keira'.split(' ');
const LAST_NAMES = "Adeyemi Brandt Costa Dubois Eriksen Nair Müller O'Hara Park".split(' ');
const JOB_TITLES = ['Owner', 'Buyer', 'Finance Manager', 'Head of Operations', null];
const CONTACT_METHODS = ['Email', 'Phone', 'Any', 'Mail'];
const CONTACTS = 60;

function cycle<Item>(items: readonly Item[], position: number): Item {
  return items[position % items.length] as Item;
}

function day(year: number, dayOfYear: number): Date {
  return new Date(Date.UTC(year, 0, dayOfYear));
}

function slug(text: string): string {
  return text
    .normalize('NFKD')
    .replaceAll('ø', 'o')
    .replace(/[^A-Za-z]/g, '')
    .toLowerCase();
}

function account(position: number): Row {
  const [name, industry, city, postalCode, country] = cycle(COMPANIES, position);
  return {
    'Account Number': `AC-${1001 + position}`,
    'Account Name': name,
    Industry: industry,
    City: city,
    'Postal Code': postalCode,
    Country: country,
    Employees: 4 + ((position * 137) % 900),
    'Credit Limit': 2500 + ((position * 7319.25) % 90_000),
    'Credit Hold': position % 7 === 3 ? 'Yes' : 'No',
    'Planted fault': null,
  };
}

function contact(position: number): Row {
  const [first, last] = [cycle(FIRST_NAMES, position), cycle(LAST_NAMES, position)];
  return {
    Email: `${slug(first)}.${slug(last)}@example.com`,
    'First Name': first,
    'Last Name': last,
    'Job Title': cycle(JOB_TITLES, position),
    Company: cycle(COMPANIES, position)[0],
    Birthday: position % 6 === 5 ? null : day(1961 + ((position * 7) % 40), 1 + position * 37),
    'Preferred Contact': cycle(CONTACT_METHODS, position),
    'Marketing Email': position % 5 === 2 ? 'Do Not Allow' : 'Allow',
    'Planted fault': null,
  };
}

function planted(row: Row, cells: Row, fault: string): Row {
  return { ...row, ...cells, 'Planted fault': fault };
}

const accounts = COMPANIES.map((_, position) => account(position));
accounts.splice(
  8,
  0,
  planted(
    account(20),
    { 'Account Name': 'Orbit Ferries', Industry: 'Space Travel' },
    'The industry is not one of the choices.',
  ),
);
accounts.push(
  planted(
    account(21),
    { 'Account Name': 'Wren Audio', 'Credit Limit': 'ask finance' },
    'The credit limit is not a number.',
  ),
);

const contacts = Array.from({ length: CONTACTS }, (_, position) => contact(position));
contacts.splice(11, 0, planted(contact(60), { Company: 'Milbrook' }, 'No account has this name.'));
contacts.splice(30, 0, planted(contact(61), { Birthday: '1990-02-30' }, 'There is no such day.'));
contacts.splice(47, 0, planted(contact(62), { Email: null }, 'The key is blank.'));

const sheets = Object.entries({ Accounts: accounts, Contacts: contacts }).map(([name, rows]) => ({
  name,
  table: name,
  headers: Object.keys(rows[0] ?? {}),
  blocks: [rows.map((row) => Object.values(row))],
}));
await writeFile(new URL('../examples/customers.xlsx', import.meta.url), writeWorkbook(sheets));
