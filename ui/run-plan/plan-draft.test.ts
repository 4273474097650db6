import { expect } from '@open-wc/testing';
import { html } from 'lit';
import { press, sees, show, until } from '../elements.testing.ts';
import { CODE, itemMapping, mappedSession, NAME, startSession, textFile } from '../host.testing.ts';
import { PlanDraft } from './plan-draft.ts';
import { PlanRunner } from './plan-runner.ts';
import './plan-tab.ts';

const exportOf = (code) => textFile('export.csv', `Code,Name\n${code},Anvil\n`);
const codes = async (host, table = 'dv_items') => (await host.held(table, 'dv_code')).flat();
const sourcesOf = (draft) => draft.plan.steps.map(({ workbook }) => workbook);

async function run(session) {
  await session.part(PlanRunner).preview();
  await session.part(PlanRunner).confirm();
}

async function startPlan() {
  const { host, session } = await startSession();
  const plain = itemMapping(host, { targetEntitySet: 'dv_plainitems' });
  return { host, session, draft: session.part(PlanDraft), plain };
}

describe('PlanDraft', () => {
  it('keeps two imports of one file name apart, and one file as one', async () => {
    const { host, session } = await mappedSession('Code,Name\n');
    const draft = session.part(PlanDraft);
    for (const code of ['A', 'B', 'A']) {
      await session.addFiles([exportOf(code)]);
      await until(() => session.canOpen('review'), 'a mapping');
      await draft.addImport();
    }
    expect(sourcesOf(draft)).to.eql(['export.csv', 'folder-2/export.csv', 'export.csv']);
    await run(session);
    expect(await codes(host)).to.eql(['A', 'B']);
  });

  it('makes a step of each mapping and source that are added under one name', async () => {
    const { host, session, draft, plain } = await startPlan();
    await draft.addFiles([itemMapping(host), exportOf('A')]);
    await draft.addFiles([plain, exportOf('B')]);
    await run(session);
    expect([await codes(host), await codes(host, 'dv_plainitems')]).to.eql([['A'], ['B']]);
  });

  it("changes one step's files when they are chosen there", async () => {
    const { host, session, draft, plain } = await startPlan();
    await draft.addFiles([itemMapping(host), itemMapping(host), exportOf('A')]);
    const [, step] = draft.plan.steps;
    await Promise.all([
      draft.choose(step, 'workbook', exportOf('B')),
      draft.choose(step, 'mapping', plain),
    ]);
    await run(session);
    expect([await codes(host), await codes(host, 'dv_plainitems')]).to.eql([['A'], ['B']]);
  });

  it("fills an opened plan's steps by name, takes a corrected file, and picks none of two", async () => {
    const { host, session, draft } = await startPlan();
    const steps = [{ id: 'items', mapping: 'maps/items.dvmap.json', workbook: 'in/export.csv' }];
    const plan = textFile('a.dvplan.json', JSON.stringify({ schemaVersion: 1, name: 'A', steps }));
    await session.attend(() => draft.addFiles([plan, exportOf('A'), exportOf('B')]));
    expect(session.action.error.message).to.include('several files called export.csv');

    expect(await draft.addFiles([itemMapping(host), exportOf('A')])).to.equal(undefined);
    expect(await draft.addFiles([itemMapping(host), exportOf('C')])).to.include('in "items"');
    await run(session);
    expect([sourcesOf(draft), await codes(host)]).to.eql([['in/export.csv'], ['C']]);
  });

  it('shows no preview of a plan that was changed meanwhile', async () => {
    const { host, session, draft } = await startPlan();
    await draft.addFiles([itemMapping(host), exportOf('A')]);
    const previewing = session.part(PlanRunner).preview();
    draft.editStep(draft.plan.steps[0], undefined);
    await previewing;
    expect(session.part(PlanRunner).attempt.state).to.equal('idle');
  });

  it("lists a step's replacements in the preview, where they can be removed", async () => {
    const { host, session, draft } = await startPlan();
    const columns = [CODE, { ...NAME, valueMap: { Anvil: 'Bolt' } }];
    await draft.addFiles([itemMapping(host, { columns }), exportOf('A')]);
    const runner = session.part(PlanRunner);
    await runner.preview();
    const tab = await show(html`<dv-plan-tab .session=${session}></dv-plan-tab>`);
    await sees(tab, 'Name: “Anvil” becomes “Bolt”');

    await press(tab, 'Remove the replacement for Anvil');
    await until(() => runner.attempt.state === 'done', 'a new preview');
    await runner.confirm();
    expect(await host.held('dv_items', 'dv_name')).to.eql([['Anvil']]);
  });
});
