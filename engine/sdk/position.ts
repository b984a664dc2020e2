import type { Backfill, SourceState } from "../../shared/state.ts";
import type { Keyed } from "./environment/run-scope.ts";

export type Json = string | number | boolean | null | undefined | Json[] | { [key: string]: Json };

/**
 * Small values that are kept in a target, and committed with its data. A value has a subject, such as a table, and a name.
 * A commit fails if another run has changed a staged value since it was read here.
 */
export interface StateStore {
  /** Where the values are, for messages. */
  readonly place: string;
  /** The committed values of a subject, by name. */
  read(subject: string): Promise<Map<string, Json>>;
  /** Has the target's next commit store a value, or with undefined remove it. Read its subject first. */
  stage(subject: string, name: string, value: Json): void;
}

/**
 * What a source reads. A position is found by this and by its target, so that it outlasts a new name for the step or
 * flow, and is the same on every machine. Only a hash of it is stored.
 */
export interface SourceIdentity {
  /** Where the rows are: a server, a folder or an address. */
  place: string;
  /** Which rows are read there, with variables replaced: a query or a pattern. */
  selection: string;
  /** What an edit cannot change without making it another source: the table, and the values of variables. */
  essence: string;
  /** The essence with only those variables whose values divide the rows. Sources with the same may give the same rows. */
  share?: string;
}

/** In the plan of a source that reads only what is new. Its values are of bounded size. */
export interface PositionPlan<Value extends Json = Json> {
  /** Positions of different kinds never meet. Messages use the word: `cursor`, say. */
  kind: string;
  /** `written` has the step's settings with their variables not yet replaced. */
  identify(written: Record<string, unknown>): SourceIdentity;
  /** The target holds only the latest rows, so it may be replaced, and the source does not start over when it is empty. */
  staging?: boolean;
  /** In a resumable load it moves before each marker. The next run then goes on from there, with no record of the load. */
  movesAtMarkers?: boolean;
  /** In a resumable load its markers tell how far it has come, and it moves only once all its rows are committed. */
  followsLoad?: boolean;
  /** A row that is set aside can come again, mended. Otherwise only a retry can load it once the position has passed it. */
  takesMendedRows?: boolean;
  /** It wants to know what other sources of its kind have loaded into its targets: see `Position.others`. */
  heedsOthers?: boolean;
  /** Fields for which all the rows with one value come in one run, such as a file's name. */
  wholeBy?: string[];
  /** How a row that it has given is read again, in a sentence for the user. */
  howToRepeat?: string;
  /** For `samovar state` and the window. */
  describe(value: Value): Pick<SourceState, "value" | "summary">;
  /** The position that a user means by some text. Missing if it cannot be set by hand, or backfilled. */
  parse?(text: string): Value;
}

/** How far a source's targets have got. */
export interface Position<Value extends Json = Json> {
  /** What was last committed. Undefined at first, after a reset, and in a preview. */
  readonly value?: Value;
  /**
   * Set where some targets are further on, as after a kill between two commits. The run then writes only to those that
   * lag, and the source must give just the rows between `value` and this.
   */
  readonly until?: Value;
  /** The source gives the rows of this range that `value` covers, and the position stays. */
  readonly backfill?: Pick<Backfill, "from" | "to">;
  /** With `heedsOthers`: a name for its targets together, and for each the values that other sources have there. */
  readonly others?: { targets: string; values: Value[][] };
  /** Whether any target adds rows, and so would hold twice those that it is given twice. */
  readonly mustNotRepeat: boolean;
  /** Where its good rows go in this run. */
  readonly targets?: ({ label: string } & Partial<Keyed>)[];
  /** Each step that acts on its good rows holds back a retried row that could undo a later one. */
  readonly checksRetries?: boolean;
  /** Whether each of those targets replaces the rows of a key, if only by a Delete before it adds them. */
  readonly replacesRows?: boolean;
  /**
   * Set where only some targets replace rows. The source then also gives the loaded rows that were edited within one value
   * of its cursor, and first adds their origins here, so that the other targets do not get them.
   */
  readonly edits?: Set<number>;
  /** Call it once all rows are given. The value commits with the targets, or not at all. A preview stores nothing. */
  moveTo(value: Value): void;
}

/**
 * Where a step puts its rows, if that is no table of its `writes`: the files that its setting `file` names, statements on a
 * connection, or the job's next entry.
 */
export type Destination = "files" | "result" | { connection: string; adds: boolean };
