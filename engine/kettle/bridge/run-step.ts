import type { Field } from "../../../shared/fields.ts";
import { findField } from "../../../shared/fields.ts";
import { MAIN, REJECTED } from "../../../shared/flow.ts";
import type { CubeReader } from "../../connectors/formats/cube/read-cube.ts";
import { Batch } from "../../data/batch.ts";
import { executionOf } from "../../runtime/transformations/execution.ts";
import type { Counter, PlanContext, Routed, Runner, StepRun } from "../../sdk/step.ts";
import { element } from "../mapping/write-xml.ts";
import { KettleSession } from "./installation.ts";
import { reachesRoot, runEntry } from "./job.ts";
import type { KettleLog } from "./kettle-log.ts";
import { carryOver } from "./original.ts";
import { layoutOf } from "./questions.ts";
import { refuseRow, RowsForKettle, rowsFromKettle } from "./row-files.ts";
import type { Original } from "./settings.ts";
import type { End, Ends } from "./transformation.ts";
import { errorFields, transformationAround } from "./transformation.ts";

/** Variables and result files leave a transformation only through a job around it. */
const NEEDS_JOB = /setVariable|<type>SetVariable<|addResultFile|<\w*(add|to)\w*result\w*>Y</i;

const rejectedEnd: End = { port: REJECTED, step: "Samovar: rejected", file: "rejected.cube" };
const errorColumns: Field[] = Object.values(errorFields).map((name) => ({ name, type: "text" }));

export interface PlannedExchange {
  settings: Original;
  installation: string;
  ends: Ends;
  /** By output. */
  fields: Record<string, Field[]>;
  /** Whether the step has error handling in Kettle. Not known if its fields are listed. */
  canReject?: boolean;
  context: PlanContext;
}

/** Where the planned fields are among those that came. If a hop takes them, they must all be there, and no other. */
function placesOf(planned: Field[], given: Field[], hasHop: boolean): number[] {
  const places = planned.map(({ name }) => findField(given, name));
  if (!hasHop || (!places.includes(-1) && given.length === planned.length)) return places;
  const [expected, found] = [planned, given].map((fields) => fields.map(({ name }) => name).join(", ") || "none");
  throw new Error(`Kettle gave other fields (${found}) than were expected (${expected}). List them under "Fields"`);
}

/** Gathers the step's rows in files, runs it in Kettle once they have ended, and passes on what it wrote. */
export function openExchange(exchange: PlannedExchange, run: StepRun): Runner {
  const { settings, installation, fields, canReject, context } = exchange;
  const { name, environment, conventions, batchRows } = context;
  const { outgoing, step } = executionOf(run).tasks.get(name)!.planned;
  const keepsRejected = step.onError === "set-aside" || outgoing.some(({ output }) => output === REJECTED);
  const rejects = context.preview ? canReject : keepsRejected && canReject !== false;
  const ends: Ends = { ...exchange.ends, ...(rejects && { rejected: rejectedEnd }) };
  const session = new KettleSession({ installation, environment, name, signal: run.signal, log: run.log });
  const inputs = new Map<string, RowsForKettle>();

  async function input(port: string): Promise<RowsForKettle> {
    if (!inputs.has(port)) {
      const path = session.path(ends.inputs.find((end) => end.port === port)!.file);
      inputs.set(port, new RowsForKettle(path, context.inputs[port], await layoutOf(session), conventions));
    }
    return inputs.get(port)!;
  }

  async function runInKettle(): Promise<KettleLog> {
    const carried = await carryOver(settings, session);
    const filename = session.write("step.ktr", transformationAround(carried, ends, session));
    if (!NEEDS_JOB.test(settings.xml)) return session.run("pan", filename);
    const node = element("entry", { type: "TRANS", specification_method: "filename", filename, loglevel: "Basic" });
    const state = { previous: { success: true, figures: {} }, results: { fields: [], batches: [], files: [] } };
    const outcome = await runEntry({ ...carried, node }, "Samovar: step", state, session);
    if (!outcome.success) throw new Error(`It failed in Kettle. ${outcome.log.failure}`.trim());
    for (const [variable, value] of outcome.variables)
      environment.set(variable, value, reachesRoot(settings.xml) ? "root" : "parent");
    for (const file of outcome.results.files) run.resultFile(file);
    return outcome.log;
  }

  /** Rows are numbered as Kettle wrote them, since it does not say which row each came from. */
  async function* batchesOf(end: End, wanted: Field[], placesIn: (cube: CubeReader) => number[]) {
    const base = run.source({ label: end.port === MAIN ? name : `${name} (${end.port})` });
    for await (const cube of rowsFromKettle(session.path(end.file))) {
      for await (const { batch, failures } of cube.read(placesIn(cube), wanted, conventions, batchRows)) {
        for (const [row, failure] of failures) refuseRow(row, failure);
        yield Batch.of(
          batch.columns,
          batch.origins.map((row) => base + row),
        );
      }
    }
  }

  async function* rejections(end: End): AsyncGenerator<Routed> {
    const own = context.inputs[MAIN] ?? fields[ends.outputs[0].port];
    const wanted = [...own, ...errorColumns];
    function placesIn(cube: CubeReader): number[] {
      // For a step with no error handling, Kettle takes the error hop for an ordinary one.
      if (findField(cube.fields, errorFields.code) < 0)
        throw new Error("This step cannot reject rows in Kettle. Let a row that fails stop the run");
      return wanted.map((field) => findField(cube.fields, field.name));
    }
    for await (const batch of batchesOf(end, wanted, placesIn)) {
      const reject = run.rejecter(batch);
      for (let row = 0; row < batch.length; row++) {
        const [message, field, code = "KETTLE"] = errorColumns.map(
          (_, at) => (batch.column(own.length + at).get(row) as string | null) ?? undefined,
        );
        reject(row, { reason: "was rejected in Kettle", code, field, message });
      }
      yield {};
    }
  }

  async function* answer(): AsyncGenerator<Routed> {
    for (const { port } of ends.inputs) await (await input(port)).end();
    const { counts } = await runInKettle();
    for (const [counter, rows] of Object.entries({ input: 0, ...counts })) run.count(counter as Counter, rows);
    for (const end of ends.outputs) {
      const wanted = fields[end.port];
      const hasHop = outgoing.some(({ output }) => output === end.port);
      for await (const batch of batchesOf(end, wanted, (cube) => placesOf(wanted, cube.fields, hasHop)))
        yield { [end.port]: batch };
    }
    // Last, so that an error limit in percent is judged on all rows.
    if (ends.rejected) yield* rejections(ends.rejected);
  }

  return {
    gather: async (batch, port) => (await input(port)).add(batch),
    process: async (batch, reject) => (await input(MAIN)).add(batch, reject),
    [ends.inputs.length > 0 ? "finish" : "read"]: answer,
    async close() {
      for (const rows of inputs.values()) await rows.abandon();
      session.close();
    },
  };
}
