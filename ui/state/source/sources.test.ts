import { expect } from '@open-wc/testing';
import { html } from 'lit';
import { press, sees, show, until } from '../../elements.testing.ts';
import {
  CODE,
  itemMapping,
  latin1File,
  runImport,
  startSession,
  textFile,
  workbookFile,
} from '../../host.testing.ts';
import '../../shell/notices.ts';
import { WindowSession } from '../session.ts';
import { readMapping } from './documents.ts';

const week = (number, more = {}) => ({
  name: `Week ${number}`,
  rows: [
    ['Code', 'Name'],
    [`W${number}`, 'Anvil'],
  ],
  ...more,
});
const codes = async (host) => (await host.held('dv_items', 'dv_code')).flat();
const items = (host) => host.held('dv_items', 'dv_code', 'dv_name');
const pick = ({ sources }, name) => sources.select(sources.entries.find((it) => it.sheet === name));
const showNotices = (session) => show(html`<dv-notices .session=${session}></dv-notices>`);

async function reloaded(host) {
  const session = new WindowSession(host);
  await session.start();
  return session;
}

describe('The rows that are chosen', () => {
  it("stay when a mapping names last week's sheet or file, which is offered", async () => {
    const { host, session } = await startSession();
    const mapping = itemMapping(host, { sourceSheet: 'Week 1' });
    await session.addFiles([await workbookFile('old.xlsx', week(1))]);
    await session.addFiles([await workbookFile('new.xlsx', week(2))]);
    await session.openMapping(mapping);
    await runImport(session);
    expect([await codes(host), session.draft.toSave.sourceSheet]).to.eql([['W2'], undefined]);

    await session.addFiles([await workbookFile('all.xlsx', week(4), week(3), week(1))]);
    await pick(session, 'Week 3');
    await session.openMapping(mapping);
    await runImport(session);
    expect([await codes(host), session.draft.toSave.sourceSheet]).to.eql([['W2', 'W3'], 'Week 3']);

    session.open('map');
    await press(await showNotices(session), 'Read "Week 1"');
    await runImport(session);
    expect(await codes(host)).to.eql(['W1', 'W2', 'W3']);
  });

  it('follow a mapping that comes with the file, or off a cover that nobody picked', async () => {
    const { host, session } = await startSession();
    const mapping = itemMapping(host, { sourceSheet: 'Week 1' });
    await session.addFiles([await workbookFile('a.xlsx', week(2), week(1)), mapping]);
    expect(session.sources.selected.sheet).to.equal('Week 1');

    const cover = { name: 'Cover', rows: [['About'], ['Stock']] };
    await session.addFiles([await workbookFile('b.xlsx', cover, week(5))]);
    await pick(session, 'Cover');
    await session.openMapping(itemMapping(host));
    expect(session.sources.selected.sheet).to.equal('Cover');

    const next = await reloaded(host);
    await next.addFiles([await workbookFile('b.xlsx', cover, week(5))]);
    expect(next.sources.selected.sheet).to.equal('Cover');
    await next.openMapping(itemMapping(host));
    await runImport(next);
    expect(await codes(host)).to.eql(['W5']);
  });

  it('are not at first on a hidden or an empty sheet', async () => {
    const { host, session } = await startSession();
    const archive = week(1, { state: 'hidden', tables: [{ name: 'Archive', ref: 'A1:B2' }] });
    const sheets = [archive, week(2, { state: 'veryHidden' }), { rows: [] }, week(3)];
    await session.addFiles([await workbookFile('book.xlsx', ...sheets)]);
    await session.target.chooseTable('dv_items');
    await runImport(session);
    expect(await codes(host)).to.eql(['W3']);
  });

  it('are not changed by a file that was slow to open', async () => {
    const { session } = await startSession();
    await session.addFiles([await workbookFile('book.xlsx', week(1), week(2))]);
    const adding = session.addFiles([textFile('slow.csv', 'Code\nA\n')]);
    await Promise.all([adding, pick(session, 'Week 2')]);
    expect(session.sources.selected.sheet).to.equal('Week 2');

    const slow = await workbookFile('slow.xlsx', week(3));
    await Promise.all(
      [slow, textFile('quick.csv', 'Code\nA\n')].map((it) => session.addFiles([it])),
    );
    expect(session.sources.document.name).to.equal('quick.csv');
  });
});

describe('The settings of one source', () => {
  const SEEDED = { dv_items: ['A', 'B', 'C'].map((dv_code) => ({ dv_code, dv_name: 'Old' })) };
  const DELETES = { conflictMode: 'delete', columns: [CODE] };

  it('reach a file with the same headers, and its encoding only one that is not UTF-8', async () => {
    const { host, session } = await startSession();
    const titled = (row) => `Code,Name\nOld,Example\nCode,Name\n${row}\n`;
    const mapping = itemMapping(host, { encoding: 'windows-1252', headerRow: 3 });
    await session.addFiles([mapping, latin1File('1.csv', titled('A,Müller'))]);
    await runImport(session);

    const next = await reloaded(host);
    for (const file of [
      latin1File('2.csv', titled('B,Müller')),
      latin1File('3.csv', 'name,Code\nMüller,C\n'),
      textFile('4.csv', 'Code,Name\nD,Müller\n'),
    ]) {
      await next.addFiles([file]);
      await runImport(next);
    }
    expect(await items(host)).to.eql([...'ABCD'].map((code) => [code, 'Müller']));
    expect(next.draft.toSave).to.include({ name: 'Mine', encoding: undefined });
  });

  it('do not reach a file with other headers, even under the same name', async () => {
    const { session } = await startSession();
    const { sources } = session;
    await session.addFiles([latin1File('export.csv', 'Stock\nCode,Name\nA,Müller\n')]);
    await sources.select(sources.selected, { encoding: 'windows-1252', headerRow: 2 });
    await session.addFiles([textFile('export.csv', 'Town,Land\nKöln,DE\n')]);
    expect([sources.settings, sources.inspection.rows]).to.eql([{}, [['Köln', 'DE']]]);

    await session.addFiles([latin1File('towns.csv', 'Town\nKöln\n')]);
    expect(sources.error.message).to.include('is not valid utf-8');
  });

  it("keep the user's encoding when a mapping is opened", async () => {
    const { host, session } = await startSession();
    await session.addFiles([latin1File('items.csv', 'Code,Name\nA,\xf8eka\n')]);
    await session.sources.select(session.sources.selected, { encoding: 'windows-1250' });
    await session.openMapping(itemMapping(host, { encoding: 'windows-1252' }));
    await runImport(session);
    expect(await items(host)).to.eql([['A', 'řeka']]);
  });

  it('take a last row from the mapping and from Review, and can drop it again', async () => {
    const { host, session } = await startSession();
    const { draft, sources } = session;
    const file = textFile('items.csv', 'Name,Code\nAnvil,A\nBolt,B\nClamp,C\n');
    await session.addFiles([file, itemMapping(host, { lastRow: -3 })]);
    expect([sources.settings.lastRow, draft.toSave.lastRow]).to.eql([-3, -3]);
    await sources.correct({ lastRow: undefined });
    expect(draft.toSave.lastRow).to.equal(undefined);

    draft.edit({ lastRow: -2 });
    await until(() => sources.document, 'the rows');
    await runImport(session);
    expect([await codes(host), draft.toSave.lastRow]).to.eql([['A', 'B'], -2]);
  });

  it('include the whole sheet, which is offered beside its table', async () => {
    const { host, session } = await startSession();
    const { draft, sources } = session;
    await session.addFiles([
      await workbookFile('book.xlsx', week(1, { tables: [{ name: 'Stock', ref: 'A1:B2' }] })),
    ]);
    expect(sources.selected.table).to.equal('Stock');
    await session.openMapping(itemMapping(host, { wholeSheet: true }));
    expect(sources.inspection.layout.table).to.equal(undefined);
    expect(draft.toSave).to.include({ wholeSheet: true, sourceTable: undefined });

    await sources.select(sources.entries[0]);
    expect(draft.toSave).to.include({ wholeSheet: undefined, sourceTable: 'Stock' });
  });

  const OTHER = textFile('new.csv', 'Code,Name\nB,New\n');
  const WAYS_IN = {
    'a second file': (session) => session.addFiles([OTHER]),
    'another sheet': (session) => pick(session, 'New'),
    'a file after a reload': async ({ host }) => {
      const next = await reloaded(host);
      await next.addFiles([OTHER]);
      return next;
    },
  };
  for (const [way, go] of Object.entries(WAYS_IN)) {
    it(`do not make a Delete of ${way} with other headers, but of one with the same`, async () => {
      const { host, session: first } = await startSession({}, SEEDED);
      const gone = { name: 'Gone', rows: [['Code'], ['A']] };
      const fresh = {
        name: 'New',
        rows: [
          ['Code', 'Name'],
          ['B', 'New'],
        ],
      };
      await first.addFiles([await workbookFile('book.xlsx', gone, fresh)]);
      await first.openMapping(itemMapping(host, DELETES));

      const session = (await go(first)) ?? first;
      await runImport(session);
      expect(session.draft.fileName).to.equal(undefined);
      await session.addFiles([textFile('more.csv', 'code\nC\n')]);
      await runImport(session);
      expect(await items(host)).to.eql([
        ['A', 'Old'],
        ['B', 'New'],
      ]);
    });
  }

  it('are offered for other headers, and an opened mapping waits for its file', async () => {
    const { host, session } = await startSession({}, SEEDED);
    await session.openMapping(itemMapping(host, DELETES));
    await session.addFiles([textFile('wrong.csv', 'Town\nOslo\n')]);
    await session.addFiles([textFile('gone.csv', 'Code,Why\nA,Sold\n')]);
    await runImport(session);

    await session.addFiles([textFile('more.csv', 'Code\nB\n')]);
    session.open('map');
    const notices = await showNotices(session);
    await sees(notices, '"Mine" (delete) was for a source with other headers');
    await press(notices, 'Use it for these rows');
    await runImport(session);
    expect(await codes(host)).to.eql(['C']);
  });

  it("lose none of the user's mappings, and are not replaced by a late suggestion", async () => {
    const { host, session } = await startSession();
    const { draft } = session;
    const files = ['Code', 'Code,Name', 'Code,Region'].map((it) => textFile('a.csv', `${it}\n`));
    await session.target.chooseTable('dv_items');
    for (const [at, file] of files.entries()) {
      await session.addFiles([file]);
      await until(() => draft.origin === 'suggested', 'a suggestion');
      draft.edit({ description: `Number ${at}` });
    }
    await session.addFiles([files[0]]);
    expect(draft.mapping.description).to.equal('Number 0');

    const mapping = await readMapping(itemMapping(host));
    await Promise.all([session.useMapping(mapping, { name: 'a.dvmap.json' }), draft.startAgain()]);
    expect(draft.mapping.name).to.equal('Mine');
  });
});
