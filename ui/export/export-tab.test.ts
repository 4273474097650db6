import { expect } from '@open-wc/testing';
import { html } from 'lit';
import { choose, control, expectAccessible, keys, press } from '../elements.testing.ts';
import { sees, show, texts, type, until } from '../elements.testing.ts';
import { itemMapping, textFile } from '../host.testing.ts';
import './export-tab.ts';
import { exportSession } from './export.testing.ts';

const ITEMS = {
  dv_items: ['Bolt', 'Nut', 'Bolt cutter'].map((name, at) => ({
    dv_code: `C${at}`,
    dv_name: name,
  })),
};

const showTab = (session) => show(html`<dv-export-tab .session=${session}></dv-export-tab>`);

async function openTab() {
  const opened = await exportSession(ITEMS);
  return { ...opened, tab: await showTab(opened.session) };
}

async function enter(tab, name, text) {
  await type(tab, name, text);
  await keys('Enter');
}

describe('dv-export-tab', () => {
  it('shows what a filter leaves, keeps the choices, and saves CSV with its mapping', async () => {
    const { session, saved, tab: first } = await openTab();
    await press(first, 'Columns');
    await press(first, 'Remove the column Created On');
    await enter(first, 'Filter by a column', 'dv_name');
    await sees(first, 'Give the condition on Name a value');
    expect(control(first, 'Export the records').disabled).to.equal(true);
    await type(first, 'Value for Name', 'Bolt');
    await sees(first, '2 records, 3 columns');
    await expectAccessible(first);
    first.remove();

    const tab = await showTab(session);
    expect(texts(tab, 'tbody td:nth-child(2)')).to.eql(['Bolt', 'Bolt cutter']);
    await press(tab, 'CSV file');
    await press(tab, 'Export 2 records');
    await sees(tab, 'together with the mapping');
    await expectAccessible(tab);
    expect(saved.map(({ name }) => name)).to.eql(['dv_items.csv', 'dv_items.dvmap.json']);
    expect(await saved[0].blob.text()).to.match(
      /^Name,Code,Category,.*\r\nBolt,C0,.*\r\nBolt cutter,C2,.*\r\n$/,
    );
    expect(session.target.entitySet).to.equal(undefined);
  });

  it('names the nearest column of a filter, and offers the way out', async () => {
    const { tab } = await openTab();
    await press(tab, 'Filter with OData');
    await enter(tab, 'OData filter', 'dv_nmae eq null');
    await sees(tab, 'The nearest is "dv_name"');
    expect(texts(tab, '[role=alert] button')).to.eql(['Remove the OData filter']);
    await press(tab, 'Remove the OData filter');
    await sees(tab, 'Export 3 records');
    await choose(tab, 'View', 'Inactive Items');
    await sees(tab, 'There are no such records');
  });

  it('saves no file after a cancel or a failure, and a whole one on the next try', async () => {
    const { host, saved, tab } = await openTab();
    const [asked, held] = [Promise.withResolvers(), Promise.withResolvers()];
    const onRecords = (act) => (host.onRequest = (url) => url.includes('fetchXml') && act());
    onRecords(() => (asked.resolve(), held.promise));
    await press(tab, 'Export 3 records');
    await asked.promise;
    await press(tab, 'Cancel');
    held.resolve();
    await sees(tab, 'The export was cancelled');

    host.onRequest = (url, init) => url.includes('/dv_items?') && (init.method = 'DELETE');
    await press(tab, 'Export 3 records');
    await sees(tab, 'Try again');
    await sees(tab, 'No file was saved. ');
    expect(saved).to.eql([]);

    onRecords(() => {});
    await press(tab, 'Try again');
    await until(() => saved.length > 0, 'a file');
    expect(saved.map(({ name }) => name)).to.eql(['dv_items.xlsx']);
  });

  it('exports the files of a plan, once it has every mapping', async () => {
    const { host, saved, tab } = await openTab();
    const steps = [{ id: 'items', mapping: 'items.dvmap.json', workbook: 'data/items.csv' }];
    const plan = { schemaVersion: 1, name: 'Reference', steps };
    await press(tab, 'Export by a mapping or a plan');
    host.picked = [textFile('reference.dvplan.json', JSON.stringify(plan))];
    await press(tab, 'Open a mapping or a plan');
    await sees(tab, 'Open items.dvmap.json');
    host.picked = [itemMapping(host)];
    await press(tab, 'Open a mapping or a plan');
    await sees(tab, 'data/items.csv');
    await expectAccessible(tab);
    await press(tab, 'Export the file');
    await until(() => saved.length > 0, 'a file');
    expect([saved[0].name, await saved[0].blob.text()]).to.eql([
      'items.csv',
      'Code,Name\r\nC0,Bolt\r\nC1,Nut\r\nC2,Bolt cutter\r\n',
    ]);
  });
});
