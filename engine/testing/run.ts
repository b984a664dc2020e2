import { spawnSync } from "node:child_process";
import { join } from "node:path";
import type { Field, JsonValue } from "../../shared/fields.ts";
import type { Flow, Settings, Step } from "../../shared/flow.ts";
import { emptyFlow, MAIN, REJECTED } from "../../shared/flow.ts";
import type { RunInputs } from "../../shared/run.ts";
import { packageFolder } from "../base/built-file.ts";
import { batchFromJson, batchToJson } from "../data/json.ts";
import { importFlow } from "../kettle/importer/import-flow.ts";
import { parseFlow } from "../storage/repositories/flow-file.ts";
import { findProject } from "../storage/repositories/project-file.ts";
import { createEnvironment } from "../sdk/environment/environment.ts";
import type { Tap, TransformationOptions } from "../runtime/transformations/execution.ts";
import { formatLogLine, Logger } from "../base/logger.ts";
import { MemoryBudget } from "../data/memory.ts";
import { describeFailures } from "../runtime/planning/rejections.ts";
import { Transformation } from "../runtime/transformations/transformation.ts";
import { stepRegistry } from "../sdk/registry.ts";
import type { ExampleTable } from "../sdk/step.ts";
import type { Files } from "./scratch.ts";
import { scratch, writeFiles } from "./scratch.ts";

/** Fields by name and type, or in full where a mask or length matters. */
export interface TestTable {
  fields: ExampleTable["fields"] | Field[];
  rows: JsonValue[][];
}

export interface TestOptions
  extends RunInputs, Partial<Omit<TransformationOptions, "memory" | "feeds" | "environment">> {
  /** By default a new one. */
  folder?: string;
  files?: Files;
  memory?: number;
  /** Rows that stand in for steps. */
  feeds?: Record<string, TestTable>;
  /** Called before the run starts. */
  onRun?(run: Transformation): void;
}

export const fieldsOf = ({ fields }: TestTable): Field[] =>
  Array.isArray(fields) ? fields : Object.entries(fields).map(([name, type]) => ({ name, type }));

function feedOf(table: TestTable, batchRows = 8192) {
  const fields = fieldsOf(table);
  const starts = Array.from({ length: Math.ceil(table.rows.length / batchRows) }, (_, index) => index * batchRows);
  return {
    fields,
    batches: starts.map((start) => batchFromJson(table.rows.slice(start, start + batchRows), fields, start + 1)),
  };
}

async function load(source: Flow | string, folder: string) {
  const file = join(folder, "test.transform.yaml");
  const project = await findProject(folder);
  if (typeof source !== "string") return { file, project, flow: source };
  if (source.trimStart().startsWith("<"))
    return { file, project, ...(await importFlow(Buffer.from(source), join(folder, "test.ktr"))) };
  return { file, project, ...parseFlow(source, "test.transform.yaml") };
}

/** Runs a flow, its YAML or Kettle's XML, and keeps what every step wrote and rejected, as JSON values. */
export async function runTestFlow(source: Flow | string, options: TestOptions = {}) {
  const folder = options.folder ?? scratch();
  writeFiles(folder, options.files ?? {});
  const loaded = await load(source, folder);
  const lines: string[] = [];
  const seen = () => ({
    ports: {} as Record<string, JsonValue[][]>,
    rejected: [] as string[],
    origins: [] as number[],
  });
  const steps = Object.fromEntries(loaded.flow.steps.map(({ name }) => [name, seen()]));
  const planned = (name: string) => run.plan!.steps.get(name)!;
  const tapOf = (name: string): Tap => ({
    rows(batch, port) {
      const rows = (steps[name].ports[port] ??= []);
      if (port !== REJECTED) for (const origin of batch.origins) steps[name].origins.push(origin);
      for (const row of batchToJson(batch, planned(name).outputFields[port])) rows.push(row);
    },
    rejected({ batch, failures }) {
      for (const origin of batch.origins) steps[name].origins.push(origin);
      for (const each of failures) steps[name].rejected.push(describeFailures(each));
    },
  });
  const environment = createEnvironment(loaded, options);
  const run: Transformation = new Transformation(loaded.flow, {
    log: new Logger((line) => lines.push(formatLogLine(line)), options.logLevel ?? "detailed", loaded.flow.name),
    taps: new Map(Object.keys(steps).map((name) => [name, tapOf(name)])),
    ...options,
    environment,
    memory: new MemoryBudget(options.memory),
    feeds: new Map(
      Object.entries(options.feeds ?? {}).map(([name, table]) => [name, feedOf(table, options.batchRows)]),
    ),
  });
  options.onRun?.(run);
  const outcome = await run.run();
  const firstPort = (name: string) => planned(name).outputs[0]?.name ?? MAIN;
  return {
    ...outcome,
    folder,
    environment,
    log: lines.join("\n"),
    problems: run.plan?.problems ?? [],
    metrics: run.metrics(),
    /** The rows of one of a step's outputs, by default its first. */
    rows: (name: string, port = firstPort(name)) => steps[name].ports[port] ?? [],
    fields: (name: string, port = firstPort(name)) => planned(name).outputFields[port],
    plan: (name: string) => planned(name).plan,
    /** The origin of each row that a step gave or rejected. */
    origins: (name: string) => steps[name].origins,
    /** The description of each row that a step rejected. */
    rejected: (name: string) => steps[name].rejected,
  };
}

export interface StepTestOptions extends TestOptions, Pick<Flow, "conventions" | "connections"> {
  input?: TestTable;
  sideInputs?: Record<string, TestTable>;
  /** Copies, error handling and the like. Failing rows are set aside unless this says otherwise. */
  common?: Partial<Step>;
}

/** A flow of one step called "Step", with a step for each input to stand in for, and the SQLite connection `db`. */
export function flowAround(type: string, settings: Settings, options: StepTestOptions) {
  if (!stepRegistry.has(type)) throw new Error(`There is no step ${type}`);
  const inputs = Object.entries({ ...options.sideInputs, ...(options.input && { [MAIN]: options.input }) });
  const flow: Flow = {
    ...emptyFlow("transformation", "test"),
    conventions: options.conventions,
    connections: { db: { type: "sqlite", file: "db.sqlite" }, ...options.connections },
    steps: [
      ...inputs.map(([name]) => ({ name, type: "dummy", settings: {} })),
      { name: "Step", type, settings, onError: "set-aside", ...options.common },
    ],
    hops: inputs.map(([name]) => ({ from: name, to: "Step", input: name })),
  };
  return { flow, feeds: Object.fromEntries(inputs) };
}

/** Runs one step on given rows. */
export async function runStep(type: string, settings: Settings, options: StepTestOptions = {}) {
  const { flow, feeds } = flowAround(type, settings, options);
  const result = await runTestFlow(flow, { ...options, feeds });
  return {
    ...result,
    rows: result.rows("Step"),
    fields: result.fields("Step"),
    rejected: result.rejected("Step"),
    rejectedFields: result.fields("Step", REJECTED),
    port: (name: string) => result.rows("Step", name),
    counts: result.metrics.find(({ step }) => step === "Step"),
  };
}

export const commandLine = join(packageFolder(), "bin", "samovar.js");

/** Runs the built command line. */
export function samovar(args: string[], options: { cwd?: string; env?: Record<string, string> } = {}) {
  const env = { ...process.env, ...options.env };
  return spawnSync(process.execPath, [commandLine, ...args], { ...options, env, encoding: "utf8", maxBuffer: 2 ** 28 });
}
