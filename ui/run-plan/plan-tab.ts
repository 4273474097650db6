import { css, html, nothing } from 'lit';
import { customElement } from 'lit/decorators.js';
import type { ChangeSet } from '../../engine/changes/change-set.ts';
import { Refusal, type RefusalChoice } from '../../engine/refusal.ts';
import { countsInWords } from '../../engine/report/counts-in-words.ts';
import type { PlanResult } from '../../engine/report/plan-result.ts';
import { hasErrors } from '../../engine/report/result.ts';
import { orderFaults } from '../../engine/run-plan/step-order.ts';
import { count } from '../../engine/wording.ts';
import type { Content } from '../controls/element.ts';
import { checkField, textField } from '../controls/fields.ts';
import { failure, message, waiting, warningList } from '../controls/messages.ts';
import { saveButton } from '../controls/save-button.ts';
import { StepElement } from '../controls/step-element.ts';
import type { NamedBlob } from '../host.ts';
import { icon } from '../look/icons.ts';
import {
  choiceButtons,
  productionNotice,
  restartButton,
  runLabel,
  switchButton,
} from '../review/guards.ts';
import { changeSetFile } from '../state/run/downloads.ts';
import { showSavedChanges } from '../state/saved-changes.ts';
import type { WindowSession } from '../state/session.ts';
import { SOURCE_EXTENSIONS } from '../state/source/sources.ts';
import { PlanDraft } from './plan-draft.ts';
import type { PlanPass } from './plan-pass.ts';
import { PlanRunner } from './plan-runner.ts';
import { stepCard } from './step-card.ts';
import './step-order.ts';
import { markOf, stepResult } from './step-result.ts';

/** Builds, opens and saves a plan of several loads, and previews and runs it. */
@customElement('dv-plan-tab')
export class PlanTab extends StepElement {
  static override styles = [
    StepElement.styles,
    css`
      .columns {
        display: grid;
        grid-template-columns: minmax(0, 1fr);
        gap: 16px;
        align-items: start;
      }
      @media (min-width: 1000px) {
        .columns {
          grid-template-columns: 320px minmax(0, 1fr);
        }
      }
      h2 .small {
        font-weight: 400;
      }
      button.file {
        justify-content: start;
        font-weight: 400;
      }
      button.file.warning {
        border-color: var(--edge);
        background: var(--wash);
      }
    `,
  ];

  override render(): Content {
    const { pass } = this.session.part(PlanRunner);
    if (!pass) return this.#editor();
    return pass.dryRun ? this.#preview(pass) : this.#run(pass);
  }

  #editor(): Content {
    const { session } = this;
    const draft = session.part(PlanDraft);
    const { plan, faults, missing, earlier } = draft;
    const isEmpty = plan.steps.length === 0;
    const hint = [
      isEmpty && 'Add a step',
      missing.length > 0 && `${count(missing.length, 'file')} still to choose`,
      faults.length > 0 && 'The plan has problems',
      session.writing && 'Another run is under way',
      session.target.obstacle,
    ].find((text) => typeof text === 'string');
    const pick = async (): Promise<string | undefined> => {
      const files = await session.host.pickFiles(['json', ...SOURCE_EXTENSIONS, 'dvchanges'], true);
      const isSaved = await showSavedChanges(session, files, (saved) => openSaved(session, saved));
      return isSaved ? undefined : draft.addFiles(files);
    };
    const canAddImport = session.canOpen('review');
    return this.frame(
      {
        title: 'Run plan',
        lead: 'Several loads as one job, each after those that it needs.',
        tools: html`<div class="row">
          ${earlier ? html`<button @click=${() => draft.replaceWith(earlier.plan, earlier.files, earlier.savedAs)}>Back to ${earlier.plan.name}</button>` : nothing}
          <button ?disabled=${isEmpty} @click=${() => draft.replaceWith()}>New</button>
          <button @click=${() => session.attend(pick)}>${icon('open')} Open files</button>
          <button ?disabled=${isEmpty} @click=${() => session.attend(() => draft.save())}>
            ${icon('save')} Save plan
          </button>
        </div>`,
        hint,
        next: html`<button
          class="primary"
          ?disabled=${hint !== undefined}
          @click=${() => session.attend(() => session.part(PlanRunner).preview())}
        >
          Preview
        </button>`,
      },
      html`${missing.includes('') ? nothing : faults.map((fault) => message('error', fault))}
        ${this.#elsewhere(draft)}
        <div class="columns">
          <div class="stack">
            ${this.#settings(draft)}
            ${isEmpty || orderFaults(plan).length > 0 ? nothing : order(html`<dv-step-order .steps=${plan.steps} .mappings=${draft.mappings}></dv-step-order>`)}
          </div>
          <div class="stack">
            ${plan.steps.map((step) => stepCard(session, step))}
            <div class="card">
              <p class="muted">
                Open or drop a plan with the files that it names. A mapping that it does not name
                becomes a step.
                ${canAddImport ? '' : 'A file that you have mapped in Import can be added too.'}
              </p>
              <div class="row">
                <button @click=${() => session.attend(pick)}>${icon('add')} Add mappings</button>
                <button
                  ?disabled=${!canAddImport}
                  @click=${() => session.attend(() => draft.addImport())}
                >
                  ${icon('add')} Add the current import
                </button>
              </div>
            </div>
          </div>
        </div>`,
    );
  }

  #settings(draft: PlanDraft): Content {
    const { plan } = draft;
    return html`<div class="card">
      ${textField({ label: 'Name', value: plan.name, onChange: (name) => draft.edit({ ...plan, name: name ?? plan.name }) })}
      ${textField({ label: 'Description', value: plan.description, onChange: (description) => draft.edit({ ...plan, description }) })}
      ${checkField({
        label: 'Stop at the first step with errors',
        hint: 'Steps under way finish, and no later one starts.',
        value: plan.stopOnError,
        onChange: (stopOnError) => draft.edit({ ...plan, stopOnError }),
      })}
      ${checkField({
        label: 'Let the steps write to different environments',
        hint: 'For runs from the command line. This page runs a plan in one.',
        value: plan.severalEnvironments,
        onChange: (several) => draft.edit({ ...plan, severalEnvironments: several || undefined }),
      })}
    </div>`;
  }

  #elsewhere({ origins: [there, ...more] }: PlanDraft): Content {
    const here = this.session.target.environment;
    if (!there || more.length > 0 || !here || there === here.url) return nothing;
    return message(
      'info',
      `The mappings name ${new URL(there).host}. They will run in ${here.name}.`,
    );
  }

  #preview(pass: PlanPass): Content {
    const { session } = this;
    const runner = session.part(PlanRunner);
    const { value: result, pending } = runner.attempt;
    const { steps } = pass.fixed.plan;
    const written = steps.filter(({ overrides }) => !overrides?.dryRun);
    const reviews = written.flatMap(({ id }) => pass.viewOf(id).reviewed ?? []);
    const label = result && runLabel(reviews);
    const isGrave = session.target.isProduction || reviews.some((it) => it.result.removed > 0);
    const { changeSet, fixed } = pass;
    const isRefused = runner.attempt.error !== undefined;
    const isOfDraft = [...fixed.loads.values()].some(({ document }) => document);
    const stale = isOfDraft
      ? session.part(PlanDraft).plan.steps.filter(({ refresh }) => refresh).length
      : 0;
    const canSave = changeSet && result && !fixed.changeSet;
    return this.frame(
      {
        title: `Preview of ${pass.fixed.plan.name}`,
        lead: 'Nothing has been written yet. Each step counts on what those before it would write.',
        tools: canSave
          ? saveButton(session, 'Save change set', () =>
              changeSetFile(`${fixed.plan.name}.dvplan.json`, changeSet),
            )
          : nothing,
        hint: isRefused ? 'The plan was refused' : `In ${session.target.environment?.name}`,
        back: () => runner.backToEditing(),
        next: html`<button
          class="primary ${isGrave ? 'danger' : ''}"
          ?disabled=${!label || pending || isRefused || !!session.target.obstacle}
          @click=${() => runner.confirm()}
        >
          ${label || (result ? 'Nothing to write' : 'Run')}
        </button>`,
      },
      html`${productionNotice(session.target)}
      ${stale > 0 ? message('info', 'This page does not refresh queries. Each source is loaded as it is now.') : nothing}
      ${this.#steps(pass, result)}`,
    );
  }

  #run(pass: PlanPass): Content {
    const runner = this.session.part(PlanRunner);
    const { value: result, pending } = runner.attempt;
    const { name } = pass.fixed.plan;
    if (pending) {
      const lead = 'If this window closes, dvload will offer to carry on where it stopped.';
      const controls = this.cancelControls('Cancel the run');
      return this.frame({ title: `Running ${name}`, lead, ...controls }, this.#steps(pass));
    }
    const next = html`<button class="primary" @click=${() => runner.backToEditing()}>
      Back to the plan
    </button>`;
    if (!result) {
      const lead = 'It wrote nothing.';
      return this.frame(
        { title: 'The plan did not start', lead, next },
        html`${failure(runner.attempt.error)}
          <div class="row">
            ${restartButton(runner.attempt.error, () => runner.restart())}
            ${choiceButtons(runner.attempt.error, ({ allow = {} }) => runner.retryWith(allow))}
          </div>`,
      );
    }
    const isClean = !hasErrors(result);
    const removed = result.removed > 0 ? `, ${count(result.removed, 'record')} removed` : '';
    const title = result.stopped ? 'The plan stopped' : isClean ? 'Done' : 'Done, with failures';
    return this.frame(
      { title, lead: name, next },
      html`${message(isClean ? 'success' : 'warning', `${countsInWords(result)}${removed}.`)}
      ${this.#steps(pass, result)}`,
    );
  }

  #refusal({ fixed }: PlanPass, error: unknown): Content {
    const { session } = this;
    if (!(error instanceof Refusal)) return failure(error);
    const { step = '', reason = error.message } = error.details;
    const plannedIn = fixed.changeSet?.loads[0]?.header.facts.environmentUrl;
    const choose = ({ allow = {} }: RefusalChoice): Promise<void> =>
      session.attend(() => session.part(PlanRunner).allow(step, allow));
    const choices = choiceButtons(error, choose, false);
    // A step's mapping is edited in its file, so the message has to name the field.
    const text = choices || !error.details.choices ? reason : error.message;
    return message(
      'error',
      text,
      choices ?? (plannedIn ? switchButton(session, plannedIn) : undefined),
    );
  }

  #steps(pass: PlanPass, result?: PlanResult): Content {
    const { session } = this;
    const { error } = session.part(PlanRunner).attempt;
    const { plan, loads } = pass.fixed;
    const begun = plan.steps.filter(({ id }) => Object.keys(pass.viewOf(id)).length > 0);
    if (error !== undefined) return this.#refusal(pass, error);
    if (begun.length === 0) return waiting('Checking every mapping and file…');
    const mappings = new Map([...loads].map(([id, { mapping }]) => [id, mapping]));
    return html`${warningList(result?.warnings ?? [])}
      <div class="columns">
        ${order(html`<dv-step-order .steps=${plan.steps} .mappings=${mappings} .markOf=${(id: string) => markOf(pass.viewOf(id))}></dv-step-order>`)}
        <div class="stack">${begun.map(({ id }) => stepResult(session, pass, id))}</div>
      </div>`;
  }
}

export function addFiles(
  session: WindowSession,
  files: readonly NamedBlob[],
): Promise<string | undefined> {
  session.part(PlanRunner).backToEditing();
  return session.part(PlanDraft).addFiles(files);
}

export function openSaved(session: WindowSession, changeSet: ChangeSet): Promise<void> {
  session.part(PlanRunner).backToEditing();
  return session.part(PlanRunner).previewSaved(changeSet);
}

export function resume(session: WindowSession, key: string): Promise<void> {
  return session.part(PlanRunner).resume(key);
}

function order(drawing: Content): Content {
  return html`<div class="card">
    <h2>Order</h2>
    ${drawing}
  </div>`;
}

declare global {
  interface HTMLElementTagNameMap {
    'dv-plan-tab': PlanTab;
  }
}
