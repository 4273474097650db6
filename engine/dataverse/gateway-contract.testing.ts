import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { test } from 'node:test';
import { LosslessNumber } from 'lossless-json';
import { createsEachOnce } from './customization-contract.testing.ts';
import { DataverseError } from './dataverse-error.ts';
import type { DataverseGateway } from './gateway.ts';
import { encodeFilter, textLiteral } from './records/filter.ts';

const table = { logicalName: 'account', entitySet: 'accounts', primaryId: 'accountid' };
const TOO_LONG = 'x'.repeat(161);

/**
 * What the engine relies on in every gateway. It uses only standard columns of `account`, and
 * deletes the records that it creates, so it can be run against a real environment. No gateway can
 * delete a table, so one is created only with `mayLeaveTable`.
 */
export function gatewayContract(
  name: string,
  connect: (t) => Promise<DataverseGateway>,
  { mayLeaveTable = true } = {},
) {
  function behaviour(title, check) {
    test(`${name}: ${title}`, async (t) => {
      const gateway = await connect(t);
      const city = `dvload contract ${randomUUID()}`;
      const filter = encodeFilter(`address1_city eq ${textLiteral(city)}`);
      const query = `accounts?$select=name,revenue,_parentaccountid_value&$filter=${filter}`;
      const create = (accountName, more = {}) => ({
        action: 'create',
        table,
        id: randomUUID(),
        body: { name: accountName, address1_city: city, ...more },
      });
      const stored = async () => (await gateway.read(query)).value;
      const names = async () => (await stored()).map((record) => record.name).sort();
      try {
        await check({ t, gateway, create, query, stored, names });
      } finally {
        for (const { accountid } of await stored()) await gateway.write(remove({ id: accountid }));
      }
    });
  }
  const update = ({ id }, body) => ({ action: 'update', table, id, body });
  const remove = ({ id }) => ({ action: 'delete', table, id, body: {} });

  behaviour('a record is created under our id, updated and deleted', async (given) => {
    const { gateway, create, stored, names } = given;
    const write = create('Müller\t"&" 日本');
    await gateway.write(write);
    const [record] = await stored();
    assert.deepEqual([record.accountid, record.name], [write.id, 'Müller\t"&" 日本']);
    await gateway.write(update(write, { name: 'b' }));
    assert.deepEqual(await names(), ['b']);
    await gateway.write(remove(write));
    assert.deepEqual(await names(), []);
  });

  behaviour('a create that is sent twice is a duplicate', async ({ gateway, create, names }) => {
    const write = create('a');
    await gateway.write(write);
    await assert.rejects(gateway.write(write), { kind: 'duplicate' });
    assert.deepEqual(await names(), ['a']);
  });

  behaviour('an update or a delete of no record is missing, and creates none', async (given) => {
    const { gateway, create, names } = given;
    const absent = create('a');
    await assert.rejects(gateway.write(update(absent, absent.body)), { kind: 'missing' });
    await assert.rejects(gateway.write(remove(absent)), { kind: 'missing' });
    assert.deepEqual(await names(), []);
  });

  behaviour('a write with an old ETag is stale, and changes nothing', async (given) => {
    const { t, gateway, create, stored, names } = given;
    if (gateway.flaws?.dropsEtags) return t.skip('this gateway cannot send an ETag');
    const write = create('a');
    await gateway.write(write);
    const [{ '@odata.etag': etag }] = await stored();
    await gateway.write({ ...update(write, { name: 'b' }), etag });
    await assert.rejects(gateway.write({ ...update(write, { name: 'c' }), etag }), {
      kind: 'stale',
    });
    await assert.rejects(gateway.write({ ...remove(write), etag }), { kind: 'stale' });
    assert.deepEqual(await names(), ['b']);
  });

  behaviour("a refusal is final, and carries Dataverse's code", async ({ gateway, create }) => {
    const error = await gateway.write(create(TOO_LONG)).catch((thrown) => thrown);
    assert.ok(error instanceof DataverseError);
    assert.deepEqual([error.kind, error.mayHaveWritten], ['refused', false]);
    assert.match(error.details.code, /^0x[\da-f]{8}$/);
  });

  behaviour('a bulk message succeeds or fails as one', async ({ gateway, create, names }) => {
    const [a, b] = [create('a'), create('b')];
    await assert.rejects(gateway.writeBulk([a, create(TOO_LONG), b]), { kind: 'refused' });
    assert.deepEqual(await names(), []);
    await gateway.writeBulk([a, b]);
    await gateway.writeBulk([update(a, { name: 'c' }), update(b, { name: 'd' })]);
    assert.deepEqual(await names(), ['c', 'd']);
  });

  behaviour("a batch's parts succeed or fail one by one, in order", async (given) => {
    const { t, gateway, create, query, names } = given;
    if (!gateway.batch) return t.skip('this gateway cannot batch');
    const writes = [create('a'), create(TOO_LONG), remove(create('')), create('b')];
    const answers = await gateway.batch.write(writes);
    assert.deepEqual(
      answers.map((error) => error?.kind),
      [undefined, 'refused', 'missing', undefined],
    );
    assert.deepEqual(await names(), ['a', 'b']);
    const [refused, found] = await gateway.batch.read(['accounts?$select=nosuchcolumn', query]);
    assert.deepEqual([refused.kind, found.value.length], ['refused', 2]);
  });

  behaviour('next links lead through every page', async ({ gateway, create, query }) => {
    await gateway.writeBulk([...'abcde'].map((letter) => create(letter)));
    const pages = [];
    for (let next = query; next;) {
      const page = await gateway.read(next, { pageSize: 2 });
      pages.push(page.value.map((record) => record.name));
      next = page['@odata.nextLink'];
    }
    assert.deepEqual(pages.flat().sort(), [...'abcde']);
    assert.equal(pages[0].length, 2);
  });

  behaviour('a number keeps every digit, or is not written', async (given) => {
    const { gateway, create, stored } = given;
    const write = create('a', { revenue: new LosslessNumber('99999999999999.99') });
    if (gateway.flaws?.roundsNumbers) {
      await assert.rejects(gateway.write(write), { kind: 'refused' });
      return assert.deepEqual(await stored(), []);
    }
    await gateway.write(write);
    assert.match(String((await stored())[0].revenue), /^99999999999999\.990*$/);
  });

  behaviour('a lookup is set, read with its table, and cleared', async (given) => {
    const { gateway, create, query } = given;
    const parent = create('parent');
    const child = create('child', { 'parentaccountid@odata.bind': `/accounts(${parent.id})` });
    const link = async () => {
      const { value } = await gateway.read(query, { annotations: true });
      const record = value.find(({ accountid }) => accountid === child.id);
      const annotation = '_parentaccountid_value@Microsoft.Dynamics.CRM.lookuplogicalname';
      return [record._parentaccountid_value, record[annotation]];
    };
    await gateway.write(parent);
    await gateway.write(child);
    assert.deepEqual(await link(), [parent.id, 'account']);
    await gateway.write(update(child, { parentaccountid: null }));
    assert.deepEqual(await link(), [null, undefined]);
  });

  behaviour('a table, a column and a key are each created once', async ({ t, gateway }) => {
    if (!mayLeaveTable) return t.skip('it would leave a table behind');
    await createsEachOnce(gateway);
  });
}
