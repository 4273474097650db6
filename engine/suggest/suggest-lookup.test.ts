import assert from 'node:assert/strict';
import { test } from 'node:test';
import { lines, suggester } from './suggest.testing.ts';

const ID = '3f2504e0-4f89-41d3-9a0c-0305e82c3301';
const { sandbox, suggest } = suggester();

/** Of the last column that is mapped. */
async function wayOf(...given) {
  const { mapping } = await suggest(...given);
  const lookup = mapping.columns.at(-1);
  if (lookup.kind !== 'lookup') return 'not mapped';
  const sides = [lookup, ...(lookup.alsoBindTo ?? [])];
  return sides.map((side) => `${side.bindEntitySet}.${side.keyAttribute ?? 'id'}`).join(' ');
}

test('where no record matches, a lookup is matched by what its values look like', async () => {
  const numbered = 'Account Name,Account Number,City,Parent Account';
  for (const [expected, entitySet, ...file] of [
    ['transactioncurrencies.isocurrencycode', 'accounts', 'Currency', 'NOK', 'sek'],
    ['transactioncurrencies.isocurrencycode', 'accounts', 'Currency Code', 'NOK'],
    ['transactioncurrencies.currencysymbol', 'accounts', 'Currency', '£'],
    ['transactioncurrencies.currencyname', 'accounts', 'Currency', 'Yen', 'Won'],
    ['systemusers.internalemailaddress', 'accounts', 'Owner', 'kim@x.test'],
    ['systemusers.internalemailaddress', 'accounts', 'Owner Email', 'kim@x.test', 'al@x.test'],
    ['systemusers.fullname', 'accounts', 'Owner', 'Kim Lee'],
    ['contacts.emailaddress1', 'accounts', 'Primary Contact', 'kim@x.test'],
    ['accounts.emailaddress1 contacts.emailaddress1', 'incidents', 'Customer', 'kim@x.test'],
    ['contacts.id', 'accounts', 'Primary Contact', `{${ID.toUpperCase()}}`],
    ['accounts.accountnumber', 'accounts', numbered, 'Fir,7,,a-8', 'Elm,A-8,,'],
    ['accounts.accountnumber', 'accounts', `${numbered} Number`, 'Fir,7,,', 'Elm,8,,7'],
    ['accounts.name', 'accounts', numbered, 'Fir,7,,', 'Elm,8,,Fir'],
    ['accounts.name', 'accounts', numbered, 'Fir,7,Rome,', 'Elm,8,Rome,', 'Oak,9,,Rome'],
    ['accounts.name', 'accounts', numbered, 'Fir,7,Rome,Rome'],
    ['dv_items.dv_number', 'dv_items', 'Name,Number,Parent', 'Fir,1,', 'Elm,2,01'],
    ['dv_items.dv_externalid', 'dv_items', 'Name,External Id,Parent', `A,${ID},`, `B,,${ID}`],
    ['not mapped', 'contacts', 'Last Name,Company Id', `Fir,${ID}`],
    ['not mapped', 'dv_items', 'Name,Customer Number', 'Fir,4711'],
    [
      ...['accounts.accountnumber', 'accounts', numbered],
      ...lines(300, (at) => `Firm ${at},N${at},,${at < 200 ? 'NULL' : `N${at - 100}`}`),
    ],
  ]) {
    for (const connection of [{}, { client: undefined }]) {
      assert.equal(await wayOf(entitySet, file, connection), expected, file.slice(0, 3).join('|'));
    }
  }
});

test('a customer is taken for an account, whichever table Dataverse lists first', async () => {
  const reversed = (one) => (one.targets ? { ...one, targets: one.targets.toReversed() } : one);
  const change = (table) => ({ ...table, columns: table.columns.map(reversed) });
  assert.equal(await wayOf('contacts', ['Company', 'Alder'], { change }), 'accounts.name');
});

test('where records exist, the way that finds most wins', async () => {
  const user = { fullname: 'Kim', domainname: 'kim@corp.test', internalemailaddress: 'k@y.test' };
  sandbox.seed('systemusers', [user]);
  sandbox.seed('contacts', [{ lastname: 'Lee', emailaddress1: 'lee@y.test' }]);
  sandbox.seed('accounts', [{ name: 'shop@y.test' }, { name: 'Ash', accountnumber: 'K1' }]);
  for (const [expected, entitySet, ...file] of [
    ['systemusers.domainname', 'accounts', 'Owner', 'kim@corp.test'],
    ['systemusers.internalemailaddress', 'accounts', 'Owner', 'k@y.test', 'kim@corp.test'],
    ['systemusers.fullname teams.name', 'accounts', 'Owner', 'Kim', 'Sandbox Team'],
    ['contacts.emailaddress1', 'incidents', 'Customer', 'lee@y.test', 'new@y.test'],
    ['accounts.name', 'incidents', 'Customer', 'shop@y.test'],
    ['accounts.accountnumber', 'incidents', 'Customer', 'K1', 'x'.repeat(30)],
  ]) {
    assert.equal(await wayOf(entitySet, file), expected, file.join('|'));
  }
});
