import { expect } from '@open-wc/testing';
import { html } from 'lit';
import { parseMappingText } from '../../../engine/mapping/parse-mapping.ts';
import { control, press, sees, show, textOf, until } from '../../elements.testing.ts';
import { exportItems, exportSession } from '../../export/export.testing.ts';
import { itemMapping, startSession, textFile } from '../../host.testing.ts';
import '../../shell/app.ts';

const ITEMS = { dv_items: [{ dv_code: 'C0', dv_name: 'Bolt' }] };
const showApp = (session) => show(html`<dv-app .session=${session}></dv-app>`);
const reviewed = (session) => until(() => session.review.attempt.state === 'done', 'the review');

describe("loading dvload's own export back", () => {
  it("goes to Review with the file's mapping, although the last one fits", async () => {
    const opened = await exportSession(ITEMS);
    const { host, session } = opened;
    const last = parseMappingText(await itemMapping(host, { lastRow: -2 }).blob.text());
    // As a workbook's own is recalled.
    session.draft.keep(last, 'own');
    await session.target.chooseTable('dv_items');
    await session.addFiles(await exportItems(opened, 'xlsx'));
    await reviewed(session);
    const { load, result } = session.review.attempt.value;
    expect([load.mapping.name, result.unchanged]).to.eql(['Load back dv_items', 1]);

    const app = await showApp(session);
    for (const step of ['map', 'source']) {
      session.open(step);
      await sees(app, step === 'map' ? "Load dvload's export back" : '1 row, 2 columns');
      expect(session.step).to.equal(step);
      expect(textOf(app))
        .to.include('Bolt')
        .and.not.match(/[\u2800-\u28ff]|dvload (id|original|lists)/);
    }
  });

  it('stops at a file from another environment, and offers the switch', async () => {
    const there = await exportSession(ITEMS);
    const [[workbook], [template]] = [
      await exportItems(there, 'xlsx'),
      await exportItems(there, 'template'),
    ];
    const accounts = {
      session: async () => ({ state: 'signed-in' }),
      clouds: async () => [],
      profiles: async () => [],
    };
    const { host, session } = await startSession({ accounts });
    const here = host.connect;
    host.connect = (url) => (url === host.environment.url ? here() : there.host.connect());
    const app = await showApp(session);
    const name = new URL(there.host.environment.url).host;
    for (const file of [template, workbook]) {
      await session.addFiles([file]);
      await sees(app, `This file came from ${name}, but the environment is Sandbox`);
      await until(() => session.canOpen('review'), 'a mapping');
      await app.updateComplete;
      expect([session.step, !!control(app, 'Review it for')]).to.eql(['source', file === template]);
    }
    await press(app, `Switch to ${name}`);
    await reviewed(session);
    expect(session.review.attempt.value.result.unchanged).to.equal(1);
  });

  it('creates rows that are in doubt for one review only', async () => {
    const opened = await exportSession(ITEMS);
    const { host, session } = opened;
    const [csv, mapping] = await exportItems(opened, 'csv');
    const exported = await csv.blob.text();
    const app = await showApp(session);
    const drop = async (name, ...more) => {
      session.open('source');
      await session.addFiles([textFile(csv.name, `${exported},${name},,\r\n`), ...more]);
    };
    await drop('Nut');
    await sees(app, 'does not hold its mapping');
    await session.addFiles([mapping]);
    await reviewed(session);
    await session.confirm();

    await drop('Nuts');
    await sees(app, 'might be an edit');
    expect(textOf(app)).not.to.include('--repeated-rows');
    await press(app, 'Create them as new records');
    await sees(app, 'Create 1');
    await session.confirm();
    expect((await host.held('dv_items', 'dv_name')).flat()).to.eql(['Bolt', 'Nut', 'Nuts']);

    await drop('Nutty');
    await sees(app, 'might be an edit');
  });
});
