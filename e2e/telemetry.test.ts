import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ingestionEndpoint } from '../sidecar/telemetry/telemetry.testing.ts';
import { byCode, numbered, pick, workspace } from './workspace.testing.ts';

test('a run is reported without data, names or addresses, until telemetry is turned off', async (t) => {
  const w = await workspace(t);
  const { connectionString, requests, properties } = await ingestionEndpoint(t);
  Object.assign(w.env, { DVLOAD_AI_CONNECTION_STRING: connectionString, DO_NOT_TRACK: '' });

  assert.equal((await w.load(byCode('dv_items', 'upsert'), numbered(12))).code, 0);
  assert.deepEqual(
    properties().map((sent) => pick(sent, 'mode', 'outcome', 'rows')),
    [{ mode: 'upsert', outcome: 'succeeded', rows: '10-99' }],
  );
  assert.doesNotMatch(requests[0].body, /Item|dv_|rows\.csv|dvmap|dvload-test|127\.0\.0\.1/);

  assert.match(
    (await w.dvload('telemetry', 'off')).stdout,
    /^Telemetry is off\. It was turned off/,
  );
  assert.deepEqual(JSON.parse(await w.read('home/telemetry.json')), { version: 1, enabled: false });
  assert.equal((await w.run('rows.csv')).code, 0);
  assert.equal(requests.length, 1);
});

test('turning telemetry on says so when it has nowhere to go', async (t) => {
  const w = await workspace(t);
  w.env.DO_NOT_TRACK = '';
  const { stdout } = await w.dvload('telemetry', 'on');
  assert.match(stdout, /stored, but telemetry stays off\. DVLOAD_AI_CONNECTION_STRING is not set/);
});
