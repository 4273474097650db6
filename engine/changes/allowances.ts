/** What the user has said of removals and conflicts. It holds for a resume too. */
export interface Allowances {
  /** Sync may remove this many records, whatever its guards say of that number. */
  readonly allowRemovals?: number;
  readonly allowCascade?: boolean;
  /** No other record is removed. A page's runs of version 1 say in this way what Review showed. */
  readonly reviewedRemovals?: readonly string[];
  /** Write an export's conflicts anyway: every one, or those with these `version`s. */
  readonly overwriteConflicts?: boolean | readonly string[];
}
