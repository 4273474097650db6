import { css, html, nothing, type CSSResultGroup } from 'lit';
import { state } from 'lit/decorators.js';
import { explainFault } from '../../engine/dataverse/explain-fault.ts';
import type { Content } from '../controls/element.ts';
import { message } from '../controls/messages.ts';
import { StepElement } from '../controls/step-element.ts';
import '../target/environment-card.ts';
import { FileMaker } from './file-maker.ts';
import { MappingChoice } from './mapping-choice.ts';

/** A page on which an export is put together: from a table, or from a mapping or a plan. */
export abstract class ExportPage extends StepElement {
  static override styles: CSSResultGroup = [
    StepElement.styles,
    css`
      footer > .row {
        justify-content: end;
      }
    `,
  ];

  /** Once it is on show it stays, so that signing in does not move the page. */
  @state() protected accessor showsEnvironment = false;

  protected override willUpdate(): void {
    const { obstacle, signIn } = this.session.target;
    if (obstacle && !signIn?.session.pending) this.showsEnvironment = true;
  }

  protected get lead(): string | undefined {
    const { environment } = this.session.target;
    return environment && `From ${environment.name}. Dataverse is only read.`;
  }

  protected environmentButton(): Content {
    return html`<button
      ?hidden=${this.showsEnvironment || !this.session.host.accounts}
      @click=${() => (this.showsEnvironment = true)}
    >
      Change the environment
    </button>`;
  }

  protected environmentCard(): Content {
    if (!this.showsEnvironment) return nothing;
    return html`<dv-environment-card .session=${this.session}></dv-environment-card>`;
  }

  /** Why an export left no file does not go along to the other page. */
  protected showMappings(isInView: boolean): void {
    this.session.part(FileMaker).close();
    this.session.part(MappingChoice).show(isInView);
  }

  /** Why the last export left no file. */
  protected lastExport(wayOut: (reason: string) => Content = () => nothing): Content {
    const { attempt, wasCancelled } = this.session.part(FileMaker);
    if (wasCancelled) return message('info', 'The export was cancelled. No file was saved.');
    if (attempt.state !== 'failed') return nothing;
    const reason = explainFault(attempt.error);
    return message('error', `No file was saved. ${reason}`, wayOut(reason));
  }
}
