import type { Analysis } from "../../../shared/analysis.ts";
import { findField, withUniqueNames } from "../../../shared/fields.ts";
import type { Flow, Step } from "../../../shared/flow.ts";
import { MAIN, REJECTED } from "../../../shared/flow.ts";
import { inFlowOrder, reachable } from "../../../shared/graph.ts";
import { byName, ownValue } from "../../../shared/names.ts";
import { fillVariables } from "../../../shared/variables.ts";
import { messageOf } from "../../base/errors.ts";
import { redact } from "../../base/secrets.ts";
import { openChild } from "../../runtime/planning/child-flow.ts";
import type { GraphStep } from "../../runtime/planning/graph.ts";
import { resolveGraph } from "../../runtime/planning/graph.ts";
import { errorHopFields } from "../../runtime/planning/error-hop.ts";
import { registries } from "../../sdk/catalog.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import { createEnvironment } from "../../sdk/environment/environment.ts";
import { passwordVariables } from "../../sdk/environment/password-places.ts";
import { holdsSecret } from "../../sdk/environment/stored-inputs.ts";
import type { Touch, Touches } from "../../sdk/environment/touches.ts";
import type { Column } from "./columns.ts";
import {
  ALL,
  derived,
  find,
  isOpen,
  isRest,
  made,
  merged,
  settled,
  unique,
  unknown,
  unknownRows,
  without,
} from "./columns.ts";
import { rules } from "./rules/index.ts";
import { settingsToTrace } from "./settings.ts";
import type { Tracing } from "./step-tracer.ts";
import { NO_ROWS, StepTracer } from "./step-tracer.ts";
import type { Catalog, Child, FlowTrace, Rows, Rule } from "./tracer.ts";
import { fieldNames, marksOf } from "../../sdk/environment/touches.ts";
import type { OpenedFlow } from "../../runtime/planning/flow-source.ts";

/** What runs or plans have found that a flow's file does not tell. */
export interface Findings {
  touches: Touches;
  /** The fields that a plan has just found. They count before those of a run. */
  planned?: Touches;
  /** When the run began that the touches are from. */
  seenAt?: number;
}

export interface TraceOptions {
  /** Gives names to the fields that only a file or server knows. */
  analysis?: Analysis;
  /** Is asked for the flow, and for each flow that it runs. */
  findings?(flow: Flow, environment: Environment): Findings | undefined | Promise<Findings | undefined>;
  catalog?: Catalog;
  /** Opens the flows that it runs. */
  load?: (file: string) => Promise<OpenedFlow>;
  /** Flows that are runs of their own are not traced. */
  alone?: boolean;
}

/** What a flow has from the one that runs it. */
interface Handed {
  results?: Rows;
  feeds?: Map<string, Rows>;
  findings?: Findings;
}

const NO_CATALOG: Catalog = { columnsOf: () => undefined, has: () => false };

/** The rows of several hops are lined up by name or, if their names differ, by position. */
function linedUp(arriving: Rows[]): Rows {
  if (arriving.length === 1) return arriving[0];
  const all = arriving.map(({ columns }) => columns);
  const [first] = all;
  const rows = {
    after: unique(arriving.flatMap(({ after }) => after)),
    chosenBy: unique(arriving.flatMap(({ chosenBy }) => chosenBy)),
  };
  if (all.some(isOpen)) {
    const names = unique(all.flat().flatMap((column) => (isRest(column) ? [] : column.name)));
    const rests = all.map((own) => without(own.filter(isRest), names));
    // Rows that were parted and come together again have the same hidden columns.
    const areAlike = rests.every((own) => own.length === 1 && own[0].sources === rests[0][0].sources);
    const columns = names.map((name) =>
      merged(
        name,
        all.map((own) => find(own, name)),
      ),
    );
    const doubt = "The rows of several hops may be lined up by position, and their fields are not known yet";
    const others = unknown(ALL, doubt, ...rests.slice(1).flat());
    const rest = rests[0].map((column) => ({ ...column, ...merged(ALL, areAlike ? rests.flat() : [column, others]) }));
    const isListed = (name: string) => all.every((own) => findField(own, name) >= 0);
    const settle = (column: Column) =>
      areAlike || isListed(column.name) ? column : unknown(column.name, doubt, column);
    return { ...rows, columns: [...rest, ...columns.map(settle)] };
  }
  if (all.some((own) => own.length !== first.length)) {
    const names = all.flat().filter(({ name }, at, each) => findField(each, name) === at);
    const of = (name: string) => all.flatMap((own) => own[findField(own, name)] ?? []);
    return { ...rows, columns: names.map(({ name }) => merged(name, of(name))) };
  }
  const ordered = all.map((own) =>
    first.every(({ name }) => findField(own, name) >= 0) ? first.map(({ name }) => find(own, name)) : own,
  );
  return {
    ...rows,
    columns: first.map(({ name }, at) =>
      merged(
        name,
        ordered.map((own) => own[at]),
      ),
    ),
  };
}

/** As in a run, a name that is taken gets a number. */
function withOwnNames(columns: Column[]): Column[] {
  const renamed = withUniqueNames(columns);
  if (!isOpen(renamed)) return renamed;
  const names = renamed.flatMap((column) => (isRest(column) ? [] : column.name));
  return renamed.map((column, at) => (isRest(column) ? without([columns[at]], names)[0] : column));
}

async function applyRule(step: Step, kind: Flow["kind"], tracer: StepTracer, asWritten?: unknown) {
  const rule = ownValue(rules[kind], step.type) as Rule<unknown> | undefined;
  const definition = await registries[kind].get(step.type)?.load();
  const settings = rule && definition && settingsToTrace(definition.settings, step.settings, tracer.fill, asWritten);
  if (settings) return rule(settings, tracer);
  const reason = rule ? "Its settings are not valid" : `The type ${step.type} does not say what it reads and writes`;
  tracer.gap(reason);
  tracer.choosesRows(Object.values(tracer.inputs).flat());
  return unknownRows(
    `They come through "${step.name}". ${reason}`,
    ...Object.values(tracer.inputs)
      .flat()
      .map((column) => derived(ALL, column)),
  );
}

async function traceStep(
  { step, asWritten, incoming, outputs }: GraphStep,
  touch: Touch,
  tracing: Tracing,
  feed?: Rows,
) {
  const { steps } = tracing.trace;
  const inputs = byName<Rows>(feed && [[MAIN, feed]]);
  const looped = { ...NO_ROWS, columns: unknownRows("The steps are in a loop") };
  for (const port of unique(incoming.map(({ input }) => input))) {
    const links = incoming.filter(({ input }) => input === port);
    inputs[port] = linedUp(links.map(({ from, output }) => steps.get(from)?.[output] ?? looped));
  }
  const tracer = new StepTracer(step, inputs, touch, tracing);
  if (!inputs[MAIN]) tracer.choosesRows([]);
  const given = (await applyRule(step, "transformation", tracer, asWritten)) ?? tracer.input;
  const rows = byName<Rows>();
  for (const { name: port } of outputs) {
    const columns = withOwnNames(Array.isArray(given) ? given : (ownValue(given, port) ?? []));
    const names = ownValue(touch.fields, port);
    rows[port] = tracer.rowsOf(names ? settled(columns, names) : columns);
  }
  // A reader rejects the rows that it makes, and any other step those that it is given.
  const rejectsOwn = !inputs[MAIN] || /-input$|^join$|^rest$/.test(step.type);
  const failing = rejectsOwn ? (rows[MAIN]?.columns ?? []) : tracer.input;
  const why = errorHopFields([], step).map(({ name }) => made(name));
  tracer.choosesRows([]);
  rows[REJECTED] = tracer.rowsOf(withOwnNames([...failing, ...why]));
  steps.set(step.name, rows);
}

/** Each entry has the result rows of the one before it. */
async function traceJob({ steps, hops: all }: Flow, touches: Touches, tracing: Tracing): Promise<void> {
  const { trace } = tracing;
  const hops = all.filter(({ disabled }) => !disabled);
  const starts = steps.filter(({ type }) => type === "start" || type === "on-failure").map(({ name }) => name);
  const reached = unique(starts.flatMap((name) => [name, ...reachable(hops, name, "downstream")]));
  const left = new Map<string, Rows | undefined>();
  const entries = new Map(steps.map((step) => [step.name, step]));
  for (const name of unique([...inFlowOrder(reached, hops), ...reached])) {
    const step = entries.get(name);
    const before = unique(
      hops.filter(({ from, to }) => to === name && left.has(from)).map(({ from }) => left.get(from)),
    );
    const arriving = (starts.includes(name) ? [tracing.results] : before).filter((rows) => rows !== undefined);
    trace.result = arriving.length > 0 ? linedUp(arriving) : undefined;
    if (step && !step.disabled) {
      for (const [variable, value] of Object.entries(ownValue(touches, name)?.variables ?? {}))
        tracing.environment.data.variables.set(variable, { value, source: "variable" });
      const tracer = new StepTracer(step, {}, ownValue(touches, name) ?? {}, { ...tracing, results: trace.result });
      await applyRule(step, "job", tracer);
    }
    left.set(name, trace.result);
  }
}

const runsWithin = (environment: Environment | undefined, file: string): boolean =>
  environment !== undefined && (environment.data.file === file || runsWithin(environment.parent, file));

async function traceChild(child: Child, tracer: StepTracer, { trace, seenAt }: Tracing, options: TraceOptions) {
  const { environment, place, touch } = tracer;
  if (options.alone && !child.feeds) return undefined;
  try {
    if (child.file.includes("${")) throw new Error(`It runs ${child.file}, a flow whose name is not known`);
    const opened = await openChild(environment, child.file, child, options.load);
    const loaded = { ...opened.loaded, flow: child.flow ?? opened.loaded.flow };
    trace.calls.push({ place, file: loaded.file });
    if (runsWithin(environment, loaded.file)) return undefined;
    const fed = child.feeds?.(loaded);
    const feeds = fed && new Map(Array.from(fed, ([step, columns]) => [step, tracer.rowsOf(columns)]));
    const findings = fed && { touches: touch.inner ?? {}, seenAt };
    const inner = createEnvironment(loaded, opened.inputs, environment);
    const own = await traceWith(loaded.flow, inner, options, { results: child.results, feeds, findings });
    trace.accesses.push(...own.accesses);
    trace.gaps.push(...own.gaps);
    trace.calls.push(...own.calls);
    return { ...own, loaded };
  } catch (error) {
    tracer.gap(redact(messageOf(error)));
    return undefined;
  }
}

/** Replaces the variables that have a value, unless that may be a password. */
function fillerOf(flow: Flow, environment: Environment): (text: string) => string {
  let passwords: Set<string> | undefined;
  return (text) =>
    fillVariables(text, (name) => {
      const mayBeSecret = (each: string) =>
        holdsSecret(
          each,
          environment.lookUp(each)?.value ?? "",
          (passwords ??= passwordVariables({ ...environment.data, variables: {}, flow })),
        );
      return environment.variablesBehind(`\${${name}}`).some(mayBeSecret) ? undefined : environment.filledValue(name);
    });
}

async function traceWith(flow: Flow, environment: Environment, options: TraceOptions, handed: Handed) {
  const {
    touches: all = {},
    planned = {},
    seenAt,
  } = handed.findings ?? (await options.findings?.(flow, environment)) ?? {};
  const marks = seenAt === undefined ? undefined : marksOf(flow);
  const touches = byName(Object.entries(all).filter(([name, { mark }]) => mark === marks?.get(name)));
  for (const [name, { fields }] of Object.entries(planned)) touches[name] = { ...ownValue(touches, name), fields };
  const trace: FlowTrace = { file: environment.data.file, steps: new Map(), accesses: [], gaps: [], calls: [] };
  const tracing: Tracing = {
    trace,
    environment,
    fill: fillerOf(flow, environment),
    catalog: options.catalog ?? NO_CATALOG,
    results: handed.results,
    seenAt,
    child: (child, tracer) => traceChild(child, tracer, tracing, options),
  };
  if (flow.kind === "job") await traceJob(flow, touches, tracing);
  else {
    const { steps } = await resolveGraph(flow, tracing.fill, new Set(handed.feeds?.keys()));
    for (const [name, step] of steps)
      if (step.active) await traceStep(step, ownValue(touches, name) ?? {}, tracing, handed.feeds?.get(name));
  }
  return trace;
}

const touchesOf = ({ steps }: Analysis): Touches =>
  byName(Object.entries(steps).map(([name, { outputFields }]) => [name, { fields: fieldNames(outputFields) }]));

/** Where each field of each step comes from, and what the flow reads and writes. It runs nothing and connects nowhere. */
export function traceFlow(flow: Flow, environment: Environment, options: TraceOptions = {}): Promise<FlowTrace> {
  const findings = options.analysis && { touches: {}, planned: touchesOf(options.analysis) };
  return traceWith(flow, environment, options, { findings });
}
