import { LitElement, nothing, type CSSResultGroup, type TemplateResult } from 'lit';
import { property } from 'lit/decorators.js';
import { baseStyles } from '../look/base-styles.ts';
import { controlStyles } from '../look/control-styles.ts';
import type { WindowSession } from '../state/session.ts';

/** What a template's helper gives. */
export type Content = TemplateResult | typeof nothing;

export const sharedStyles = [baseStyles, controlStyles];

/** An element that shows a part of the session, and is drawn again when any of it changes. */
export abstract class SessionElement extends LitElement {
  static override styles: CSSResultGroup = sharedStyles;

  @property({ attribute: false }) accessor session!: WindowSession;

  readonly #redraw = (): void => this.requestUpdate();

  override connectedCallback(): void {
    super.connectedCallback();
    this.session.addEventListener('change', this.#redraw);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.session.removeEventListener('change', this.#redraw);
  }
}
