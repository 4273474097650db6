import { expect } from '@open-wc/testing';
import { html } from 'lit';
import { groupProblems } from '../../engine/report/problem-groups.ts';
import { all, control, expectAccessible, press, show, textOf, texts } from '../elements.testing.ts';
import './problem-list.ts';

const notFound = (value, column = 'Country') => ({
  code: 'LOOKUP',
  column,
  target: 'country',
  value,
  cause: 'matches nothing. Fix the cell.',
});

/** One problem for each row, from row 2. */
async function showProblems(problems, fixFor = undefined) {
  const groups = await groupProblems(
    problems.map((problem, at) => ({ row: { number: at + 2 }, problems: [problem] })),
  );
  return show(html`<dv-problem-list .groups=${groups} .fixFor=${fixFor}></dv-problem-list>`);
}

const fixButton = (_, value) => html`<button>Mend ${value}</button>`;

describe('dv-problem-list', () => {
  it('shows nothing when there is no problem', async () => {
    expect(textOf(await showProblems([]))).to.equal('');
  });

  it('lists a cause once, and its values with their rows, the commonest first', async () => {
    const list = await showProblems(
      ['<i>Suomi</i>', 'Norge', 'Norge'].map((value) => notFound(value)),
    );
    expect(textOf(list)).to.equal(
      'Problems Country: The cell matches nothing. Fix the cell. Norge 2 rows (3, 4) <i>Suomi</i> Row 2',
    );
  });

  it('offers one fix for each value in place of the advice, and none for a refusal', async () => {
    const refusal = { cause: 'A plug-in said no.' };
    const list = await showProblems([notFound('Norge'), notFound('Norge'), refusal], fixButton);

    expect(texts(list, 'button')).to.eql(['Mend Norge']);
    expect(textOf(list)).to.include('A plug-in said no. Row 4').and.not.include('Fix the cell');
    await expectAccessible(list);
  });

  it('shows a few values, and more on request', async () => {
    const list = await showProblems(Array.from({ length: 30 }, (_, at) => notFound(`V${at}`)));
    expect(all(list, 'q')).to.have.length(3);
    await press(list, '27 more values');
    await press(list, '2 more values');
    expect([all(list, 'q').length, all(list, 'button')]).to.eql([30, []]);
  });

  it('shows a few causes, and more on request', async () => {
    const list = await showProblems([...'ABCDE'].map((column) => notFound('x', column)));
    expect(texts(list, 'strong')).to.eql(['A:', 'B:', 'C:', 'D:']);
    await press(list, '1 more cause');
    expect([texts(list, 'strong').at(-1), control(list, '1 more')]).to.eql(['E:', undefined]);
  });
});
