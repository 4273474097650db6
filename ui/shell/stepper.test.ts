import { expect } from '@open-wc/testing';
import { html } from 'lit';
import { expectAccessible, press, show, texts, until } from '../elements.testing.ts';
import { mappedSession, startSession } from '../host.testing.ts';
import './stepper.ts';

const showStepper = (session) => show(html`<dv-stepper .session=${session}></dv-stepper>`);
const open = (stepper) => texts(stepper, 'button:enabled .words');

describe('dv-stepper', () => {
  it('opens only Source and Target at first', async () => {
    const stepper = await showStepper((await startSession()).session);
    expect(open(stepper)).to.eql(['Source', 'Target']);
    expect(texts(stepper, '[aria-current=step]')).to.eql(['1 Source']);
  });

  it('says what is settled in each step, and goes to the one that is pressed', async () => {
    const { session } = await mappedSession('Code,Name\nA1,Anvil\n');
    const stepper = await showStepper(session);
    expect(open(stepper)).to.eql(['Source items.csv', 'Target Item', 'Map 2 columns', 'Review']);
    await press(stepper, 'Map');

    expect(texts(stepper, '[aria-current=step]')).to.eql(['3 Map 2 columns']);
    await expectAccessible(stepper);
  });

  it('closes Review while the mapping has a problem', async () => {
    const { session } = await mappedSession('Code,Name\nA1,Anvil\n');
    const stepper = await showStepper(session);
    session.draft.edit({ upsertKey: [] });
    await until(() => !open(stepper).includes('Review'), 'Review close');
    expect(open(stepper)).to.eql(['Source items.csv', 'Target Item', 'Map']);
  });
});
