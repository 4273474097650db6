import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { test } from 'node:test';
import { startSandbox } from '../../../sidecar/sandbox/server.ts';
import { gatewayContract } from '../gateway-contract.testing.ts';
import { WebApiGateway } from './web-api-gateway.ts';

const table = { logicalName: 'account', entitySet: 'accounts', primaryId: 'accountid' };
const create = () => ({ action: 'create', table, id: randomUUID(), body: {} });

async function connect(t, options = {}) {
  const server = await startSandbox({ dopHint: 7 });
  t.after(() => server.close());
  const token = async () => server.token;
  return { ...server, gateway: new WebApiGateway({ url: server.url, token, ...options }) };
}

gatewayContract('Web API gateway', async (t) => (await connect(t)).gateway);

test('a refused token is renewed once, and the parallelism hint is read', async (t) => {
  const rejected = [];
  const server = await connect(t, {
    token: async (refused) => (refused ? (rejected.push(refused), server.token) : 'expired'),
  });
  await server.gateway.write(create());
  assert.deepEqual(rejected, ['expired']);
  assert.equal(server.sandbox.records('accounts').length, 1);
  assert.equal(server.gateway.parallelismHint, 7);
});

test('a failure says whether the write may have happened', async (t) => {
  const { gateway, sandbox } = await connect(t);
  const fault = (status, code, message = '') =>
    Response.json({ error: { code, message } }, { status });
  const page = (status) =>
    new Response('<html>', { status, headers: { 'Content-Type': 'text/html' } });
  const cases = [
    [fault(429, '0x80072322'), 'throttled', false],
    [fault(500, '0x80044150', 'Sql Number: 1205'), 'busy', false],
    [fault(500, '0x80040265'), 'refused', false],
    [fault(403, '0x80040220'), 'forbidden', false],
    [fault(500, '0x80044151'), 'timeout', true],
    [page(413), 'too-large', false],
    [page(503), 'unanswered', true],
    [page(200), 'unanswered', true],
    [undefined, 'unanswered', true],
  ];
  for (const [reply, kind, mayHaveWritten] of cases) {
    sandbox.hooks.intercept = async () => reply ?? Promise.reject(new Error('dropped'));
    await assert.rejects(gateway.write(create()), { kind, mayHaveWritten });
  }
});

test('a server that is not listening never saw the request', async (t) => {
  const { gateway, close } = await connect(t);
  await close();
  await assert.rejects(gateway.write(create()), { kind: 'unreachable', mayHaveWritten: false });
});

test("a batch's answer counts under a failed status, and a cut one leaves parts unanswered", async (t) => {
  const { gateway, sandbox } = await connect(t);
  sandbox.hooks.intercept = async (_, proceed) => {
    const reply = await proceed();
    const text = await reply.text();
    const headers = reply.headers;
    return new Response(text.slice(0, text.lastIndexOf('HTTP/1.1')), { status: 500, headers });
  };
  const answers = await gateway.batch.write([create(), create()]);
  assert.deepEqual(
    answers.map((error) => error?.kind),
    [undefined, 'unanswered'],
  );
});

test('a next link that names another host is followed on ours', async (t) => {
  const { gateway } = await connect(t);
  const page = await gateway.read('https://elsewhere.invalid/api/data/v9.2/teams?$select=name');
  assert.equal(page.value[0].name, 'Sandbox Team');
});

test('an error page that echoes the token does not put it in the log', async (t) => {
  const logged = [];
  const { gateway, sandbox } = await connect(t, { onRequest: (request) => logged.push(request) });
  sandbox.hooks.intercept = async ({ headers }) =>
    new Response(`Bad request: ${headers.get('Authorization')}`, { status: 400 });
  await assert.rejects(gateway.read('WhoAmI'));
  assert.equal(logged[0].errorBody, 'Bad request: Bearer [token]');
});
