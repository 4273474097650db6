import assert from 'node:assert/strict';
import { test } from 'node:test';
import { findDataflow, listDataflows, readDataflow } from './dataflows.ts';
import { connect } from './powerquery.testing.ts';

test('a name means the published dataflow, and a draft has to be asked for', async (t) => {
  const { client } = await connect(t);
  const queriesOf = async (nameOrId, drafts = false) => {
    const { id } = await findDataflow(client, nameOrId, { drafts });
    return (await readDataflow(client, id)).queries.map(({ name }) => name);
  };
  const draft = await findDataflow(client, 'Customers', { drafts: true });

  assert.deepEqual(await queriesOf('customers'), ['Country', 'Accounts', 'Account contacts']);
  assert.deepEqual(await queriesOf(draft.id.toUpperCase()), ['Country', 'Accounts']);
  assert.deepEqual(await queriesOf('Inventory', true), ['Categories', 'Items']);
  await assert.rejects(queriesOf('Custmers'), /No dataflow "Custmers".*"Customers"/);
});

test('an odd dataflow hides no other, and is refused with the cause', async (t) => {
  const { client, sandbox } = await connect(t);
  const DataflowMetadata = '{"DataflowState":"Source"}';
  const add = (msdyn_name, settings) =>
    sandbox.seed('msdyn_dataflows', [{ msdyn_name, msdyn_mashupsettings: settings }]);
  add('Inventory', '{');
  add('Empty', null);
  add('Sketch', JSON.stringify({ QueriesMetadata: {}, DataflowMetadata }));

  const problems = (await listDataflows(client)).flatMap(({ problem }) => problem ?? []);
  assert.match(problems.join('\n'), /^The settings column of "Inventory" is not valid JSON.*$/);
  await assert.rejects(findDataflow(client, 'Inventory'), /Several dataflows .* their ids/);
  await assert.rejects(findDataflow(client, 'Sketch'), /only a draft/);
  const { id } = await findDataflow(client, 'Empty');
  await assert.rejects(readDataflow(client, id), /"Empty" holds no queries/);
});

test('a dataflow that its host keeps garbling is refused, not saved with the damage', async (t) => {
  const { client, sandbox } = await connect(t);
  const msdyn_mashupdocument = 'section Section1; shared A = "M\ufffd\ufffdller";';
  const [id] = sandbox.seed('msdyn_dataflows', [{ msdyn_name: 'Cut', msdyn_mashupdocument }]);
  assert.equal((await readDataflow(client, id)).m, msdyn_mashupdocument);
  client.gateway.flaws = { garblesText: true };
  await assert.rejects(readDataflow(client, id), /garbled characters.*dvload import-dataflow/);
});
