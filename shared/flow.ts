import type { Connection } from "./connection.ts";
import type { ConversionRules, PresetName } from "./conversion-rules.ts";
import { plainRules } from "./conversion-rules.ts";

/** The port that a hop uses when it names none, unless the step has no such port: then it is the step's first. */
export const MAIN = "main";
/** The output that every step has for its failing rows. */
export const REJECTED = "rejected";

/** How a step is disabled when only its group is. */
export const WITH_GROUP = "with its group";

export type FlowKind = "transformation" | "job";
export type Settings = Record<string, unknown>;
export type Position = [x: number, y: number];

/** The names of the fields that an error hop adds. An empty name leaves that field out. */
interface ErrorFields {
  count?: string;
  description?: string;
  field?: string;
  code?: string;
  source?: string;
  line?: string;
  cell?: string;
}

export const defaultErrorFields: Required<ErrorFields> = {
  count: "error_count",
  description: "error_description",
  field: "error_field",
  code: "error_code",
  source: "",
  line: "",
  cell: "",
};

/** Past either limit the run stops. The percentage is watched from `afterRows` rows on, and at the end. */
interface ErrorLimit {
  rows?: number;
  percent?: number;
  afterRows?: number;
}

/** Text in a box that takes only a number. */
export interface Mistyped {
  path: (string | number)[];
  text: string;
  message: string;
}

/** A step of a transformation or an entry of a job. In a file, `settings` stand beside the other keys. */
export interface Step {
  name: string;
  type: string;
  settings: Settings;
  description?: string;
  /** `WITH_GROUP` is never stored: it follows from the step's group, so the step keeps its own state underneath. */
  disabled?: boolean | typeof WITH_GROUP;
  /** Only in the window: what was typed for the keys below and is no number. The flow is neither run nor saved with any. */
  mistyped?: Mistyped[];

  /** Concurrent connections or requests. */
  copies?: number;
  /** Deal rows to the hops of a port in turn, in place of copying them to each. */
  roundRobin?: boolean;
  /** Start once these steps have finished and their files and tables are committed. */
  waitFor?: string[];
  /** What happens to a failing row when no hop leaves the `rejected` port. */
  onError?: "stop" | "set-aside";
  errorLimit?: ErrorLimit;
  errorFields?: ErrorFields;

  /** Entries only: a restart point. */
  checkpoint?: boolean;
  /** Entries only: launch the next entries at the same time. */
  parallel?: boolean;
  /** Entries only: try again after a failure, waiting `backOff` times longer each time. */
  retry?: { attempts?: number; delaySeconds?: number; backOff?: number; afterCommit?: boolean };
  /** Entries only. */
  timeoutSeconds?: number;
  /** Entries only: what a check's no does when no hop takes it. By default the job fails. */
  onNo?: "fail" | "end-branch";
}

export interface Hop {
  from: string;
  to: string;
  /** The port of `from`. In a job: `success`, `failure` or `always`. */
  output?: string;
  /** The port of `to`. */
  input?: string;
  disabled?: boolean;
}

export interface Note {
  text: string;
  position: Position;
  size?: [width: number, height: number];
}

/** Steps that are moved, collapsed and disabled as one. A step is in one group at most. */
export interface Group {
  name: string;
  steps: string[];
  collapsed?: boolean;
  disabled?: boolean;
}

export interface Parameter {
  default?: string;
  description?: string;
  /** A server takes any value for it, even one that could change SQL or a command. */
  anyText?: boolean;
}

/** The rules that a flow's steps share. Imported flows set them to match Kettle. */
export interface Conventions extends ConversionRules {
  /** An IANA zone, or `local` for the machine's. It relates a datetime to an instant, and counts hours. */
  zone: string;
  /** Filters, null tests and database writes take empty text as null. */
  emptyTextIsNull: boolean;
  /** The preset that gives each conversion rule which the flow does not set itself. */
  conversion: PresetName;
  /** `keep` leaves `${NAME}` as written, with a warning. */
  undefinedVariables: "error" | "keep";
  /** `replace`: as in Kettle, a `${NAME}` in a variable's value is replaced each time that the variable is used. */
  nestedVariables: "keep" | "replace";
  /** `convert`: as in Kettle, an expression converts a value of another type than it wants, and unlike hops may be merged. */
  mixedTypes: "error" | "convert";
}

export const defaultConventions: Conventions = {
  zone: "UTC",
  emptyTextIsNull: false,
  conversion: "plain",
  ...plainRules,
  undefinedVariables: "error",
  nestedVariables: "keep",
  mixedTypes: "error",
};

/** Where a flow came from in Kettle or Hop. It gives the flow their variables, such as `Internal.Job.Name`. */
export interface Imported {
  /** The original file, from this flow's folder. It need not exist any more. */
  from: string;
  /** Where relative paths start, from this flow's folder, if the flow was converted into another. */
  folder?: string;
  /** The original's folder within a Kettle repository, as in `/sales/daily`. */
  directory?: string;
  /** The variables that stand for the original's passwords. */
  passwords?: string[];
  /** Of the original's text, in a flow that stands beside it. It shows whether the original has changed since. */
  digest?: string;
}

export interface Flow {
  kind: FlowKind;
  name: string;
  description?: string;
  /** Transformations only: after a failure or a kill, the next run goes on from the last commit. */
  resumable?: boolean;
  parameters: Record<string, Parameter>;
  conventions?: Partial<Conventions>;
  imported?: Imported;
  /** Connections of this flow alone. They hide the project's of the same name. */
  connections?: Record<string, Connection>;
  /** Log level, log file, log tables and the snapshot interval. */
  logging?: Settings;
  /** Jobs only: limits on resuming. */
  checkpoints?: Settings;
  /** In a job's file these are `entries`. */
  steps: Step[];
  hops: Hop[];
  groups?: Group[];
  notes: Note[];
  layout: Record<string, Position>;
}

export const flowSuffix: Record<FlowKind, string> = { transformation: ".transform.yaml", job: ".job.yaml" };

export function emptyFlow(kind: FlowKind, name: string): Flow {
  return { kind, name, parameters: {}, steps: [], hops: [], notes: [], layout: {} };
}

export const withStepChanged = (flow: Flow, name: string, change: Partial<Step>): Flow => ({
  ...flow,
  steps: flow.steps.map((step) => (step.name === name ? { ...step, ...change } : step)),
});

/** The types of the steps and entries that an import could not carry over. One of type `kettle` runs in the user's Kettle. */
export const isNotImported = (type: string) => type === "placeholder" || type === "kettle";
