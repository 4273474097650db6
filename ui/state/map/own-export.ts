import { isSameAddress } from '../../../engine/dataverse/environment-id.ts';
import { isLoadBack } from '../../../engine/mapping/mapping.ts';
import { Attempt } from '../attempt.ts';
import { isSameCopy, type SourceEntry } from '../source/entries.ts';
import type { Sources } from '../source/sources.ts';
import type { Connection } from '../target/connection.ts';
import type { Target } from '../target/target.ts';
import type { Draft } from './draft.ts';

interface Import {
  readonly sources: Sources;
  readonly target: Target;
  readonly draft: Draft;
  readonly tab: string;
  readonly step: string;
  readonly changed: () => void;
  canOpen(step: 'review'): boolean;
  open(step: 'target' | 'review'): void;
  goTo(url: string): Promise<void>;
}

/**
 * Takes the user from an export of dvload's own to its review, once each time that it is chosen.
 * It leaves a chosen environment alone, since the file's may be production.
 */
export class OwnExportFollower {
  readonly #import: Import;
  readonly #canSwitch: boolean;
  readonly #organizationId: Attempt<string | undefined>;
  #connection: Connection | undefined;
  #followed: SourceEntry | undefined;
  #isOnItsWay = false;
  #hasAskedToSignIn = false;

  constructor(from: Import, canSwitch: boolean) {
    this.#import = from;
    this.#canSwitch = canSwitch;
    this.#organizationId = new Attempt(from.changed);
  }

  /** The address that the chosen rows came from, where that is not the chosen environment. */
  get elsewhere(): string | undefined {
    const { organizationId } = this.#import.sources.inspection?.ownExport ?? {};
    const { pending, value } = this.#organizationId;
    return pending || (value && value === organizationId) ? undefined : this.#otherAddress;
  }

  /** A CSV file names none, so its mapping does. Failed rows have their own way back. */
  get #address(): string | undefined {
    const { ownExport, origin } = this.#import.sources.inspection ?? {};
    const { own } = this.#import.draft;
    const url = ownExport?.environmentUrl ?? (own?.exportedColumns && own.environmentUrl);
    return ownExport && !origin && url ? new URL(url).origin : undefined;
  }

  get #otherAddress(): string | undefined {
    const [from, here] = [this.#address, this.#import.target.environment?.url];
    return from && here && !isSameAddress(from, here) ? from : undefined;
  }

  /** To call on every change. It waits for whatever made the change to finish. */
  readonly follow = (): void => queueMicrotask(() => this.#follow());

  /** Goes on to the review of the chosen rows, as soon as that is ready. */
  review(): void {
    this.#followed = this.#import.sources.selected;
    this.#isOnItsWay = true;
    this.follow();
  }

  #follow(): void {
    const { sources, target, step } = this.#import;
    const address = this.#address;
    if (!address || !sources.document) return;
    if (!isSameCopy(this.#followed, sources.selected)) {
      this.#followed = sources.selected;
      // A sheet of the open workbook is there to be edited, until the user publishes it.
      this.#isOnItsWay = !sources.areLive;
      this.#hasAskedToSignIn = false;
      if (!target.environment && this.#canSwitch) void this.#import.goTo(address);
    }
    if (this.#otherAddress && this.#connection !== target.connection) {
      const client = (this.#connection = target.connection)?.client;
      void this.#organizationId.run(async () => client?.organizationId());
    }
    this.#isOnItsWay &&= this.#import.tab === 'import' && (step === 'source' || step === 'target');
    // Publish names the environment beside its button.
    const isThere = sources.areLive || (!this.#organizationId.pending && !this.elsewhere);
    if (this.#isOnItsWay && isThere) this.#goOn();
  }

  #goOn(): void {
    const { target, draft, step } = this.#import;
    const { mapping } = draft;
    if (target.signIn?.session.state === 'done' && !target.signIn.signedIn) {
      if (step === 'source' && !this.#hasAskedToSignIn) this.#import.open('target');
      this.#hasAskedToSignIn = true;
    } else if (mapping && isLoadBack(mapping) && this.#import.canOpen('review')) {
      this.#isOnItsWay = false;
      this.#import.open('review');
    }
  }
}
