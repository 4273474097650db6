import { expect } from '@open-wc/testing';
import { html } from 'lit';
import { Tracker } from '../../engine/report/tracker.ts';
import { all, expectAccessible, sees, show, textOf } from '../elements.testing.ts';
import './progress.ts';

describe('dv-progress', () => {
  const realNow = Date.now;
  let now, tracker;
  beforeEach(() => {
    now = 1_000_000;
    Date.now = () => now;
    tracker = new Tracker();
  });
  afterEach(() => (Date.now = realNow));

  const showProgress = () => show(html`<dv-progress .tracker=${tracker}></dv-progress>`);
  function loadedAfter(seconds, done, failed = 0) {
    now += seconds * 1000;
    tracker.update({ phase: 'loading', done, total: 10_000, failed, frontier: done });
  }

  it('names the phase, with no share or rate, until there is a total', async () => {
    tracker.update({ phase: 'reading', done: 3000 });
    const progress = await showProgress();

    expect(textOf(progress)).to.equal('Reading the file: 3,000 rows');
    expect(all(progress, 'progress')[0].matches(':indeterminate')).to.equal(true);
  });

  it('shows the share, the failures, the rate and the time left', async () => {
    loadedAfter(0, 0);
    loadedAfter(10, 2500, 3);
    const progress = await showProgress();

    expect(textOf(progress)).to.equal(
      'Loading 2,500 of 10,000 rows 3 failed · 250 rows a second · 30 s left',
    );
    expect(all(progress, 'progress')[0].position).to.equal(0.25);
  });

  it('leaves the rows from before a resume out of the rate', async () => {
    loadedAfter(0, 8000);
    loadedAfter(10, 9000);
    expect(textOf(await showProgress())).to.include('100 rows a second · 10 s left');
  });

  it('counts a wait down in place of the rate, and then goes on', async () => {
    loadedAfter(0, 0);
    loadedAfter(10, 2000);
    tracker.update({ phase: 'waiting', until: now + 30_000 });
    const progress = await showProgress();
    expect(textOf(progress)).to.include('Going on in 30 s').and.not.include('left');
    await expectAccessible(progress);

    now += 30_000;
    await sees(progress, '50 rows a second');
    expect(textOf(progress)).not.to.include('pause');
  });
});
