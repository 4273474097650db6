import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseMapping } from '../mapping/parse-mapping.ts';
import { withStep } from './edit-plan.ts';
import { formatPlan, parsePlan, parsePlanText, planWarnings } from './plan-file.ts';
import { orderFaults, stepRows } from './step-order.ts';

const planOf = (steps, more = {}) =>
  parsePlan({
    schemaVersion: 1,
    name: 'Plan',
    steps: Object.entries(steps).map(([id, it]) => ({ id, mapping: 'm', workbook: 'w', ...it })),
    ...more,
  });
const rowsOf = (plan) => stepRows(plan.steps).map((row) => row.map(({ id }) => id).join(' '));
const link = (fromStep) => [{ fromStep, lookupTarget: 'parent', keyAttribute: 'code' }];

test('stages are barriers, and dependencies and links order the steps within one', () => {
  const plan = planOf({
    late: { stage: 5 },
    child: { stage: 1, alternateKeyLinks: link('a') },
    a: { stage: 1 },
    b: {},
    last: { dependsOn: ['late'] },
  });
  assert.deepEqual(rowsOf(plan), ['a b', 'child', 'late', 'last']);
});

test('the older form runs in order', () => {
  const run = { mapping: 'm', workbook: 'w' };
  const plan = parsePlan({ stopOnError: false, runs: [run, run, run] }, 'night');
  assert.deepEqual([plan.name, plan.stopOnError], ['night', false]);
  assert.deepEqual(rowsOf(plan), ['run-1', 'run-2', 'run-3']);
});

test('a cycle is named, also where a stage closes it', () => {
  const faultOf = (steps) => orderFaults(planOf(steps)).join();
  const needs = (id) => ({ dependsOn: [id] });
  assert.match(
    faultOf({ x: needs('a'), a: needs('b'), b: { alternateKeyLinks: link('a') } }),
    /: a → b → a\./,
  );
  assert.match(faultOf({ a: needs('a') }), /a → a/);
  assert.match(faultOf({ a: { stage: 1, ...needs('b') }, b: { stage: 2 } }), /a → b → a.*stage/);
  assert.match(
    faultOf({ accounts: {}, b: needs('acounts') }),
    /unknown step "acounts".*"accounts"/,
  );
});

test('a fault names its path, and unknown fields are kept with a warning', () => {
  assert.throws(
    () => planOf({ a: { overrides: { concurrency: 99 } } }),
    /steps\[0\]\.overrides\.concurrency/,
  );
  assert.throws(() => planOf({ a: {} }, { schemaVersion: 2 }), /newer dvload/);
  const plan = parsePlanText(formatPlan(planOf({ a: { dependencies: ['b'] } })));
  assert.deepEqual(plan.steps[0].dependencies, ['b']);
  assert.match(planWarnings(plan).join(), /dependencies.*dependsOn/);
});

test('the steps that name a step follow its renaming and its removal', () => {
  const plan = planOf({ a: {}, b: { dependsOn: ['a'], alternateKeyLinks: link('a') } });
  const [a] = plan.steps;
  const named = ({ steps }) => [steps.at(-1).dependsOn, steps.at(-1).alternateKeyLinks];
  assert.deepEqual(named(withStep(plan, a, { ...a, id: 'z' })), [['z'], link('z')]);
  assert.deepEqual(named(withStep(plan, a, undefined)), [[], []]);
});

test('a mapping given for a plan, or a plan for a mapping, is named as what it is', () => {
  assert.throws(
    () => parsePlan({ targetEntitySet: 'accounts' }),
    /a mapping, not a run plan.*dvload run"/,
  );
  assert.throws(() => parseMapping({ steps: [] }), /a run plan, not a mapping.*dvload run-all/);
});
