import assert from 'node:assert/strict';
import { test } from 'node:test';
import { editedAccounts, exportOf, ID, MODIFIED } from '../../e2e/dynamics-export.testing.ts';
import { exportRig } from '../plan/load-back/export.testing.ts';

test('columns are found by header, whatever was moved, deleted, repeated or added', async (t) => {
  const rig = await exportRig(t);
  rig.sandbox.seed('contacts', [{ lastname: 'Contoso' }]);
  const file = exportOf(
    rig.sandbox,
    'contact',
    [
      ['fullname', ' Name'],
      ['lastname', 'Name'],
      ['jobtitle', 'Gelöscht'],
      ['emailaddress1', 'E-Mail & Co: 100% = gut'],
      ['emailaddress1', 'E-Mail & Co: 100% = gut'],
      ['emailaddress1', 'E-Mail2'],
      ['telephone1', 'Telefon'],
      ['mobilephone', 'Telefon'],
      ['a_1f.name', 'Firma'],
      ['modifiedon', 'Geändert am'],
    ],
    'Europe/Berlin',
  );
  file.headers = [...file.headers.filter((header) => header !== 'Gelöscht').reverse(), 'Job Title'];
  const { mapping, notes } = await rig.suggest(file);
  assert.deepEqual(
    mapping.columns.map(({ source, target }) => [source, target]),
    [
      ['E-Mail & Co: 100% = gut', 'emailaddress1'],
      ['Name', 'lastname'],
      [ID, 'contactid'],
    ],
  );
  assert.equal(mapping.exportModifiedOn, MODIFIED);
  assert.deepEqual(
    notes.map((note) => note.replace(', and is not loaded.', '')),
    [
      '"Geändert am" is read-only',
      '"Firma" belongs to a related table',
      '"Telefon" stands for both telephone1 and mobilephone',
      '"E-Mail2" repeats "E-Mail & Co: 100% = gut"',
      '" Name" is read-only',
      '"Job Title" was not a part of the export',
    ],
  );

  file.headers = file.headers.filter((header) => header !== ID);
  await assert.rejects(rig.suggest(file), /hidden column for the id has been deleted/);
});

const rules = (bias, daylight = [0, 0], standard = [0, 0]) => ({
  timezonebias: bias,
  timezonedaylightbias: -60,
  timezonedaylightmonth: daylight[0],
  timezonedaylightday: daylight[1],
  timezonestandardmonth: standard[0],
  timezonestandardday: standard[1],
});

for (const [zone, userSettings] of Object.entries({
  UTC: {},
  'Europe/London': rules(0, [3, 5], [10, 5]),
  'America/New_York': rules(300, [3, 2], [11, 1]),
  'Australia/Sydney': rules(-600, [10, 1], [4, 1]),
  'Asia/Kolkata': rules(-330),
})) {
  test(`the signed-in user's zone is proposed: ${zone}`, async (t) => {
    const rig = await exportRig(t, { userSettings });
    const { mapping, notes } = await rig.suggest(exportOf(rig.sandbox, 'contact', []));
    assert.deepEqual([mapping.timeZone, notes], [zone, []]);
  });
}

test("Modified On corrects the zone of a colleague's export, and refuses a wrong one", async (t) => {
  const rig = await exportRig(t);
  rig.clock.set('2026-01-10T08:00:00Z');
  rig.sandbox.seed('accounts', [{ name: 'In winter' }]);
  rig.clock.set('2026-07-01T08:00:00Z');
  const { file, ids } = editedAccounts(rig.sandbox, 'Europe/London');
  await rig.change(`accounts(${ids[0]})`, { description: 'Called' });
  const { mapping, notes } = await rig.suggest(file);
  assert.equal(mapping.timeZone, 'Europe/London');
  assert.match(notes.at(-1), /not in Europe\/Berlin/);
  // UTC is right for the winter's row, and would shift every time in summer.
  await assert.rejects(rig.load(file, { mapping: { ...mapping, timeZone: 'UTC' } }), {
    code: 'MAPPING',
    message: /not in UTC.* Europe\/London/,
  });
});

test('a mapping that does not suit the export is refused, or warned of', async (t) => {
  const rig = await exportRig(t);
  const { file } = editedAccounts(rig.sandbox, 'Europe/Berlin');
  const { mapping } = await rig.suggest(file);
  const load = (fields) => rig.load(file, { mapping: { ...mapping, ...fields }, dryRun: true });
  await assert.rejects(load({ conflictMode: 'sync' }), /needs "conflictMode": "upsert"/);
  await assert.rejects(load({ upsertKey: ['name'] }), /matched on their hidden id/);
  await assert.rejects(load({ exportModifiedOn: 'When' }), /no column "When".*"exportModifiedOn"/);
  const fewer = await load({ columns: mapping.columns.slice(0, -1) });
  assert.match(fewer.warnings.join(), /Edits under "City" are not mapped/);
  const plain = await load({ exportModifiedOn: undefined });
  assert.match(plain.warnings.join(), /does not look for records that have changed/);
});
