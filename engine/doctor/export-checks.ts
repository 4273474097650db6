// The reads that only an export makes.
import { expect, NotShown } from '../dataverse/contract/breach.ts';
import type { Json } from '../dataverse/gateway.ts';
import { firstOfTable, idAfter, pathOfRange } from '../export/records/read-table.ts';
import { readView } from '../export/records/read-view.ts';
import { ViewQuery } from '../export/records/view-query.ts';
import { listViews } from '../export/views.ts';
import { skipped, type Check } from './check.ts';
import type { Subject } from './subject.ts';

export const EXPORT_CHECKS: readonly Check<Subject>[] = [
  {
    id: 'views',
    title: 'Views',
    needs: ['records'],
    without: 'An export cannot use a view. Choose columns and a filter. Loads are not affected.',
    async run(subject) {
      const [{ client }, table] = [subject, await subject.table()];
      const views = await listViews(client, table);
      const usual = views.find(({ isDefault }) => isDefault);
      if (views.length === 0) throw new NotShown('The table has no view.');
      if (!usual) return undefined;
      const read = { client, table, columns: [], view: new ViewQuery(usual, table) };
      const firstTwo = async (pageSize: number): Promise<string> => {
        const ids: string[] = [];
        for await (const records of readView(read, pageSize)) {
          if (ids.push(...records.map(({ id }) => id)) >= 2) break;
        }
        return ids.slice(0, 2).join();
      };
      const isPaged = (await firstTwo(1)) === (await firstTwo(2));
      expect(isPaged, "A view's second page did not follow its first.");
      return undefined;
    },
  },
  {
    id: 'ranges',
    title: 'Reading a table in ranges',
    needs: ['records'],
    without: 'A large export reads one page at a time, which is slower.',
    async run({ client, sample }) {
      const { table } = await sample();
      if (table.elastic || table.virtual) return skipped('This table is read one page at a time.');
      const read = { client, table, columns: [] };
      const [from, to] = (await firstOfTable(read, 2)).map(({ id }) => id);
      if (to === undefined) return skipped('There are too few records to try it on.');
      const found = [await idAfter(read, undefined, 2), await idAfter(read, from, 1)];
      const { value } = await client.read(`${pathOfRange(read, { from, to })}&$top=2`);
      const between = (value as Json[]).map((row) => row[table.primaryId]);
      expect(
        between.length === 1 && [...found, ...between].every((id) => id === to),
        'Dataverse does not compare ids in the order that it sorts them in.',
      );
      return undefined;
    },
  },
];
