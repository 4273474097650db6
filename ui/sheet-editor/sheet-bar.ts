import { css, html, nothing } from 'lit';
import { customElement } from 'lit/decorators.js';
import type { Progress } from '../../engine/report/progress.ts';
import { count } from '../../engine/wording.ts';
import { SessionElement, sharedStyles, type Content } from '../controls/element.ts';
import { failure, message, warningList } from '../controls/messages.ts';
import '../controls/progress.ts';
import { icon } from '../look/icons.ts';
import { switchButton } from '../review/guards.ts';
import type { ExportedSheet } from './live-sheet.ts';
import './lookup-search.ts';
import { SheetEditor, type Selected } from './sheet-editor.ts';

/** Publishes and refreshes the sheet in view, if that holds exported records. */
@customElement('dv-sheet-bar')
export class SheetBar extends SessionElement {
  static override styles = [
    sharedStyles,
    css`
      .all:has(*) {
        gap: 8px;
        padding: 12px var(--gutter) 0;
      }
      .title {
        flex-wrap: nowrap;
        align-items: start;
      }
      .title .icon {
        margin-top: 2px;
        color: var(--colorBrandForeground1);
      }
      .actions > button {
        flex: 1;
        max-width: 200px;
      }
    `,
  ];

  get #editor(): SheetEditor {
    return this.session.part(SheetEditor);
  }

  override render(): Content {
    const { tab, step, writing } = this.session;
    const isWanted = !writing && (tab === 'import' || tab === 'export');
    const { value } = this.#editor.selected;
    const selected = isWanted ? value : undefined;
    // In the steps between, the way on is the button at the foot of the page.
    const isAtRest = tab === 'export' || step === 'source' || step === 'run';
    return html`<div class="all stack">
      ${selected && isAtRest ? this.#card(selected) : nothing}
      ${selected && !isAtRest ? this.#search(selected, 'card') : nothing}
      ${isWanted ? this.#work(isAtRest) : nothing}
    </div>`;
  }

  #card(selected: Selected): Content {
    const { place, mapping } = selected.sheet;
    const { environments, target } = this.session;
    const { origin, host } = new URL(
      this.#editor.withEnvironment(selected.sheet).mapping.environmentUrl,
    );
    const table = target.tables.value?.find((it) => it.entitySet === mapping.targetEntitySet);
    return html`<section class="card" aria-label="Sheet in view">
      <div class="row title">
        ${icon('table')}
        <div class="grow">
          <h2 class="clip">${place.sheet}</h2>
          <p class="muted small">
            ${table?.displayName ?? mapping.targetEntitySet} records in
            ${environments?.named(origin)?.name ?? host}
          </p>
        </div>
      </div>
      ${this.#actions(selected.sheet)} ${this.#search(selected)}
    </section>`;
  }

  #actions(sheet: ExportedSheet): Content {
    const { session } = this;
    const { obstacle, environment, signIn } = session.target;
    const editor = this.#editor;
    const elsewhere = editor.elsewhere(sheet);
    if (elsewhere) {
      const text = environment
        ? `The chosen environment is ${environment.name}.`
        : 'No environment is chosen.';
      return message('warning', text, switchButton(session, elsewhere));
    }
    const isOff = !!obstacle || editor.outcome.pending;
    const needsSignIn = obstacle && signIn?.session.state === 'done' && !signIn.signedIn;
    return html`<div class="row actions">
        <button ?disabled=${isOff} @click=${() => editor.refresh()}>Refresh</button>
        <button class="primary" ?disabled=${isOff} @click=${() => editor.publish()}>Publish</button>
      </div>
      ${needsSignIn ? message('info', obstacle, html`<button @click=${() => session.open('target')}>Go to sign-in</button>`) : nothing}`;
  }

  #search(selected: Selected, look = ''): Content {
    const { session } = this;
    const { cell, sheet } = selected;
    const header = cell.headers[cell.position ?? -1];
    const column = sheet.mapping.columns.find(({ source }) => source === header);
    if (!column?.bindEntitySet || this.#editor.elsewhere(sheet) || session.target.obstacle)
      return nothing;
    return html`<dv-lookup-search
      class=${look}
      .session=${session}
      .selected=${selected}
      .column=${column}
    ></dv-lookup-search>`;
  }

  #work(showsOutcome: boolean): Content {
    const { work, outcome } = this.#editor;
    if (!work) return nothing;
    if (outcome.pending) {
      const heading = (latest?: Progress): string =>
        latest && 'done' in latest
          ? `${work.title}: ${count(latest.done, 'record')} read`
          : work.title;
      return html`<div class="card">
        <dv-progress .tracker=${work.tracker} .heading=${heading}></dv-progress>
        ${work.cancel ? html`<div><button @click=${work.cancel}>Cancel</button></div>` : nothing}
      </div>`;
    }
    if (!showsOutcome) return nothing;
    const { text, warnings = [] } = outcome.value ?? {};
    return html`${failure(outcome.error, work.again)} ${text ? message('info', text) : nothing}
    ${warningList(warnings)}`;
  }
}

declare global {
  interface HTMLElementTagNameMap {
    'dv-sheet-bar': SheetBar;
  }
}
