import { expect } from '@open-wc/testing';
import { html } from 'lit';
import {
  all,
  choose,
  control,
  expectAccessible,
  press,
  sees,
  show,
  textOf,
  texts,
} from '../elements.testing.ts';
import { startSession, textFile } from '../host.testing.ts';
import '../shell/app.ts';

/** Within the app, which is what takes a drop. */
async function showStep() {
  const { host, session } = await startSession();
  const app = await show(html`<dv-app .session=${session}></dv-app>`);
  return { host, step: all(app, 'dv-source-step')[0] };
}

/** Whether the page took the drop, which keeps the browser from opening the file itself. */
function drop(step, ...files) {
  const dataTransfer = new DataTransfer();
  for (const { name, blob } of files) dataTransfer.items.add(new File([blob], name));
  const options = { dataTransfer, bubbles: true, composed: true, cancelable: true };
  return !step.dispatchEvent(new DragEvent('drop', options));
}

const ITEMS = textFile('items.csv', 'Code;Name\nA1;Anvil\nB2;Bolt\n');

describe('dv-source-step', () => {
  it('asks for a file before it goes on', async () => {
    const { step } = await showStep();
    expect(textOf(step)).to.include('Drop Excel or CSV files here');
    expect(control(step, 'Next').disabled).to.equal(true);
    await expectAccessible(step);
  });

  it('shows the first rows of a dropped file, and reads it again when corrected', async () => {
    const { step } = await showStep();
    expect(drop(step, ITEMS)).to.equal(true);
    await sees(step, '2 rows, 2 columns');
    expect(texts(step, 'tbody tr')).to.eql(['2 A1 Anvil', '3 B2 Bolt']);
    expect(control(step, 'Next').disabled).to.equal(false);
    await expectAccessible(step);

    await choose(step, 'Delimiter', 'Comma');
    await sees(step, '2 rows, 1 column');
    expect(texts(step, 'tbody tr')).to.eql(['2 A1;Anvil', '3 B2;Bolt']);
  });

  it('says which rows are left out, and asks about those that are unclear', async () => {
    const { step } = await showStep();
    drop(step, textFile('items.csv', 'Name,Code\nAnvil,A1\nBolt,B2\n,\nClamp,\n'));
    await sees(step, 'row 5 ("Clamp") may be a footer or a record');
    await expectAccessible(step);
    await press(step, 'Leave out row 5');
    await sees(step, 'Row 5 is below “Last row”');
    expect(control(step, 'Last row').value).to.equal('-2');
  });

  it('says why a file is refused, and keeps the one that came with it', async () => {
    const { step } = await showStep();
    drop(step, textFile('broken.xlsx', 'PK\x03\x04 and no more'), ITEMS);
    await sees(step, '2 rows, 2 columns');

    expect(texts(step, '[role=alert]').join()).to.include('broken.xlsx');
    expect(all(step, '[type=radio]')).to.have.length(1);
  });

  it('adds the files that are picked, and moves to another when the chosen one is removed', async () => {
    const { host, step } = await showStep();
    host.picked = [ITEMS, textFile('towns.csv', 'Town\nOslo\n')];
    await press(step, 'Add files');
    await sees(step, 'Anvil');
    await press(step, 'Remove items.csv');
    await sees(step, 'Oslo');
    expect(control(step, 'towns.csv').checked).to.equal(true);
  });
});
