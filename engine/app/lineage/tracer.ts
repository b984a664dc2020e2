import type { z } from "zod";
import type { Step } from "../../../shared/flow.ts";
import type { Touch } from "../../sdk/environment/touches.ts";
import type { ChildInputs } from "../../runtime/planning/child-flow.ts";
import type { LoadedFlow } from "../../sdk/environment/environment.ts";
import type { Awaitable } from "../../sdk/step.ts";
import type { Column, Origin, Place } from "./columns.ts";
import type { Dataset, Surroundings } from "./datasets.ts";

/** What a step or entry does to a table, file or service. */
export interface Access {
  place: Place;
  action: "reads" | "writes";
  dataset: Dataset;
  /** A write that has none deletes rows, or changes the table itself. */
  columns: Column[];
  /** Of a read: the columns that it may also name. */
  doubtful: string[];
  /** Of a write: the reads that its rows come from or depend on. */
  after: Access[];
  /** Of a write: the steps that decide which rows it gets. */
  chosenBy: Place[];
  /** The files that a run found for a pattern. */
  files?: string[];
  /** When the run began that it was seen in, in milliseconds since 1970. */
  seenAt?: number;
}

/** The rows on a hop. */
export interface Rows {
  columns: Column[];
  after: Access[];
  chosenBy: Place[];
}

export interface FlowTrace {
  file: string;
  /** By step and output. */
  steps: Map<string, Record<string, Rows>>;
  /** Those of the flows inside it too. */
  accesses: Access[];
  /** Steps that may read or write more than can be told. */
  gaps: { place: Place; reason: string }[];
  calls: { place: Place; file: string }[];
  /** The rows that it leaves for its job. */
  result?: Rows;
}

/** What is known of the columns of tables. */
export interface Catalog {
  /** All of them, in their order. */
  columnsOf(dataset: Dataset): string[] | undefined;
  has(dataset: Dataset, column: string): boolean;
}

export interface Child extends ChildInputs {
  file: string;
  /** It runs as a part of the step. By Rows from parent step, the rows that it is given. */
  feeds?(loaded: LoadedFlow): Map<string, Column[]>;
  /** Stands in for the flow in the file. */
  flow?: LoadedFlow["flow"];
  /** The result rows that it starts with. */
  results?: Rows;
}

/** What a rule is given to say what one step or entry does. */
export interface Tracer extends Surroundings {
  place: Place;
  /** With its settings as they are written. */
  step: Step;
  input: Column[];
  inputs: Record<string, Column[]>;
  /** The rows of the main input, or the result rows before an entry. */
  rows: Rows;
  /** What a run or a plan has found. */
  touch: Touch;
  catalog: Catalog;
  /** The rows that the entry before this flow left. */
  results?: Rows;
  /** The incoming field of this name. */
  field(name: string, port?: string): Column;
  /** Notes a read, and gives these columns of it. It may also read the `doubtful` ones. */
  read(dataset: Dataset, columns: string[], doubtful?: string[]): Column[];
  /** `keys` say which of its rows are written. */
  write(dataset: Dataset, columns: Column[], keys?: Origin[]): void;
  /** Later writes do not depend on the step's reads so far. */
  startOver(): void;
  /** The step decides, by these, which rows go on or in what order. */
  choosesRows(by: Origin[]): void;
  /** Its rows are these, or are made of them. */
  takeRows(rows: Rows): Column[];
  /** Hands these on to the job's next entry. */
  leaveResult(rows: Rows): void;
  /** These columns as they leave the step. */
  rowsOf(columns: Column[]): Rows;
  gap(reason: string): void;
  /** Undefined if the flow cannot be opened. */
  child(child: Child): Promise<(FlowTrace & { loaded: LoadedFlow }) | undefined>;
}

/** Gives the columns of every output, or those of each. With none, the incoming ones pass. */
export type Rule<Settings = never> = (
  settings: Settings,
  tracer: Tracer,
) => Awaitable<Column[] | Record<string, Column[]> | void>;

export type SettingsOf<Definition extends { settings: z.ZodObject }> = z.output<Definition["settings"]>;

/** A rule for each of these types of step or entry. */
export type Rules<Types extends Record<string, { settings: z.ZodObject }>> = {
  [Type in keyof Types]: Rule<SettingsOf<Types[Type]>>;
};

/** The origin of rows that a flow gets from whichever one runs it. */
export const FROM_CALLER = "The rows come from the flow that runs this one";
