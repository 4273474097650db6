import { css, html, nothing } from 'lit';
import { customElement } from 'lit/decorators.js';
import { SessionElement, sharedStyles, type Content } from '../controls/element.ts';
import { TAB_NAMES, type Tab } from '../state/tabs.ts';

/** The way between Import and dvload's other pages. */
@customElement('dv-tab-bar')
export class TabBar extends SessionElement {
  static override styles = [
    sharedStyles,
    css`
      nav {
        display: flex;
        max-width: 420px;
        height: 100%;
        overflow-x: auto;
      }
      button.quiet {
        flex: 1 0 auto;
        padding-inline: clamp(4px, 2.5vw - 4px, 12px);
        border-width: 0 0 2px;
        border-radius: 0;
        outline-offset: -2px;
        white-space: nowrap;
      }
      button.quiet[aria-current] {
        border-color: var(--colorCompoundBrandStroke);
        font-weight: 600;
      }
    `,
  ];

  override render(): Content {
    const { session } = this;
    return html`<nav aria-label="Pages">
      ${(Object.keys(TAB_NAMES) as Tab[]).map(
        (tab) =>
          html`<button
            class="quiet"
            aria-current=${tab === session.tab ? 'page' : nothing}
            @click=${() => session.openTab(tab)}
          >
            ${TAB_NAMES[tab]}
          </button>`,
      )}
    </nav>`;
  }
}

declare global {
  interface HTMLElementTagNameMap {
    'dv-tab-bar': TabBar;
  }
}
