// What stands between a review and its run, for one load and for a plan alike.
import { html, nothing } from 'lit';
import type { Allowances } from '../../engine/jobs/job.ts';
import { deletesRecords } from '../../engine/mapping/modes.ts';
import type { Refusal } from '../../engine/refusal.ts';
import { count, figure } from '../../engine/wording.ts';
import type { Content } from '../controls/element.ts';
import { message } from '../controls/messages.ts';
import type { Reviewed } from '../state/run/review.ts';
import type { Target } from '../state/target/target.ts';

/** Such as "Create 120, update 45". Empty when nothing would be written. */
export function runLabel(reviews: readonly Reviewed[]): string {
  const rows = { create: 0, update: 0, deactivate: 0, delete: 0 };
  for (const { result, load } of reviews) {
    rows.create += result.created;
    rows.update += result.updated;
    rows[deletesRecords(load.mapping) ? 'delete' : 'deactivate'] += result.removed;
  }
  return Object.entries(rows)
    .flatMap(([verb, amount]) => (amount > 0 ? `${verb} ${figure(amount)}` : []))
    .join(', ')
    .replace(/^./, (letter) => letter.toUpperCase());
}

export function productionNotice({ isProduction, environment }: Target): Content {
  if (!isProduction || !environment) return nothing;
  const where = `${environment.name} (${new URL(environment.url).host})`;
  return message('warning', `${where} is a Production environment. The run changes live data.`);
}

export function removalNotice({ result: { removed }, load }: Reviewed): Content {
  if (removed === 0) return nothing;
  const fate = deletesRecords(load.mapping) ? 'deleted. That cannot be undone' : 'deactivated';
  const which = load.mapping.conflictMode === 'sync' ? 'leaves out' : 'names';
  return message('error', `${count(removed, 'record')} that the file ${which} will be ${fate}.`);
}

/** A guard that the user may lift only takes them on to the review, never to a write. */
export function guardButton(
  { code, details: { removals } }: Refusal,
  allow: (allowances: Allowances) => unknown,
): Content | undefined {
  if (removals !== undefined) {
    return html`<button @click=${() => allow({ allowRemovals: removals })}>
      Allow ${count(removals, 'removal')}, and review
    </button>`;
  }
  if (code !== 'CASCADE_GUARD') return undefined;
  return html`<button @click=${() => allow({ allowCascade: true })}>
    Delete them too, and review
  </button>`;
}
