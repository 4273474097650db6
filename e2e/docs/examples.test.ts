import assert from 'node:assert/strict';
import { test } from 'node:test';
import { connectClient } from '../../engine/dataverse/client.ts';
import { webApiEnvironment } from '../../engine/dataverse/web-api/web-api-gateway.ts';
import { checkAgainstDataverse, checkStructure } from '../../engine/mapping/check-mapping.ts';
import { looksLikeMapping, looksLikePlan } from '../../engine/mapping/json-file.ts';
import { parseMapping } from '../../engine/mapping/parse-mapping.ts';
import { parsePlan, planWarnings } from '../../engine/run-plan/plan-file.ts';
import { orderFaults } from '../../engine/run-plan/step-order.ts';
import { workspace } from '../workspace.testing.ts';
import { blocksOf, commandsOf, PAGES } from './manual.testing.ts';

test('every mapping and plan in the manual loads with no warning, and fits the sandbox', async (t) => {
  const w = await workspace(t);
  const client = connectClient(webApiEnvironment(w.url, async () => w.sandbox.token));
  const blocks = PAGES.flatMap(blocksOf).filter(({ language }) => language === 'json');
  const documents = blocks.map(({ text }) => JSON.parse(text));
  const mappings = documents.filter(looksLikeMapping).map(parseMapping);
  const plans = documents.filter(looksLikePlan).map((json) => parsePlan(json));
  assert.ok(mappings.length > 0 && plans.length > 0);
  assert.equal(mappings.length + plans.length, documents.filter((it) => it.schemaVersion).length);

  for (const mapping of mappings) {
    assert.deepEqual(checkStructure(mapping), [], mapping.name);
    await checkAgainstDataverse(mapping, client);
  }
  for (const plan of plans) assert.deepEqual([...planWarnings(plan), ...orderFaults(plan)], []);
});

test('the recipes run as they are written', async (t) => {
  const w = await workspace(t);
  for (const { name, text } of blocksOf('docs/recipes.md').filter(({ name }) => name)) {
    const asSaved =
      name === 'preise.csv' ? Buffer.from(text.replaceAll('€', '\x80'), 'latin1') : text;
    await w.write(name, asSaved);
  }
  const printed = [];
  for (const args of commandsOf('docs/recipes.md')) {
    const { code, stdout, stderr } = await w.dvload(...args, '--env', w.url);
    assert.equal(code, 0, stdout + stderr);
    printed.push(stdout);
  }

  assert.deepEqual(w.held('accounts', 'name', 'statecode', 'createdon', 'telephone1'), [
    ['Contoso', 0, '2015-11-20T13:00:00Z', null],
    ['Contoso Berlin', 0, '2019-03-04T08:30:00Z', null],
    ['Fabrikam', 1, '2017-06-01T06:15:00Z', null],
  ]);
  assert.equal(w.sandbox.records('contacts').length, 2);
  assert.deepEqual(w.held('dv_items', 'dv_code', 'dv_name', 'dv_price', 'dv_day', 'dv_active'), [
    ['00017', 'Schraube Größe 6', 1250, '2027-02-01', true],
    ['00018', 'Mutter M8', 0.35, '2027-02-03', false],
  ]);
  assert.match(printed.at(-1), /1 restored/);
});
