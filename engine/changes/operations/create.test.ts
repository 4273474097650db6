import assert from 'node:assert/strict';
import { test } from 'node:test';
import { engineRig } from '../../engine.testing.ts';
import { createOperation } from './create.ts';

const ID = '00000000-0000-4000-8000-000000000001';
const values = { dv_code: 'C0', dv_name: 'Ours' };
const create = (more = {}) => ({
  ...{ purpose: 'row', action: 'create', table: 'dv_item', id: ID, values },
  ...more,
});

function rigWith(...records) {
  const rig = engineRig();
  rig.sandbox.seed('dv_items', records);
  return rig;
}

test('a create that has just been planned costs no read', async () => {
  const { check, catalog, sandbox } = rigWith();
  await catalog.table('dv_items');
  sandbox.requests.length = 0;
  const { kind } = await check(create({ key: { dv_code: 'C0' } }), { isReviewed: false });
  assert.deepEqual([kind, sandbox.requests], ['ready', []]);
});

test('after a lost reply, a create has landed if its id is there, whatever was edited since', async () => {
  const lost = { maybeWritten: true };
  assert.equal((await rigWith().check(create(), lost)).kind, 'ready');
  const edited = rigWith({ dv_itemid: ID, dv_name: 'Theirs' });
  assert.equal((await edited.check(create(), lost)).kind, 'written');
});

test('an id that the source chose counts as ours only with our values', async () => {
  const chosen = create({ provedBy: ['dv_code'] });
  const lost = { maybeWritten: true };
  assert.equal((await rigWith({ dv_itemid: ID, ...values }).check(chosen, lost)).kind, 'written');
  const { kind } = await rigWith({ dv_itemid: ID, dv_code: 'Theirs' }).check(chosen, lost);
  assert.equal(kind, 'drifted');
});

test('a reviewed create that was applied elsewhere is not needed', async () => {
  assert.equal((await rigWith({ dv_itemid: ID, ...values }).check(create())).kind, 'unneeded');
});

test('a create drifts when another record has its key', async () => {
  const { check } = rigWith({ dv_code: 'c0', dv_name: 'ours' });
  const byName = await check(create({ key: { dv_name: 'Ours' } }));
  assert.match(byName.problem.detail, /No record had "ours", and now .* has/);
  assert.equal((await check(create(), { wasRejected: true })).kind, 'drifted');
});

test('what only an update can set follows the create, unless it waits for other rows', () => {
  const afterwards = { statecode: 1, statuscode: 2 };
  const second = createOperation.followUp(create({ afterwards }));
  assert.deepEqual([second.action, second.id, second.values], ['update', ID, afterwards]);
  assert.equal(createOperation.followUp(create({ afterwards, awaitsRows: true })), undefined);
  assert.deepEqual(
    createOperation.describe(create({ afterwards })).map(({ name }) => name),
    ['dv_code', 'dv_name', 'statecode', 'statuscode'],
  );
});

test('a create is inverted by a delete of the record as it is now', () => {
  const made = { table: 'dv_item', id: ID, action: 'create', wrote: values };
  const record = { id: ID, etag: 'W/"7"', fields: { ...values, dv_notes: null } };
  const { change } = createOperation.invert(made, { record });
  assert.deepEqual([change.action, change.etag, change.old], ['delete', 'W/"7"', values]);
  assert.deepEqual(createOperation.invert(made, { record: undefined }), { kind: 'back' });
});
