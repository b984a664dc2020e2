import type { GridField, Preview } from "../../../shared/api/preview.ts";
import type { Field } from "../../../shared/fields.ts";
import { findField } from "../../../shared/fields.ts";
import type { Flow } from "../../../shared/flow.ts";
import { MAIN, REJECTED } from "../../../shared/flow.ts";
import type { Failure } from "../../../shared/run.ts";
import type { Batch } from "../../data/batch.ts";
import { toJson } from "../../data/json.ts";
import type { Tap, TransformationOptions } from "../../runtime/transformations/execution.ts";
import type { GraphStep, Link } from "../../runtime/planning/graph.ts";
import { Logger } from "../../base/logger.ts";
import type { PlannedStep } from "../../runtime/planning/plan.ts";
import { BATCH_ROWS } from "../../runtime/planning/plan-step.ts";
import { errorHopRows } from "../../runtime/planning/error-hop.ts";
import { describeFailures } from "../../runtime/planning/rejections.ts";
import type { Sources } from "../../runtime/transformations/sources.ts";
import { Transformation } from "../../runtime/transformations/transformation.ts";
import { SampleTable } from "./sample-table.ts";
import { mergesRows } from "../../sdk/plan-traits.ts";

/** A step that multiplies rows may give this many, or as many as the sample has. */
const MOST_MADE_ROWS = 100_000;
const MOST_MESSAGES = 20;
const COMPARED_ROWS = 1000;

export interface StepSample extends Pick<Preview, "failure" | "firstFailure" | "notRun" | "messages"> {
  tables: Map<string, SampleTable>;
  /** The number of rows that it was cut to, if it has more. */
  cutTo?: number;
  /** What it gives for a row may depend on rows that a sample lacks. */
  gathers: boolean;
}

export interface Supply {
  link: Link;
  table: SampleTable;
}

export interface SampleOptions extends Pick<TransformationOptions, "environment" | "ask" | "signal" | "variant"> {
  flow: Flow;
  rows: number;
  /** Shared by all samples, so that an origin means the same in each. */
  sources: Sources;
}

/** Rows are matched by their origin, so sorting or filtering changes no column. */
function isChanged(field: Field, before: Batch[], from: number, after: Batch[], to: number): boolean {
  const cells = function* (batches: Batch[], column: number) {
    for (const batch of batches) {
      for (let row = 0; row < batch.length; row++) {
        const value = batch.column(column).get(row);
        yield [batch.origins[row], field.type === "binary" ? toJson(value, field) : value] as const;
      }
    }
  };
  const unmatched = new Map<number, Set<unknown>>();
  for (const [origin, value] of cells(after, to))
    unmatched.set(origin, (unmatched.get(origin) ?? new Set()).add(value));
  const seen = new Set<number>();
  for (const [origin, value] of cells(before, from)) {
    unmatched.get(origin)?.delete(value);
    if (unmatched.has(origin)) seen.add(origin);
  }
  return [...seen].some((origin) => unmatched.get(origin)!.size > 0);
}

export function withoutMark(marked: GridField): Field {
  const { mark: _, ...field } = marked;
  return field;
}

function markFields(fields: Field[], batches: Batch[], input: SampleTable | undefined, notRun: boolean): GridField[] {
  const compared = batches.slice(0, 1).map((batch) => batch.slice(0, COMPARED_ROWS));
  return fields.map((field, index) => {
    const from = input ? findField(input.fields, field.name) : -1;
    if (!input || from < 0) return { ...field, mark: notRun ? "not run" : input && "added" };
    const { type, mark } = input.fields[from];
    const before = input.batches.slice(0, 2);
    const changed = type !== field.type || isChanged(field, before, from, compared, index);
    return { ...field, mark: changed ? (notRun ? "not run" : "changed") : mark === "not run" ? mark : undefined };
  });
}

/** Previews one step alone, on the rows that the steps before it have given. */
export async function sampleStep(current: GraphStep, supplies: Supply[], options: SampleOptions): Promise<StepSample> {
  const { flow, rows, sources } = options;
  const { name, type, settings, errorFields } = current.step;
  const routed = current.outgoing.some(({ output }) => output === REJECTED);
  const step = { name, type, settings, errorFields: routed ? errorFields : { count: "", field: "", code: "" } };
  const fed = supplies.map((supply, index) => ({ ...supply, name: `${supply.link.from}${" ".repeat(index)}\u200b` }));

  const kept = new Map<string, Batch[]>();
  const failures: Failure[][] = [];
  const planned = (): PlannedStep => run.plan!.steps.get(name)!;
  const most = () => (planned().plan?.kind === "source" ? rows : Math.max(rows, MOST_MADE_ROWS));
  let count = 0;
  let cut = false;
  const keep = (port: string, batch: Batch) => {
    const room = port === REJECTED ? most() - failures.length : most() - count;
    if (!kept.has(port)) kept.set(port, []);
    if (room > 0) kept.get(port)!.push(batch.slice(0, room).detached());
    if (port !== REJECTED) count += batch.length;
    if (batch.length <= room) return;
    cut = true;
    if (planned().plan?.kind !== "source") run.stop();
  };
  const tap: Tap = {
    rows: (batch, port) => keep(port, batch),
    rejected(rejection) {
      keep(REJECTED, errorHopRows(rejection, step, run.sources));
      for (const each of rejection.failures) failures.push(each);
    },
  };

  const messages: string[] = [];
  const note = (message: string) => messages.length < MOST_MESSAGES && messages.push(message);
  const run: Transformation = new Transformation(
    {
      ...flow,
      steps: [...fed.map((supply) => ({ name: supply.name, type: "dummy", settings: {} })), step],
      hops: fed.map((supply) => ({ from: supply.name, to: name, input: supply.link.input })),
    },
    {
      ...options,
      log: new Logger(({ message, level }) => level !== "error" && note(message), "basic", flow.name),
      preview: true,
      threads: 1,
      batchRows: Math.min(rows + 1, BATCH_ROWS),
      feeds: new Map(
        fed.map(({ name: feed, table, link }) => {
          return [
            feed,
            { fields: table.fields.map(withoutMark), batches: table.batches, rejected: link.output === REJECTED },
          ];
        }),
      ),
      taps: new Map([[name, tap]]),
      // One more than is shown, to learn whether there are more.
      sampleRows: (source) => (source === name ? rows + 1 : Infinity),
      sources: sources.list,
    },
  );
  const { error } = await run.run();
  options.signal?.throwIfAborted();
  for (const source of run.sources.list) sources.base(source);

  const { plan, outputs, outputFields } = planned();
  const problem = error ?? run.plan!.problems.find(({ severity }) => severity === "error");
  const notRun = plan?.effects ?? false;
  const joins = plan?.kind !== "stateless" && supplies.some(({ link }) => link.input !== MAIN);
  const gathers = joins || plan?.kind === "gathering" || (plan !== undefined && mergesRows(plan));
  const sample: StepSample = {
    tables: new Map(),
    notRun,
    messages,
    gathers,
    firstFailure: failures[0] && describeFailures(failures[0]),
  };
  if (!plan || problem) {
    const message = problem?.message.replaceAll(/ *\u200b/g, "") ?? "Its fields are not known";
    return { ...sample, failure: { step: name, message } };
  }
  const input = supplies.find(({ link }) => link.input === MAIN)?.table;
  for (const port of [...outputs.map((output) => output.name), REJECTED]) {
    const batches = kept.get(port) ?? [];
    const table =
      port === REJECTED
        ? new SampleTable(outputFields[port], batches, failures, name)
        : new SampleTable(markFields(outputFields[port] ?? plan.fields, batches, input, notRun), batches);
    sample.tables.set(port, table);
  }
  return { ...sample, cutTo: cut || run.sampled.includes(name) ? most() : undefined };
}
