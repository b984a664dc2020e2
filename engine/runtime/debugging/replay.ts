import type { TraceQuery } from "../../../shared/debug.ts";
import type { Field, JsonValue } from "../../../shared/fields.ts";
import { findField } from "../../../shared/fields.ts";
import type { Flow } from "../../../shared/flow.ts";
import { MAIN, REJECTED } from "../../../shared/flow.ts";
import { withFailedValues } from "../../../shared/rejects.ts";
import type { Failure } from "../../../shared/run.ts";
import type { Batch } from "../../data/batch.ts";
import { valuesOf } from "../../data/column.ts";
import { batchToJson } from "../../data/json.ts";
import type { Value } from "../../data/value.ts";
import { rejectedFieldsOf } from "../planning/plan.ts";
import { describeFailures } from "../planning/rejections.ts";
import type { Tap, TransformationOptions } from "../transformations/execution.ts";
import { Sources } from "../transformations/sources.ts";
import { Transformation } from "../transformations/transformation.ts";
import { typedValue } from "./edit-row.ts";

const MOST_TRACES = 10;
const MOST_ROWS_AT_A_STEP = 20;

/** A traced row as it left a step by one output, or was rejected there. */
export interface Sighting {
  port: string;
  written: boolean;
  fields: Field[];
  rows: JsonValue[][];
  reason?: string;
}

/** By step. */
export type Sightings = Map<string, Sighting[]>;

export type ReplayOptions = Pick<TransformationOptions, "environment" | "log" | "signal" | "variant" | "sources">;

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
export async function replay(flow: Flow, query: TraceQuery, options: ReplayOptions) {
  const { position = 0, ...source } = "origin" in query ? query.origin : {};
  const sources = new Sources(options.sources);
  const traced = new Map<number, Sightings>("step" in source ? [[sources.base(source) + position, new Map()]] : []);
  let more = false;

  function see(
    step: string,
    batch: Batch,
    describe: (row: number) => Omit<Sighting, "rows">,
    failures?: Failure[][],
  ): void {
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
        if (sighting.rows.length === MOST_ROWS_AT_A_STEP) continue;
        const [values] = batchToJson(batch.slice(row, row + 1), seen.fields);
        const isAsRead = run.sources.find(origin)?.step === step;
        sighting.rows.push(isAsRead ? withFailedValues(values, seen.fields, failures?.[row]) : values);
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
      see(
        step,
        batch,
        (row) => ({
          port: REJECTED,
          written: false,
          fields: rejectedFieldsOf(planned(step)),
          reason: describeFailures(failures[row]),
        }),
        failures,
      ),
  });
  // Once the rows are found, a source can stop, unless some step's answer depends on the rows that follow.
  const isDone = (step: string) =>
    !options.variant &&
    (more || "origin" in query) &&
    [...traced.values()].every((sightings) => sightings.has(step)) &&
    [...run.plan!.steps.values()].every(({ plan }) => !plan || plan.kind === "source" || plan.kind === "stateless") &&
    planned(step).outgoing.every(({ input }) => input === MAIN);
  const run: Transformation = new Transformation(flow, {
    ...options,
    preview: true,
    sources: sources.list,
    sampleRows: (step) => (isDone(step) ? 0 : Infinity),
    taps: new Map(flow.steps.map(({ name }) => [name, tapOf(name)])),
  });
  const { status, error } = await run.run();
  if (status !== "success")
    throw new Error(
      error
        ? `Where the row went cannot be known, as the replay failed${error.step === undefined ? "" : ` at "${error.step}"`}: ${error.message}`
        : "The trace was stopped",
    );
  return { run, traced, more };
}
