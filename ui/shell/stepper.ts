import { css, html, nothing } from 'lit';
import { customElement } from 'lit/decorators.js';
import { count } from '../../engine/wording.ts';
import { SessionElement, sharedStyles, type Content } from '../controls/element.ts';
import { icon } from '../look/icons.ts';
import { STEPS, type Step } from '../state/session.ts';

const NAMES: Readonly<Record<Step, string>> = {
  source: 'Source',
  target: 'Target',
  map: 'Map',
  review: 'Review',
  run: 'Run',
};

/** The five steps, each with what has been settled in it. */
@customElement('dv-stepper')
export class Stepper extends SessionElement {
  static override styles = [
    sharedStyles,
    css`
      ol {
        display: flex;
        padding-inline: calc(var(--gutter) - 8px);
      }
      li {
        flex: 1;
        min-width: 0;
      }
      li button.quiet {
        justify-content: start;
        gap: 8px;
        width: 100%;
        height: 52px;
        border-width: 0 0 3px;
        border-radius: 0;
        text-align: start;
        outline-offset: -2px;
      }
      li button.quiet[aria-current] {
        border-color: var(--colorCompoundBrandStroke);
        font-weight: 600;
      }
      .mark {
        display: grid;
        flex: none;
        place-items: center;
        width: 24px;
        height: 24px;
        border: 1px solid;
        border-radius: 50%;
        font-size: 12px;
      }
      .mark .icon {
        width: 14px;
        stroke-width: 2;
      }
      .mark.settled {
        color: var(--colorBrandForeground1);
      }
      [aria-current] .mark {
        border-color: transparent;
        background: var(--colorBrandBackground);
        color: var(--colorNeutralForegroundOnBrand);
      }
      .words,
      .words span {
        display: block;
        min-width: 0;
      }
      .words .small {
        font-weight: 400;
      }
      @media (max-width: 640px) {
        li button.quiet {
          flex-direction: column;
          gap: 0;
          justify-content: center;
          padding: 2px 0;
          font-size: 12px;
        }
        .words .small {
          display: none;
        }
      }
    `,
  ];

  override render(): Content {
    return html`<nav aria-label="Steps">
      <ol>
        ${STEPS.map((step, at) => this.#step(step, at + 1))}
      </ol>
    </nav>`;
  }

  #step(step: Step, number: number): Content {
    const { session } = this;
    const [isCurrent, settled] = [step === session.step, this.#settled(step)];
    const isTicked = settled && !isCurrent && session.canOpen(step);
    return html`<li>
      <button
        class="quiet"
        aria-current=${isCurrent ? 'step' : nothing}
        ?disabled=${!isCurrent && !session.canOpen(step)}
        @click=${() => session.open(step)}
      >
        <span class="mark ${isTicked ? 'settled' : ''}" aria-hidden="true"
          >${isTicked ? icon('check') : number}</span
        >
        <span class="words">
          <span>${NAMES[step]}</span>
          <span class="clip muted small">${settled}</span>
        </span>
      </button>
    </li>`;
  }

  #settled(step: Step): string | undefined {
    const { sources, target, draft } = this.session;
    const { selected, inspection, error } = sources;
    if (step === 'source')
      return inspection && !error
        ? (selected?.table ?? selected?.sheet ?? selected?.holder.name)
        : undefined;
    if (step === 'target') return target.table.value?.displayName;
    const isSound = step === 'map' && inspection && draft.checks.diagnosis?.problems.length === 0;
    return isSound ? count(draft.mapping?.columns.length ?? 0, 'column') : undefined;
  }
}

declare global {
  interface HTMLElementTagNameMap {
    'dv-stepper': Stepper;
  }
}
