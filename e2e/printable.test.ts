import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Hono } from 'hono';
import { listen } from '../sidecar/system/listen.ts';
import { byCode, CODE, column, MAPPING, workspace } from './workspace.testing.ts';

const CELL = 'a\x1b[2J\x9b\x7f\u202e\u2066\u2028\r\nDone.';
const SHOWN = String.raw`a\u001b[2J\u009b\u007f\u202e\u2066\u2028\r\nDone.`;
const HEADER = 'Name\u202e\x9b';
const PERSIAN = 'می\u200cخواهم';

function assertHarmless(...texts) {
  for (const text of texts) {
    assert.doesNotMatch(text, /[^\n\P{Cc}]|[\u2028\u202e\u2066]/u);
    assert.doesNotMatch(text, /^ *Done/m);
  }
}

test('control characters in a file are escaped in all that is printed, logged and posted', async (t) => {
  const w = await workspace(t);
  const posted = [];
  const routes = new Hono().post('*', async (c) => c.json(posted.push((await c.req.json()).text)));
  const hook = await listen(routes, { port: 0, ifBusy: '' });
  t.after(() => hook.close());
  w.sandbox.hooks.plugin = ({ values }) =>
    values.dv_code === 'A' ? `No ${values.dv_name}` : undefined;
  await w.mapping(
    byCode('dv_items', 'upsert', {
      name: CELL,
      notifyUrl: `http://127.0.0.1:${hook.port}/`,
      columns: [CODE, column(HEADER, 'dv_name')],
    }),
  );
  await w.csv([
    { Code: 'A', [HEADER]: CELL },
    { Code: 'B', [HEADER]: PERSIAN },
  ]);

  await t.test("a summary, with Dataverse's words, its log and its webhook", async () => {
    const { stdout, stderr } = await w.dvload('run', MAPPING, '-w', 'rows.csv');
    assert.deepEqual(w.held('dv_items', 'dv_code', 'dv_name'), [['B', PERSIAN]]);
    assert.ok(stdout.includes(`No ${SHOWN}`), stdout);
    const log = await w.read(/^Log: (.*)/m.exec(stdout)[1]);
    assert.equal(JSON.parse(log.trimEnd().split('\n').at(-1)).sourceRow[HEADER], CELL);
    assert.ok(posted[0].includes(SHOWN));
    assertHarmless(stdout, stderr, log, ...posted);
  });

  await t.test('a grid keeps its columns in line', async () => {
    const { stdout } = await w.dvload('inspect', 'rows.csv');
    assert.match(stdout, /^Column {12}Holds\nCode {14}\S.*\nName\\u202e\\u009b {2}\S/m);
    assert.ok(stdout.includes(PERSIAN));
    assertHarmless(stdout);
  });

  await t.test('a refusal keeps its list, and its JSON has the text as it is', async () => {
    await w.csv([{ Cod: 'A', [`${HEADER}s`]: 'a' }]);
    const { stdout, stderr, json } = await w.run('rows.csv');
    assert.match(stderr, /does not fit the mapping:\n {2}- .*\n {2}- .*Name\\u202e\\u009b/);
    assert.ok(json.error.message.includes(HEADER));
    assertHarmless(stdout, stderr, ...posted);
  });
});
