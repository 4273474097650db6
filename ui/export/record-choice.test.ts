import { expect } from '@open-wc/testing';
import { until } from '../elements.testing.ts';
import { FakeHost } from '../host.testing.ts';
import { exportSession } from './export.testing.ts';

const CATEGORY = '00000000-0000-4000-8000-000000000001';
const RECORDS = {
  dv_categories: [{ dv_categoryid: CATEGORY, dv_name: 'Tools' }],
  dv_items: [
    {
      ...{ dv_code: 'A', dv_name: "100% O'Neil", dv_number: 1, dv_priority: 3 },
      ...{ dv_when: '2026-02-28T23:30:00Z', dv_day: '2026-03-01' },
      'dv_CategoryId@odata.bind': `/dv_categories(${CATEGORY})`,
    },
    {
      ...{ dv_code: 'B', dv_name: '100 bolts', dv_number: 5, dv_priority: 1 },
      ...{ dv_when: '2026-03-01T23:30:00Z', dv_day: '2026-03-02' },
    },
    { dv_code: 'C', dv_when: new Date().toISOString() },
  ],
};

async function codesOf(choice, fields) {
  choice.edit({ view: undefined, columns: ['dv_code'], ...fields });
  await until(() => !choice.preview.pending, 'the first rows');
  if (choice.preview.error) throw choice.preview.error;
  return choice.preview.value?.rows.flat().sort().join('');
}

describe('RecordChoice', () => {
  it('finds the records that each condition names', async () => {
    const { choice } = await exportSession(RECORDS);
    choice.chooseZone('Europe/Oslo');
    const cases = [
      ['dv_name', 'contains', "0% O'", 'A'],
      ['dv_name', 'startswith', '100%', 'A'],
      ['dv_name', 'lacks', 'bolt', 'AC'],
      ['dv_name', 'empty', undefined, 'C'],
      ['dv_number', 'gt', '1', 'B'],
      ['dv_priority', 'ne', '3', 'BC'],
      ['dv_categoryid', 'eq', CATEGORY, 'A'],
      ['dv_when', 'on', '2026-03-01', 'A'],
      ['dv_when', 'recent', '2', 'C'],
      ['dv_day', 'until', '2026-03-01', 'A'],
      ['dv_day', 'from', '2026-03-02', 'B'],
      // These are unfinished, and give no records rather than all of them.
      ['dv_number', 'eq', '1.5', undefined],
      ['dv_number', 'eq', '1 or true', undefined],
      ['dv_day', 'on', '0002-03-01', undefined],
      ['dv_name', 'eq', '', undefined],
    ];
    for (const [column, test, value, codes] of cases) {
      const found = await codesOf(choice, { conditions: [{ column, test, value }] });
      expect(found, `${column} ${test} ${value}`).to.equal(codes);
    }
    const conditions = ['A', 'B'].map((value) => ({ column: 'dv_code', test: 'eq', value }));
    expect(await codesOf(choice, { conditions, matchesAny: true })).to.equal('AB');
    expect(await codesOf(choice, { odata: "dv_code eq 'B' or dv_code eq 'C'" })).to.equal('B');
  });

  it('drops an answer that comes after the choice has changed', async () => {
    const { host, choice } = await exportSession(RECORDS);
    const [asked, late] = [Promise.withResolvers(), Promise.withResolvers()];
    host.onRequest = (url) => url.includes('dv_number') && (asked.resolve(), late.promise);
    choice.edit({ view: undefined, columns: ['dv_code'], odata: 'dv_number eq 1' });
    const first = choice.look();
    await asked.promise;
    choice.edit({ odata: "dv_code eq 'C'" });
    late.resolve();
    await first;
    await until(() => choice.count.value, 'a count');
    expect(choice.preview.value.rows).to.eql([['C']]);
  });

  it("keeps its choices in another environment, but for that one's records", async () => {
    const { host, session, choice } = await exportSession(RECORDS);
    const other = await FakeHost.start({ dv_items: [{ dv_code: 'Z' }] });
    const tools = { column: 'dv_categoryid', test: 'ne', value: CATEGORY, name: 'Tools' };
    choice.edit({ columns: ['dv_code'], conditions: [tools] });
    host.become({ environment: other.environment, connect: other.connect });
    await until(() => session.target.connection?.url === other.environment.url, 'the connection');
    choice.follow();
    await until(() => choice.opened.value, 'the table');
    expect([choice.request, choice.view.name]).to.eql([undefined, 'Active Items']);
    expect(choice.unfinished).to.include('Category');
    choice.edit({ conditions: [] });
    await until(() => choice.preview.value, 'the first rows');
    expect(choice.preview.value.rows).to.eql([['Z']]);
  });
});
