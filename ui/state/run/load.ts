import type { Allowances, LoadJob } from '../../../engine/jobs/job.ts';
import { bypassesFlows, type Mapping } from '../../../engine/mapping/mapping.ts';
import { Refusal } from '../../../engine/refusal.ts';
import type { Feature, Host } from '../../host.ts';
import type { SourceDocument } from '../source/documents.ts';

/** One load, fixed at the moment that it was reviewed. Later edits cannot reach it. */
export interface Load extends Allowances {
  readonly mapping: Mapping;
  readonly document: SourceDocument;
}

/** A page has no path to know a mapping by, so it goes by where it writes and what it is called. */
export function mappingKey({ environmentUrl, targetEntitySet, name }: Mapping): string {
  return `${environmentUrl} ${targetEntitySet} ${name}`;
}

/** Refuses a mapping that asks for something that the host cannot do. */
export function jobOf(host: Host, { document, ...load }: Load): LoadJob {
  const { mapping } = load;
  const asked: Record<Feature, unknown> = {
    impersonation: mapping.impersonateUserId,
    bypass: mapping.bypassCustomLogic || bypassesFlows(mapping),
    webhook: mapping.notifyUrl,
  };
  const lacking = Object.entries(host.lacks).filter(([feature]) => asked[feature as Feature]);
  if (lacking.length > 0) throw new Refusal('MAPPING', lacking.map(([, why]) => why).join(' '));
  return {
    ...load,
    file: document.file,
    environment: host.connect(mapping.environmentUrl),
    journals: host.journals(mappingKey(mapping)),
  };
}
