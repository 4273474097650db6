import assert from 'node:assert/strict';
import { mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { test } from 'node:test';
import manifest from '../../package.json';
import { storeTelemetryChoice, telemetryState } from './consent.ts';
import { ingestionOf } from './ingestion.ts';
import { ingestionEndpoint } from './telemetry.testing.ts';
import { reportRun } from './telemetry.ts';

const RUN = { command: 'run', dryRun: false, outcome: 'succeeded', durationMs: 12_345 };

async function configured(t, answer = undefined) {
  const endpoint = await ingestionEndpoint(t, answer);
  const home = await mkdtemp(path.join(tmpdir(), 'dvload-test-'));
  t.after(() => rm(home, { recursive: true }));
  Object.assign(process.env, {
    DVLOAD_HOME: home,
    DVLOAD_AI_CONNECTION_STRING: endpoint.connectionString,
    DVLOAD_TELEMETRY: '',
    DO_NOT_TRACK: '0',
  });
  return { ...endpoint, home };
}

test('an event holds these fields and no others, and nothing is stored', async (t) => {
  const { requests, home } = await configured(t);
  await reportRun({ ...RUN, mode: 'upsert', errorCode: 'SOURCE', rows: 1234, file: 'pay.xlsx' });

  assert.equal(requests[0].url, '/v2/track');
  const [{ time, ...envelope }] = JSON.parse(requests[0].body);
  assert.match(time, /^\d{4}-.*Z$/);
  const properties = {
    command: 'run',
    mode: 'upsert',
    dryRun: 'false',
    outcome: 'succeeded',
    errorCode: 'SOURCE',
    rows: '1000-9999',
    seconds: '10-99',
    version: manifest.version,
    platform: process.platform,
    node: String(parseInt(process.versions.node)),
  };
  assert.deepEqual(envelope, {
    name: 'Microsoft.ApplicationInsights.Event',
    iKey: 'the-key',
    tags: { 'ai.location.ip': '0.0.0.0' },
    data: { baseType: 'EventData', baseData: { ver: 2, name: 'run', properties } },
  });
  assert.deepEqual(await readdir(home), []);
});

test('a mode or a code that is not on the list is not sent', async (t) => {
  const { properties } = await configured(t);
  await reportRun({ ...RUN, mode: 'contoso', errorCode: 'CONTOSO', rows: 0 });
  const [{ mode, errorCode, rows }] = properties();
  assert.deepEqual([mode, errorCode, rows], ['other', 'other', '0']);
});

for (const [why, arrange] of [
  [/is not set/, () => delete process.env.DVLOAD_AI_CONNECTION_STRING],
  [/needs an InstrumentationKey/, () => (process.env.DVLOAD_AI_CONNECTION_STRING = 'nonsense')],
  [/DO_NOT_TRACK is set/, () => (process.env.DO_NOT_TRACK = '1')],
  [/DVLOAD_TELEMETRY is 0/, () => (process.env.DVLOAD_TELEMETRY = '0')],
  [/DVLOAD_TELEMETRY is OFF/, () => (process.env.DVLOAD_TELEMETRY = 'OFF')],
  [
    /turned off/,
    () => storeTelemetryChoice(false).then(() => (process.env.DVLOAD_TELEMETRY = '1')),
  ],
  [/is damaged/, (home) => writeFile(path.join(home, 'telemetry.json'), '{')],
]) {
  test(`nothing is sent, and the state says why: ${why.source}`, async (t) => {
    const { requests, home } = await configured(t);
    await storeTelemetryChoice(true);
    await arrange(home);
    await reportRun(RUN);
    assert.deepEqual(requests, []);
    assert.match((await telemetryState()).why, why);
  });
}

test('an endpoint that never answers costs about a second', async (t) => {
  const { requests } = await configured(t, () => undefined);
  const started = Date.now();
  await reportRun(RUN);
  assert.equal(requests.length, 1);
  assert.ok(Date.now() - started < 4000);
});

test('an endpoint that fails or is gone is tried once, and is no error', async (t) => {
  const { requests, close } = await configured(t, (response) => response.writeHead(500).end());
  await reportRun(RUN);
  close();
  await reportRun(RUN);
  assert.equal(requests.length, 1);
});

test('a connection string must name its endpoint, and that must be encrypted', () => {
  const parsed = ingestionOf('ingestionendpoint=https://a.invalid/x/; InstrumentationKey=k;');
  assert.deepEqual([parsed.key, parsed.url.href], ['k', 'https://a.invalid/x/v2/track']);
  assert.equal(ingestionOf('InstrumentationKey=k'), undefined);
  assert.equal(ingestionOf('InstrumentationKey=k;IngestionEndpoint=http://a.invalid'), undefined);
});
