// How a type of step is defined. A step imports its plans, its runner and its examples from here too.
import type { z } from "zod";
import type { Port } from "../../shared/analysis.ts";
import type { RowAdvice } from "../../shared/api/transform.ts";
import type { Field } from "../../shared/fields.ts";
import type { Conventions, Settings } from "../../shared/flow.ts";
import type { Failure } from "../../shared/run.ts";
import type { SettingPath } from "../../shared/settings.ts";
import type { Batch } from "../data/batch.ts";
import type { Environment } from "./environment/environment.ts";
import type { StepPlan } from "./step-plan.ts";
import type { Statement } from "./step-run.ts";
import type { Example } from "./step-example.ts";
import type { FilePattern } from "./environment/read-files.ts";

export type * from "./step-example.ts";
export * from "./step-plan.ts";
export type * from "./step-run.ts";

export type Awaitable<Result> = Result | Promise<Result>;

/** Everything about a type of step. Its file is `engine/library/steps/GROUP/TYPE.ts`, and exports it as the default. */
export interface StepDefinition<Schema extends z.ZodObject = z.ZodObject> {
  label: string;
  /** The name of a Lucide icon, as in `file-text`. */
  icon: string;
  help: string;
  keywords?: string[];
  hidden?: boolean;
  settings: Schema;
  /** By default one, `main`. The others are side inputs: each is read to its end, in this order, before `main`. */
  inputs?: Port[] | ((settings: z.output<Schema>) => Port[]);
  /** By default one, `main`. */
  outputs?: Port[] | ((settings: z.output<Schema>) => Port[]);
  /** A few words for the canvas. Variables are not replaced. */
  caption(settings: z.output<Schema>): string;
  /** The files that it takes, where no setting for a file names them. `text` gives a setting with its variables replaced. */
  watches?(text: (setting: string) => string | undefined): FilePattern;
  /** Checks the settings against the incoming fields, and changes nothing outside. Throws `SettingError`. */
  plan(settings: z.output<Schema>, context: PlanContext): Awaitable<StepPlan>;
  /** Shown in the reference, and run by the suite that all steps share. */
  examples?: Example<WithVariables<z.input<Schema>>>[];
  /** Buttons of the form, such as Detect, each beside the setting `at`. */
  actions?: Record<string, StepAction<z.output<Schema>>>;
  /** Endings of the data files that become this step when dropped: `file` is set, and a `detect` action is run. */
  opens?: string[];
  /** Why the incoming fields must keep their names, as in `hands its rows to another flow`. */
  whyNoRename?: string;
  /** What the form shows of how the settings suit a preview's rows, which are given by input. */
  advise?(settings: z.output<Schema>, context: PlanContext, rows: Record<string, ArrivingRows>): RowAdvice | undefined;
  /** Changes of settings that would cure rows which failed with one cause. */
  remedies?(settings: z.output<Schema>, failures: Failure[], context: PlanContext): Awaitable<Remedy[]>;
}

/** A number may be given as a variable. */
export type WithVariables<Given> = {
  [Key in keyof Given]: number extends Given[Key] ? Given[Key] | string : Given[Key];
};

export const defineStep = <Schema extends z.ZodObject>(definition: StepDefinition<Schema>) => definition;

export interface PlanContext {
  /** The step's name. */
  name: string;
  /** The fields of the main input; none if no hop arrives. */
  input: Field[];
  /** The fields of each input that has a hop. */
  inputs: Record<string, Field[]>;
  environment: Environment;
  conventions: Conventions;
  /** The number of rows to aim for in a batch. */
  batchRows: number;
  /** In a preview nothing may be changed, and databases are read in read-only transactions. */
  preview: boolean;
  /** The step is only given rows that it once rejected, and reads nothing. */
  onlyRetries?: boolean;
  /** The position of an incoming field. Throws an error on `setting` that names the fields which do arrive. */
  field(name: string, setting: SettingPath | string, port?: string): number;
  /** Says what an empty setting stands for with these fields. It is written out before one of them is renamed. */
  implied(setting: string, value: unknown): void;
  /**
   * Looks at a file or server. Where that is not allowed, planning this step ends here and its fields are unknown.
   * Threads are given the answer, so it must survive `structuredClone`.
   */
  ask<Answer>(look: () => Awaitable<Answer>): Promise<Answer>;
  /** To offer fixes with a warning, give an error alone, made by `withFixes`. */
  warn(message: string | Error, setting?: SettingPath | string, range?: [from: number, to: number]): void;
}

/** The rows that a preview brings to one input of a step. */
export interface ArrivingRows {
  fields: Field[];
  batches: Batch[];
  length: number;
  /** A source has more rows than were read. */
  isSample: boolean;
}

export interface StepAction<Parsed> {
  label: string;
  at: string;
  /** `written` has the settings with their variables not yet replaced. `read` previews the steps before this one. */
  run(
    settings: Parsed,
    context: PlanContext,
    written: Settings,
    read: () => Promise<Record<string, ArrivingRows>>,
  ): Awaitable<ActionResult>;
}

export interface ActionResult {
  /** Replaces these settings. */
  settings?: Settings;
  /** Shown, and run only if the user says so. */
  sql?: Statement;
  /** Opens, unsaved, the flow whose text a preview of the step gives at this output, with these settings changed. */
  flowFrom?: { output: string; settings: Settings };
  message?: string;
}

export interface Remedy extends ActionResult {
  /** For the button: `Also accept #.##0,00`. */
  label: string;
  /** What the values have in common, to follow "These 12 values": `use a decimal comma`. */
  message: string;
  cures(failure: Failure): boolean;
}
