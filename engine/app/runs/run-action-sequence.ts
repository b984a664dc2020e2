import { basename, resolve } from "node:path";
import { sameName } from "../../../shared/names.ts";
import type { RunResult } from "../../../shared/run.ts";
import { messageOf } from "../../base/errors.ts";
import type { Action } from "../../kettle/importer/action-sequence.ts";
import { readActionSequence } from "../../kettle/importer/action-sequence.ts";
import { loadToRun } from "../flows/load-to-run.ts";
import { findFlow } from "../../storage/repositories/find-flow.ts";
import { runFlow } from "./run-flow.ts";
import type { FinishedRun, RunOptions } from "../../runtime/transformations/flow-run.ts";

type Options = RunOptions & { repository?: string };

async function open(action: Action, values: ReadonlyMap<string, unknown>, { repository }: Options) {
  const { flow, monitor, ...inputs } = action.prepare(values);
  if (!("file" in flow) && repository === undefined)
    throw new Error(`Say with --repository where ${flow.name} is kept`);
  const loaded = await loadToRun(
    "file" in flow ? flow.file : await findFlow(repository!, flow.directory, flow.name, flow.kind),
  );
  const isJob = loaded.flow.kind === "job";
  const step = isJob || !monitor ? undefined : loaded.flow.steps.find(({ name }) => sameName(name, monitor));
  if (!isJob && monitor && !step) throw new Error(`${loaded.flow.name} has no step "${monitor}" to monitor`);
  return { loaded, inputs, monitor: step?.name };
}

function startingValues({ inputs }: ReturnType<typeof readActionSequence>, given: Record<string, string> = {}) {
  const values = new Map<string, unknown>(inputs.map((input) => [input.name, input.default]));
  for (const [name, value] of Object.entries(given)) {
    const named = inputs.filter(({ names }) => names.includes(name.toLowerCase()));
    if (named.length === 0)
      throw new Error(`It has no input "${name}" (it has: ${inputs.map((input) => input.name).join(", ") || "none"})`);
    for (const input of named) values.set(input.name, value);
  }
  return values;
}

/** Refuses the sequence before any of it has run, as far as its faults can be known by then. */
async function readChecked(file: string, options: Options) {
  try {
    const sequence = readActionSequence(resolve(file));
    const values = startingValues(sequence, options.parameters);
    const assumed = new Map(values);
    const unfound = new Set(options.monitor);
    for (const action of sequence.actions) {
      const { loaded } = await open(action, assumed, options);
      for (const { name } of loaded.flow.steps) unfound.delete(name);
      for (const { name } of action.outputs) assumed.set(name.toLowerCase(), "");
    }
    if (unfound.size > 0) throw new Error(`None of its flows has a step "${[...unfound][0]}" to monitor`);
    return { actions: sequence.actions, values };
  } catch (error) {
    const message = messageOf(error);
    throw new Error(message.includes(basename(file)) ? message : `${basename(file)}: ${message}`, { cause: error });
  }
}

/** Runs the actions in turn, until one does not succeed. `parameters` are the sequence's inputs. */
export async function runActionSequence(file: string, options: Options): Promise<FinishedRun> {
  const { actions, values } = await readChecked(file, options);
  const runs: FinishedRun[] = [];
  const outputs: NonNullable<RunResult["outputs"]> = {};
  for (const action of actions) {
    const { loaded, inputs, monitor } = await open(action, values, options);
    const asked = (options.monitor ?? []).filter((name) => loaded.flow.steps.some((step) => step.name === name));
    const run = await runFlow(loaded, {
      ...options,
      ...inputs,
      variables: { ...options.variables, ...inputs.variables },
      arguments: inputs.arguments?.length ? inputs.arguments : options.arguments,
      logLevel: options.logLevel ?? inputs.logLevel,
      monitor: [...new Set([...asked, ...(monitor ? [monitor] : [])])],
      returnLog: options.returnLog !== false || action.outputs.some(({ kind }) => kind === "log"),
    });
    runs.push(run);
    const none = { successRows: [], successCount: 0, errorRows: [], errorCount: 0 };
    const given = { ...run.result, ...none, ...(monitor && run.result.monitored[monitor]) };
    for (const { name, kind } of action.outputs) values.set(name.toLowerCase(), (outputs[name] = given[kind]));
    if (run.result.status !== "success") break;
  }
  const rejected = runs.reduce((rows, { result }) => rows + (result.rejected ?? 0), 0);
  const last = runs.at(-1)!;
  const result: RunResult = {
    status: last.result.status,
    log: runs.map((run) => run.result.log).join("\n"),
    monitored: Object.assign({}, ...runs.map((run) => run.result.monitored)),
    ...(rejected > 0 && { rejected }),
    outputs,
  };
  return { ...last, result, started: runs[0].started };
}
