import type { RowTrace, Trace, TraceOrigin, TraceQuery, TraceStop } from "../../../shared/debug.ts";
import type { Field, JsonValue } from "../../../shared/fields.ts";
import { findField } from "../../../shared/fields.ts";
import type { Flow } from "../../../shared/flow.ts";
import { MAIN, REJECTED } from "../../../shared/flow.ts";
import type { Batch } from "../../data/batch.ts";
import { valuesOf } from "../../data/column.ts";
import { batchToJson } from "../../data/json.ts";
import type { Value } from "../../data/value.ts";
import type { Tap, TransformationOptions } from "../transformations/execution.ts";
import type { FlowPlan, PlannedStep } from "../planning/plan.ts";
import { rejectedFieldsOf } from "../planning/plan.ts";
import { describeFailures } from "../planning/rejections.ts";
import { Sources } from "../transformations/sources.ts";
import { Transformation } from "../transformations/transformation.ts";
import { statOf } from "../../base/system/paths.ts";
import { typedValue } from "./edit-row.ts";
import { mergesRows } from "../../sdk/plan-traits.ts";

const MOST_TRACES = 10;
const MOST_ROWS_AT_A_STEP = 20;

/** A traced row as it left a step by one output, or was rejected there. */
interface Sighting {
  port: string;
  written: boolean;
  fields: Field[];
  rows: JsonValue[][];
  reason?: string;
}

type Sightings = Map<string, Sighting[]>;

export interface TraceOptions extends Pick<TransformationOptions, "environment" | "log" | "signal"> {
  /** The run that is asked about. A replay writes nothing, so only that run knows what its outputs refused. */
  run?: {
    startedAt: number;
    rejection(step: string, origin: TraceOrigin): string | undefined | Promise<string | undefined>;
  };
}

/** The rows of a batch that have the wanted value. */
function matching(batch: Batch, fields: Field[], query: { field: string; value: string }): number[] {
  const index = findField(fields, query.field);
  let wanted: Value;
  try {
    wanted = index < 0 ? null : typedValue(query.value, fields[index]);
  } catch {
    return [];
  }
  const values = wanted === null ? [] : valuesOf(batch.column(index));
  const rows: number[] = [];
  for (let row = values.indexOf(wanted); row >= 0 && rows.length <= MOST_TRACES; row = values.indexOf(wanted, row + 1))
    rows.push(row);
  return rows;
}

/** Replays the flow as a preview of all its rows, and notes each time that a wanted row leaves a step. */
async function replay(flow: Flow, query: TraceQuery, options: TraceOptions) {
  const { position = 0, ...source } = "origin" in query ? query.origin : {};
  const sources = "step" in source ? [source] : [];
  const traced = new Map<number, Sightings>(sources.map((each) => [new Sources().base(each) + position, new Map()]));
  let more = false;

  function see(step: string, batch: Batch, describe: (row: number) => Omit<Sighting, "rows">): void {
    const { origins } = batch;
    for (const row of "field" in query ? matching(batch, describe(0).fields, query) : []) {
      if (traced.has(origins[row])) continue;
      if (traced.size < MOST_TRACES) traced.set(origins[row], new Map());
      else more = true;
    }
    for (const [origin, sightings] of traced) {
      for (let row = origins.indexOf(origin); row >= 0; row = origins.indexOf(origin, row + 1)) {
        const seen = describe(row);
        const list = sightings.get(step) ?? sightings.set(step, []).get(step)!;
        const sighting = list.find(({ port }) => port === seen.port) ?? list[list.push({ ...seen, rows: [] }) - 1];
        if (sighting.rows.length < MOST_ROWS_AT_A_STEP)
          sighting.rows.push(...batchToJson(batch.slice(row, row + 1), seen.fields));
      }
    }
  }

  const planned = (step: string) => run.plan!.steps.get(step)!;
  const tapOf = (step: string): Tap => ({
    rows: (batch, port, written) =>
      port === REJECTED
        ? undefined
        : see(step, batch, () => ({ port, written, fields: planned(step).outputFields[port] })),
    rejected: ({ batch, failures }) =>
      see(step, batch, (row) => ({
        port: REJECTED,
        written: false,
        fields: rejectedFieldsOf(planned(step)),
        reason: describeFailures(failures[row]),
      })),
  });
  // Once the rows are found, a source can stop, unless some step's answer depends on the rows that follow.
  const isDone = (step: string) =>
    (more || "origin" in query) &&
    [...traced.values()].every((sightings) => sightings.has(step)) &&
    [...run.plan!.steps.values()].every(({ plan }) => !plan || plan.kind === "source" || plan.kind === "stateless") &&
    planned(step).outgoing.every(({ input }) => input === MAIN);
  const run: Transformation = new Transformation(flow, {
    ...options,
    preview: true,
    sources,
    sampleRows: (step) => (isDone(step) ? 0 : Infinity),
    taps: new Map(flow.steps.map(({ name }) => [name, tapOf(name)])),
  });
  const { status, error } = await run.run();
  if (status !== "success")
    throw new Error(error ? `The replay failed at "${error.step}": ${error.message}` : "The trace was stopped");
  return { run, traced, more };
}

function changedFields({ fields, rows }: Sighting, before: Sighting | undefined): string[] {
  const differs = (field: Field, index: number) => {
    const earlier = findField(before!.fields, field.name);
    return earlier < 0 || before!.rows[0][earlier] !== rows[0][index];
  };
  return before ? fields.filter(differs).map(({ name }) => name) : [];
}

function stopsAt(planned: PlannedStep, sightings: Sightings, refusal: string | undefined): TraceStop[] {
  const { step, plan, incoming, outgoing, outputs } = planned;
  const arrivals = incoming.flatMap((link) => {
    const seen = sightings.get(link.from)?.find(({ port }) => port === link.output);
    return seen ? [{ link, seen }] : [];
  });
  const before = arrivals.find(({ link }) => link.input === MAIN)?.seen;
  const base = { step: step.name, fields: [], rows: [], changed: [] };
  if (refusal && before)
    return [{ ...base, fields: before.fields, rows: before.rows, fate: "rejected", reason: refusal }];
  const own = sightings.get(step.name);
  if (!own && arrivals.length === 0) return [];
  if (!own)
    return [{ ...base, fate: !plan ? "not-run" : !before ? "looked-up" : mergesRows(plan) ? "merged" : "filtered" }];
  return own.map((seen): TraceStop => {
    const { port, fields, rows, reason, written } = seen;
    const ends = !outgoing.some(({ output }) => output === port);
    const passed =
      plan?.effects && ends ? "written" : plan?.kind === "gathering" && mergesRows(plan) ? "merged" : "passed";
    const output = outputs.length > 1 && port !== REJECTED ? port : undefined;
    return {
      ...base,
      fields,
      rows,
      reason,
      output,
      changed: changedFields(seen, before),
      fate: reason ? "rejected" : written ? passed : "filtered",
    };
  });
}

function verdictOf(stops: TraceStop[], plan: FlowPlan): string {
  const words = ({ step, fate, reason }: TraceStop) =>
    ({
      passed: plan.steps.get(step)!.outgoing.every(({ output }) => output === REJECTED)
        ? `came out of "${step}"`
        : undefined,
      written: `reached "${step}"`,
      filtered: `was filtered out by "${step}"`,
      merged: `was merged with other rows by "${step}"`,
      rejected: `was rejected by "${step}": ${reason}`,
      "looked-up": `went to a side input of "${step}"`,
      "not-run": `got as far as "${step}", which could not be replayed`,
    })[fate];
  const ends = stops.flatMap((stop) => words(stop) ?? []);
  return ends.length > 0 ? `It ${ends.join(", and ")}.` : "The replay did not read this row.";
}

function caveatsOf(run: Transformation, startedAt = Infinity): string[] {
  const changed = run.sources.list.filter(({ file }) => file && (statOf(file)?.mtimeMs ?? 0) > startedAt);
  const live = run.sources.list.filter(
    ({ file, step }) => !file && "connection" in run.plan!.steps.get(step)!.step.settings,
  );
  const blind = [...run.plan!.steps.values()].filter(
    ({ active, plan, inputFields }) =>
      active && (!plan || (plan.effects && plan.fields.length > (inputFields[MAIN]?.length ?? 0))),
  );
  return [
    ...changed.map(({ label }) => `${label} has changed since the run, so this may be another row.`),
    ...(startedAt < Infinity ? live : []).map(
      ({ step }) => `"${step}" was read again, and its rows may have changed since the run.`,
    ),
    ...blind.map(
      ({ step, plan }) =>
        `"${step.name}" ${plan ? "changes things and was not run: its new fields are null" : "has a problem and could not be replayed"}.`,
    ),
  ];
}

/** Follows rows through a flow, by replaying it without writing anything. */
export async function traceRows(flow: Flow, query: TraceQuery, options: TraceOptions): Promise<Trace> {
  const { run, traced, more } = await replay(flow, query, options);
  const rows: RowTrace[] = [];
  for (const [number, sightings] of traced) {
    const origin = run.sources.find(number);
    const stops: TraceStop[] = [];
    for (const [name, planned] of run.plan!.steps) {
      const refusal = origin && planned.plan?.effects ? await options.run?.rejection(name, origin) : undefined;
      stops.push(...stopsAt(planned, sightings, refusal));
      if (refusal) sightings.delete(name);
    }
    rows.push({ origin, stops, verdict: verdictOf(stops, run.plan!) });
  }
  return { rows, more, caveats: caveatsOf(run, options.run?.startedAt) };
}
