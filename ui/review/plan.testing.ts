// A small plan, with one line of each kind.
const column = (name, displayName, position) => ({
  column: { name, displayName, type: 'string', maxLength: 100 },
  labels: [displayName],
  positions: [position],
  isKey: position === 0,
});

export const LAYOUT = {
  tables: [],
  columns: [column('code', 'Code', 0), column('name', 'Name', 1), column('city', 'City', 2)],
};

const row = (index, ...cells) => ({ index, number: index + 2, cells });

function written(action, source, values, old = undefined) {
  const altered = old && Object.keys(values);
  const change = {
    purpose: 'row',
    action,
    table: 'item',
    id: `id-${source.index}`,
    values,
    old,
    altered,
  };
  return { action, row: source, change };
}

export const LINES = {
  create: written('create', row(0, 'A', 'Anvil', 'Oslo'), {
    code: 'A',
    name: 'Anvil',
    city: 'Oslo',
  }),
  update: written('update', row(1, 'B', 'Bolt', 'Bern'), { city: 'Bern' }, { city: 'Basel' }),
  clear: written('update', row(2, 'C', null, 'Cork'), { name: null }, { name: 'Clamp' }),
  unchanged: { action: 'unchanged', row: row(3, 'D', 'Drill', 'Delft') },
  failed: {
    action: 'failed',
    row: row(4, 'E', 'Easel', 'Erewhon'),
    problems: [{ column: 'City', value: 'Erewhon', cause: 'is not a city.' }],
  },
  delete: {
    action: 'remove',
    change: {
      purpose: 'removal',
      action: 'delete',
      table: 'item',
      id: 'id-gone',
      values: {},
      old: { code: 'F', name: 'File' },
    },
  },
};
