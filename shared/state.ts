/** How far one source has been loaded into one of its targets. */
export interface SourceState {
  step: string;
  /** As in `table orders in "warehouse"`. */
  target: string;
  /** As it can be given to `samovar state set`. Missing if the next run reads everything. */
  value?: string;
  /** As in `updated_at up to 2024-03-01T10:00:00`. */
  summary: string;
  /** When it was stored, in ISO 8601. */
  savedAt?: string;
  /** Why a run would refuse to go on from here. */
  problem?: string;
  /** The target would hold twice the rows that it is given twice. */
  addsRows: boolean;
  /** Whether the position can be set to a value, and a range backfilled. */
  canSet: boolean;
  /** The target has a position that may be this step's from before a change. */
  canAdopt: boolean;
}

/** A run that reads a range of a cursor again, and leaves the cursor where it is. */
export interface Backfill {
  /** It may be left out where the flow has one cursor. */
  step?: string;
  /** The first value that is read. */
  from: string;
  /** The first value that is not. */
  to: string;
  /** The user has removed the range's rows from the targets that only add rows. */
  removed?: boolean;
}

/** With `value`, rows up to it count as loaded. With `adopt`, the step takes the position of the load that it once was. */
export interface StateChange {
  step?: string;
  to: { value: string } | "start" | "adopt";
  /** The user has removed the rows that will be read again from the targets that only add rows. */
  removed?: boolean;
}
