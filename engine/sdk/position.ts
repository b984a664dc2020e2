import type { SourceState } from "../../shared/state.ts";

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
 * flow, and is the same on every machine. It holds no password.
 */
export interface SourceIdentity {
  /** Positions of different kinds never meet: `cursor`, say. */
  kind: string;
  /** Where the rows are, with variables replaced: a database, a folder or an address. */
  place: string;
  /** The same as it is written. Where only `place` differs, a variable has pointed the step at another source. */
  writtenPlace: string;
  /** Equal for two spellings of one `place`, where the source can tell. */
  server?: string;
  /** Which rows are read there, with variables replaced: a query or a pattern. */
  selection: string;
  /** The same as it is written. Where this differs, the step was edited. */
  writtenSelection: string;
  /** What an edit cannot change without making it another source: the table, and the values of variables. */
  essence: string;
}

/** In the plan of a source that reads only what is new. Its values are of bounded size. */
export interface PositionPlan<Value extends Json = Json> {
  identify(): Promise<SourceIdentity>;
  /** The target holds only the latest rows, so it may be replaced, and the source does not start over when it is empty. */
  staging?: boolean;
  /** For `samovar state` and the window. */
  describe(value: Value | undefined): Pick<SourceState, "value" | "summary">;
  /** The position that a user means by some text. Missing if it cannot be set by hand. */
  parse?(text: string, current: Value | undefined): Value;
}

/** How far a source's targets have got. */
export interface Position<Value extends Json = Json> {
  /** What was last committed. Undefined at first, and after a reset. */
  readonly value: Value | undefined;
  /**
   * Set where some targets are further on, as after a kill between two commits. The run then writes only to those that
   * lag, and the source must give just the rows between `value` and this.
   */
  readonly until: Value | undefined;
  /** Whether any target adds rows, and so would hold twice those that it is given twice. */
  readonly mustNotRepeat: boolean;
  /** Call it once all rows are given. The value commits with the targets, or not at all. A preview stores nothing. */
  moveTo(value: Value | undefined): void;
}

/** Where a step puts its rows, if that is no table of its `writes`. */
export type Destination = { file: string; adds: boolean } | { connection: string; adds: boolean };
