import { until } from '../elements.testing.ts';
import { startSession } from '../host.testing.ts';
import { FileMaker } from './file-maker.ts';
import { RecordChoice } from './record-choice.ts';
import { tableFiles } from './table-files.ts';

/** A session whose Export tab has chosen Item. `saved` has the files that its host was given. */
export async function exportSession(records, hostFields = {}) {
  const saved = [];
  const saveFile = async (file) => void saved.push(file);
  const { host, session } = await startSession({ saveFile, ...hostFields }, records);
  const choice = session.part(RecordChoice);
  choice.follow();
  await choice.chooseTable('dv_items');
  await until(() => choice.count.value, 'a count');
  return { host, session, choice, saved };
}

/** The files of an export of Item's codes and names. */
export async function exportItems({ session, saved }, kind) {
  const request = { entitySet: 'dv_items', columns: ['dv_code', 'dv_name'] };
  const make = tableFiles({ ...request, template: kind === 'template' }, kind);
  await session.part(FileMaker).start({ title: 'Items', make });
  return saved.splice(0);
}
