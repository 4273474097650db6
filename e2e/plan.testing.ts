import { byCode, CODE, lookup, NAME, numbered } from './workspace.testing.ts';

export const PLAN = 'night.dvplan.json';
export const LINK = { fromStep: 'parents', lookupTarget: 'dv_CategoryId', keyAttribute: 'dv_code' };

export const step = (id, more = {}) => ({
  id,
  mapping: `${id}.dvmap.json`,
  workbook: `${id}.csv`,
  ...more,
});

export const writePlan = (w, steps, more = {}) =>
  w.write(PLAN, JSON.stringify({ schemaVersion: 1, name: 'Night', steps, ...more }));

/** Ten categories, and items that are inserted with no key, each under one of them. */
export async function family(w, total = 30) {
  const children = numbered(total).map(({ Name }, at) => ({ Name, Category: `C${at % 10}` }));
  const category = lookup('Category', 'dv_CategoryId', 'dv_categories', 'alternateKey', {
    keyAttribute: 'dv_code',
  });
  await w.mapping(
    byCode('dv_categories', 'upsert', { columns: [CODE, NAME] }),
    'parents.dvmap.json',
  );
  await w.mapping(
    { targetEntitySet: 'dv_items', columns: [NAME, category], batchSize: 20 },
    'children.dvmap.json',
  );
  await w.csv(numbered(10), 'parents.csv');
  await w.csv(children, 'children.csv');
  await writePlan(w, [step('children', { alternateKeyLinks: [LINK] }), step('parents')]);
  return children
    .map(({ Name, Category }) => [Name, Category])
    .sort(([a], [b]) => (a < b ? -1 : 1));
}

/** Each item's name, with its category's code. */
export function familyIn(w) {
  const codes = new Map(w.held('dv_categories', 'dv_categoryid', 'dv_code'));
  return w
    .held('dv_items', 'dv_name', '_dv_categoryid_value')
    .map(([name, id]) => [name, codes.get(id)]);
}

/** Writes a plan that runs each `[mapping, rows, step's fields]` in turn. */
export async function planOf(w, ...loads) {
  for (const [at, [mapping, rows]] of loads.entries()) {
    await w.mapping(mapping, `s${at}.dvmap.json`);
    await w.csv(rows, `s${at}.csv`);
  }
  await writePlan(
    w,
    loads.map(([, , more], at) => step(`s${at}`, { stage: at + 1, ...more })),
  );
}
