import { html, nothing } from 'lit';
import { customElement } from 'lit/decorators.js';
import type { Problem } from '../../engine/changes/problem.ts';
import type { ProblemGroup } from '../../engine/report/problem-groups.ts';
import { targetColumn } from '../../engine/mapping/bind-mapping.ts';
import { Refusal } from '../../engine/refusal.ts';
import { count } from '../../engine/wording.ts';
import type { Content } from '../controls/element.ts';
import { failure, message, waiting, warningList } from '../controls/messages.ts';
import '../controls/progress.ts';
import { StepElement } from '../controls/step-element.ts';
import { valueField } from '../controls/value-field.ts';
import { icon } from '../look/icons.ts';
import { hiddenRowsNotice, locator, readAgainButton } from '../source/live-rows.ts';
import { changesFile } from '../state/run/downloads.ts';
import type { Reviewed } from '../state/run/review.ts';
import './conflict-list.ts';
import { conflictsAmong } from './conflict-list.ts';
import { guardButton, productionNotice, removalNotice, runLabel } from './guards.ts';
import './plan-view.ts';
import './problem-list.ts';

/** Step 4: the dry run, and the button that makes it real. */
@customElement('dv-review-step')
export class ReviewStep extends StepElement {
  override render(): Content {
    const { session } = this;
    const { review, target, action } = session;
    const { value: reviewed, pending } = review.attempt;
    const label = reviewed && runLabel([reviewed]);
    const isHeldUp = reviewed && session.unfinished.of(reviewed.load.mapping);
    const save = (): Promise<void> =>
      session.attend(async () => reviewed && session.host.saveFile(await changesFile(reviewed)));
    return this.frame(
      {
        title: 'Review the changes',
        lead: `${this.#origin()}Nothing has been written yet.${session.sources.areLive ? ' Later edits to the sheet are not a part of this run.' : ''}`,
        tools: html`<div class="row">
          ${readAgainButton(session)}<button
            ?disabled=${!reviewed || pending || action.pending}
            @click=${save}
          >
            ${icon('save')} Save as workbook
          </button>
        </div>`,
        back: 'map',
        hint: isHeldUp ? 'Resume the unfinished run, or give it up, first' : this.#hint(),
        next: html`<button
          class="primary ${reviewed?.result.removed || target.isProduction ? 'danger' : ''}"
          ?disabled=${!label || pending || !!target.obstacle || !!isHeldUp || !!session.writing}
          @click=${() => session.confirm()}
        >
          ${label || (reviewed ? 'Nothing to write' : 'Run')}
        </button>`,
      },
      [productionNotice(target), this.#content()],
    );
  }

  /** A mapping that names a table which is not there is given another, so this says which. */
  #origin(): string {
    const { table, sheet, holder } = this.session.sources.selected ?? {};
    if (!holder) return '';
    return `From ${sheet ? `${table ?? sheet} in ` : ''}${holder.name}. `;
  }

  /** Coming back to fix the rows that failed is natural, and an insert would double the others. */
  #repetition({ load: { mapping, document }, result }: Reviewed): Content {
    const last = this.session.run.attempt.value;
    const isAgain =
      last?.mapping.environmentUrl === mapping.environmentUrl &&
      last.mapping.targetEntitySet === mapping.targetEntitySet &&
      last.mapping.sourceSheet === mapping.sourceSheet &&
      last.mapping.sourceTable === mapping.sourceTable &&
      last.document.name === document.name;
    if (!isAgain || mapping.conflictMode !== 'insert') return nothing;
    if (last.result.created === 0 || result.created === 0) return nothing;
    const instead =
      last.result.failed > 0 ? ' Load its failed rows instead, from the Run step.' : '';
    return message(
      'error',
      `The last run created ${count(last.result.created, 'record')} from ${document.name}. Insert would create those rows again.${instead}`,
    );
  }

  #hint(): string | undefined {
    const { review, target } = this.session;
    const { value: reviewed, pending } = review.attempt;
    if (target.obstacle) return 'Running needs a connection';
    if (!reviewed) return undefined;
    if (pending) return 'Updating…';
    const { failed } = reviewed.result;
    const mark = target.isProduction ? ' (Production)' : '';
    const where = `In ${target.table.value?.displayName}, ${target.environment?.name}${mark}`;
    return failed > 0 ? `${where}. ${count(failed, 'row')} will be left out.` : where;
  }

  #content(): Content {
    const { review, target, draft } = this.session;
    const { value: reviewed, error } = review.attempt;
    if (reviewed) return html`${this.#repetition(reviewed)}${this.#reviewed(reviewed)}`;
    if (this.session.sources.error) return failure(this.session.sources.error);
    if (!target.obstacle) {
      if (error) return this.#refusal(error);
      return html`<div class="card">
        <dv-progress verb="Planning" .tracker=${review.tracker}></dv-progress>
      </div>`;
    }
    const { failures } = draft.diagnosis ?? {};
    const toTarget = this.session.host.outage(target.environment?.url)
      ? nothing
      : html`<button @click=${() => this.session.open('target')}>Go to Target</button>`;
    return html`
      ${message('info', `Comparing with the records in Dataverse needs a connection. ${target.obstacle}`, toTarget)}
      ${draft.cellCheck.pending ? waiting('Checking every cell…') : failure(draft.cellCheck.error)}
      ${failures?.length === 0 ? message('success', 'Every cell fits its column. Lookups have not been checked.') : nothing}
      ${this.#problems(failures ?? [])}
    `;
  }

  #reviewed(reviewed: Reviewed): Content {
    const { result, plan, lines, problems, load } = reviewed;
    const { removed, stopped, total } = result;
    return html`
      ${removalNotice(reviewed)}
      ${stopped ? message('warning', `The run would end early. ${stopped.message}`) : nothing}
      ${total === 0 ? message('info', 'The source has no rows.') : nothing}
      ${
        total > 0 && result.skipped === total && removed === 0 && !stopped
          ? message(
              'success',
              load.mapping.conflictMode === 'delete'
                ? 'Dataverse has none of these records.'
                : 'Dataverse already has everything in this file.',
            )
          : nothing
      }
      ${hiddenRowsNotice(load.document)} ${warningList(result.warnings)}
      ${plan.layout ? html`<dv-plan-view .layout=${plan.layout} .lines=${lines}>${this.#conflicts(reviewed)}${this.#problems(problems.filter(({ problem }) => !problem.conflict))}</dv-plan-view>` : nothing}
    `;
  }

  #conflicts({ lines, load }: Reviewed): Content {
    const { review } = this.session;
    const conflicts = load.mapping.exportModifiedOn ? conflictsAmong(lines) : [];
    if (conflicts.length === 0) return nothing;
    return html`<dv-conflict-list
      .conflicts=${conflicts}
      .chosen=${review.overwrites}
      @dv-overwrite=${({ detail }: CustomEvent<string[]>) => review.start({ overwriteConflicts: detail })}
    ></dv-conflict-list>`;
  }

  #refusal(error: unknown): Content {
    const { session } = this;
    const { review } = session;
    // The sign-in may have lapsed. Connecting afresh finds that out, and starts the review again.
    if (!(error instanceof Refusal)) return failure(error, () => session.target.refresh());
    const way =
      guardButton(error, (allowances) => review.start(allowances)) ??
      html`<button @click=${() => session.open('map')}>Back to the mapping</button>`;
    return message('error', error.details.reason ?? error.message, way);
  }

  #problems(groups: readonly ProblemGroup[]): Content {
    const { draft, target, sources } = this.session;
    const fixFor = ({ target: name = '' }: Problem, value: string): Content => {
      const mapped = draft.mapping?.columns.find((column) => column.target === name);
      const table = target.table.value;
      if (!mapped || !table) return nothing;
      const field = valueField({
        label: `Replace ${value} with`,
        mapped,
        column: targetColumn(table, name),
        connection: target.connection,
        shown: '',
        onChange: (replacement) => draft.replace(name, value, replacement),
      });
      return html`${field}
        <button
          aria-label="Treat ${value} as blank"
          @click=${() => draft.replace(name, value, null)}
        >
          Blank
        </button>`;
    };
    return html`<dv-problem-list
      ?hidden=${groups.length === 0}
      .groups=${groups}
      .fixFor=${fixFor}
      .locate=${locator(this.session, sources.document, sources.inspection?.headers)}
    ></dv-problem-list>`;
  }
}

declare global {
  interface HTMLElementTagNameMap {
    'dv-review-step': ReviewStep;
  }
}
