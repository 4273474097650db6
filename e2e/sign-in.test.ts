import assert from 'node:assert/strict';
import { readdir, readFile, stat } from 'node:fs/promises';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { SHARED_CLIENT } from '../sidecar/auth/entra.ts';
import { environment } from '../sidecar/sandbox/store/environment.ts';
import { makeCertificate } from '../sidecar/server/certificate.ts';
import { APP, tenantWorkspace, USER } from './entra.testing.ts';
import { NEEDS_CTRL_C } from './program.testing.ts';
import { assertCounts, byCode, MAPPING, numbered, workspace } from './workspace.testing.ts';

const INSERT = byCode('dv_items', 'insert', { batchSize: 10 });
const PAGE = /^https:.*(?=\n)/m;
const grantTypes = ({ entra }) => entra.grants.map(([type]) => type);
const whoami = (w, ...flags) => w.dvload('whoami', '--env', w.url, ...flags);

/** For tests that look into the secrets' file, which Windows encrypts. */
const PLAIN_FILES = { skip: process.platform === 'win32' };

test(
  "browser sign-in goes to the environment's tenant, and later runs are silent",
  PLAIN_FILES,
  async (t) => {
    const w = await tenantWorkspace(t);
    const { code, stderr } = await w.login();
    assert.equal(code, 0, stderr);
    assert.deepEqual(w.entra.grants, [['authorization_code', environment.tenantId, SHARED_CLIENT]]);

    assertCounts((await w.load(INSERT, numbered(2))).json, { created: 2 });
    assert.match((await whoami(w)).stdout, new RegExp(`${USER}.*${environment.userId}`, 's'));
    assert.equal(w.entra.grants.length, 1);

    const secrets = JSON.parse(await w.read('home/secrets.json'));
    const [here, discovery] = [w.url, w.entra.url].map((url) => `delegated:${new URL(url).host}`);
    await w.write('home/secrets.json', JSON.stringify({ ...secrets, [discovery]: secrets[here] }));
    await w.dvload('logout', '--env', w.url);
    assert.deepEqual(JSON.parse(await w.read('home/secrets.json')), {});
    assert.deepEqual((await readdir(w.path('home'))).sort(), [
      'format.json',
      'runs',
      'secrets.json',
    ]);
  },
);

test('a code that was issued for another PKCE challenge is not accepted', async (t) => {
  const w = await tenantWorkspace(t);
  const program = w.start('login', '--env', w.url, '--interactive');
  const [page] = await program.printed('stderr', PAGE);
  assert.equal((await w.entra.signInAt(page, { state: 'forged' })).status, 400);
  await w.entra.signInAt(page.replace(/code_challenge=[\w-]+/, 'code_challenge=other'));
  const { code, stderr } = await program.exited;
  assert.equal(code, 1);
  assert.match(stderr, /AADSTS501481/);
});

test('a device code is used over SSH, outlasts failed polls, and its client is remembered', async (t) => {
  const w = await tenantWorkspace(t);
  w.env.SSH_TTY = '/dev/pts/0';
  const own = ['--tenant', APP.tenantId, '--client-id', APP.clientId];
  w.entra.faults.push([400, 'temporarily_unavailable'], [503]);
  const program = w.start('login', '--env', w.url, ...own);
  w.entra.enterDeviceCode((await program.printed('stderr', /enter the code (\w+)\n/))[1]);
  assert.equal((await program.exited).code, 0);

  w.entra.accessTokens.clear();
  assert.equal((await whoami(w)).code, 0);
  w.env.DVLOAD_NO_SHARED_CLIENT = '1';
  await w.login();
  assert.deepEqual(w.entra.grants, [
    ['device_code', APP.tenantId, APP.clientId],
    ['refresh_token', APP.tenantId, APP.clientId],
    ['authorization_code', APP.tenantId, APP.clientId],
  ]);
});

for (const flow of ['--interactive', '--device-code']) {
  test(`login ${flow} can be cancelled, and times out`, NEEDS_CTRL_C, async (t) => {
    const w = await tenantWorkspace(t);
    const program = w.start('login', '--env', w.url, flow);
    await program.printed('stderr', /https:/);
    program.child.kill('SIGINT');
    const cancelled = await program.exited;
    assert.equal(cancelled.code, 1);
    assert.match(cancelled.stderr, /Sign-in was cancelled/);

    w.env.DVLOAD_AUTH_TIMEOUT_MS = '200';
    const late = await w.dvload('login', '--env', w.url, flow);
    assert.equal(late.code, 1);
    assert.match(late.stderr, /Nobody signed in within/);
  });
}

test('login says so when its pinned port is busy, or it may not use the shared client', async (t) => {
  const w = await tenantWorkspace(t);
  w.env.DVLOAD_LOOPBACK_PORT = new URL(w.url).port;
  const login = () => w.dvload('login', '--env', w.url, '--interactive');
  assert.match((await login()).stderr, /is in use.*DVLOAD_LOOPBACK_PORT/);
  w.env.DVLOAD_NO_SHARED_CLIENT = '1';
  assert.match((await login()).stderr, /needs an application of your own/);
});

test('an application signs in by certificate, if Entra knows that certificate', async (t) => {
  const w = await tenantWorkspace(t);
  const { cert, key } = await makeCertificate();
  await w.write('app.pem', `${key}\n${cert}`.replaceAll('\n', '\r\n'));
  await w.write('public.pem', cert);
  assert.match((await w.appLogin('--cert', 'public.pem')).stderr, /its private key/);
  assert.match((await w.appLogin('--cert', 'app.pem')).stderr, /does not know this certificate/);

  w.entra.certificates.push(cert);
  assert.equal((await w.appLogin('--cert', 'app.pem')).code, 0);
  assertCounts((await w.load(INSERT, numbered(2))).json, { created: 2 });
});

test('a secret comes from a variable, and a wrong one is not stored', PLAIN_FILES, async (t) => {
  const w = await tenantWorkspace(t);
  const pasted = await w.appLogin('--secret-env', APP.secret);
  assert.equal(pasted.code, 2);
  assert.ok(!pasted.stderr.includes(APP.secret));
  const mistyped = await w.appLogin(`--secret=it's\n${APP.secret}`, '--json');
  assert.equal(mistyped.json.error.message, "unknown option '--secret=…'");
  assert.ok(!mistyped.stderr.includes(APP.secret));

  w.env.WRONG = 'the-id-of-the-secret';
  const wrong = await w.appLogin('--secret-env', 'WRONG');
  assert.equal(wrong.code, 1);
  assert.match(wrong.stderr, /Give the secret's value, not its id/);
  await assert.rejects(w.read('home/secrets.json'), { code: 'ENOENT' });

  w.sandbox.hooks.authenticate = undefined;
  assert.match((await w.appLogin()).stderr, /Add it to the environment as an application user/);
  for (const fault of [
    [400, 'server_error'],
    [429, 'invalid_request'],
  ]) {
    w.entra.faults.push(fault);
    const untried = await w.appLogin('--secret-env', 'WRONG');
    assert.equal(untried.code, 1);
    assert.match(untried.stderr, /Cannot reach .* stored application was kept/);
  }
  const stored = JSON.parse(await w.read('home/secrets.json'));
  assert.deepEqual(JSON.parse(stored[`appOnly:${new URL(w.url).host}`]), APP);
});

test('the application wins unless --user, until app-logout', async (t) => {
  const w = await tenantWorkspace(t);
  await Promise.all([w.login(), w.appLogin()]);
  const asApplication = async (...flags) => {
    const before = w.entra.grants.length;
    assert.equal((await w.load(byCode('dv_items', 'upsert'), numbered(1), ...flags)).code, 0);
    return grantTypes(w).slice(before).includes('client_credentials');
  };
  assert.deepEqual([await asApplication(), await asApplication('--user')], [true, false]);
  await w.dvload('app-logout', '--env', w.url);
  assert.equal(await asApplication(), false);
});

for (const [signIn, renewal] of [
  ['login', 'refresh_token'],
  ['appLogin', 'client_credentials'],
]) {
  test(`after ${signIn}, a load outlives its token, and no log or result holds a secret`, async (t) => {
    const w = await tenantWorkspace(t);
    w.env.DATAVERSE_LOAD_DEBUG = '1';
    w.entra.lifetime = 2;
    const outputs = [await w[signIn]()];
    w.sandbox.hooks.plugin = ({ values }) => (values.dv_code === 'C7' ? 'No.' : undefined);
    w.onWrite(async (proceed, position) => {
      if (position === 2) await sleep(2100);
      if (position === 6) w.entra.accessTokens.clear();
      return proceed();
    });
    const run = await w.load(INSERT, numbered(100), '--concurrency', '1');
    assertCounts(run.json, { created: 99, failed: 1 });
    assert.ok(grantTypes(w).filter((type) => type === renewal).length >= 3);

    w.entra.refusal = ['invalid_client', 7000222, 'The secret has expired.'];
    outputs.push(run, await w.run('rows.csv'), await whoami(w));
    const texts = outputs.flatMap(({ stdout, stderr }) => [stdout, stderr]);
    texts.push(JSON.stringify(await w.readWorkbook(run.json.failedRowsFile)));
    for (const file of await readdir(w.path('logs'), { recursive: true })) {
      if (/\.\w+$/.test(file)) texts.push(await w.read(`logs/${file}`));
    }
    assert.ok(texts.length >= 12);
    for (const secret of [APP.secret, encodeURIComponent(APP.secret), ...w.entra.issued]) {
      assert.ok(!texts.some((text) => text.includes(secret)), secret);
    }
  });
}

test('a sign-in that is revoked in mid-run stops it once, to be resumed', async (t) => {
  const w = await tenantWorkspace(t);
  await w.login();
  w.onWrite((proceed, position) => {
    if (position === 2) [w.entra.accessTokens, w.entra.refreshTokens].forEach((all) => all.clear());
    return proceed();
  });
  const { json } = await w.load(INSERT, numbered(50), '--concurrency', '1');
  assertCounts(json, { created: 20, skipped: 30 });
  assert.match(json.stopped.message, /expired or was revoked.*Run: dvload login --env/);

  await w.login();
  assertCounts((await w.run('rows.csv', '--resume')).json, { created: 50 });
});

test('with no terminal nothing prompts: it fails once and names the command', async (t) => {
  const w = await tenantWorkspace(t);
  const { code, json } = await w.load(INSERT, numbered(2));
  assert.deepEqual([code, json.error.code], [1, 'SIGN_IN']);
  assert.ok(json.error.message.endsWith(`Run: dvload login --env ${w.url}`));
  assert.deepEqual(w.sandbox.requests, []);
});

test(
  'a run that is cancelled before it begins does not advise --resume',
  NEEDS_CTRL_C,
  async (t) => {
    const w = await workspace(t);
    await Promise.all([w.mapping(INSERT), w.csv(numbered(2))]);
    const program = w.start('run', MAPPING, '-w', 'rows.csv');
    w.sandbox.hooks.intercept = async (_, proceed) => {
      w.sandbox.hooks.intercept = undefined;
      program.child.kill('SIGINT');
      await program.printed('stderr', /Cancelling/);
      return proceed();
    };
    const { code, stdout } = await program.exited;
    assert.equal(code, 1);
    assert.match(stdout, /^Cancelled\.$/m);
  },
);

test("Entra's common refusals come with plain advice", async (t) => {
  const w = await tenantWorkspace(t);
  const program = w.start('login', '--env', w.url, '--interactive');
  const declined = { error: 'consent_required', error_description: 'AADSTS65001: No consent.' };
  await w.entra.signInAt((await program.printed('stderr', PAGE))[0], declined);
  assert.match((await program.exited).stderr, /Ask an administrator to grant.*\(AADSTS65001/);

  await w.appLogin();
  w.entra.refusal = ['invalid_grant', 53003, 'Blocked.'];
  assert.match((await w.login()).stderr, /conditional access policy.*\(AADSTS53003: Blocked\.\)/);
  w.entra.refusal = ['invalid_client', 7000222, 'Expired.'];
  assert.match((await whoami(w)).stderr, /secret has expired.*dvload app-login/);
});

test(
  'stored sign-ins are private, and a damaged store is reported and left alone',
  PLAIN_FILES,
  async (t) => {
    const w = await tenantWorkspace(t);
    await w.login();
    for (const name of ['', ...(await readdir(w.path('home')))]) {
      assert.equal((await stat(w.path(`home/${name}`))).mode & 0o077, 0, name);
    }
    const damaged = `{"appOnly:x": ${APP.secret}`;
    await w.write('home/secrets.json', damaged);
    await w.mapping(INSERT);
    for (const attempt of [whoami(w), w.appLogin(), w.dvload('validate', MAPPING)]) {
      const { code, stderr } = await attempt;
      assert.equal(code, 1);
      assert.match(stderr, /secrets\.json is damaged/);
      assert.doesNotMatch(stderr, /Zx8Q/);
    }
    assert.equal(await readFile(w.path('home/secrets.json'), 'utf8'), damaged);
  },
);
