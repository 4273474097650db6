import assert from 'node:assert/strict';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { toolServer } from '../sidecar/mcp/server.ts';
import { PROGRAM, SHORT_LIVED } from './program.testing.ts';

const LONGEST_RESULT = 30_000;

/** The SDK's own client on `dvload mcp`, which is started in a workspace's folder. */
export async function connectMcp(t, w, ...flags) {
  const client = new Client({ name: 'test', version: '1' });
  const faults = [];
  client.onerror = (error) => faults.push(error.message);
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [...SHORT_LIVED, PROGRAM, 'mcp', ...flags],
    cwd: w.folder,
    env: w.env,
    stderr: 'ignore',
  });
  await client.connect(transport);
  // The client has no public way to show what it was sent.
  const received = [];
  transport._process.stdout.on('data', (bytes) => received.push(bytes));
  t.after(() => client.close());
  return {
    ...callsOf(client, w, () => Buffer.concat(received.splice(0)).toString()),
    /** Lines of standard output that were not the protocol. */
    noise: () => faults.filter((fault) => !/unknown (token|message ID)/.test(fault)),
  };
}

/** The same client on a server in this process, which takes whole paths. */
export async function connectMcpInProcess(t, w, { readOnly = false } = {}) {
  process.env.DVLOAD_ACCESS_TOKEN = w.env.DVLOAD_ACCESS_TOKEN;
  t.after(() => delete process.env.DVLOAD_ACCESS_TOKEN);
  const [near, far] = InMemoryTransport.createLinkedPair();
  await toolServer(readOnly, t.signal).connect(far);
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(near);
  t.after(() => client.close());
  return callsOf(client, w, () => '');
}

function callsOf(client, w, takeReceived) {
  /** Every result is checked for what holds of them all. */
  async function call(name, args, options = undefined) {
    const result = await client.callTool({ name, arguments: args }, undefined, options);
    const [{ text }] = result.content;
    assert.ok(text.length <= LONGEST_RESULT, `${name} gave ${text.length} characters`);
    for (const secret of [w.env.DVLOAD_ACCESS_TOKEN, 'hush']) assert.ok(!text.includes(secret));
    assert.doesNotMatch(takeReceived(), /[\x7f-\x9f\u2028\u202e]/);
    if (result.structuredContent) assert.deepEqual(JSON.parse(text), result.structuredContent);
    return { ...result.structuredContent, isError: result.isError, text };
  }

  return {
    client,
    call,
    async refused(name, args, pattern) {
      const { isError, error, text } = await call(name, args);
      assert.equal(isError, true, text);
      assert.match(error ? `${error.code} ${error.message}` : text, pattern);
    },
  };
}
