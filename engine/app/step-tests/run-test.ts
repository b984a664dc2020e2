import type { TestResult } from "../../../shared/api/step-tests.ts";
import type { Field, JsonValue, Table } from "../../../shared/fields.ts";
import { MAIN, REJECTED } from "../../../shared/flow.ts";
import { defaultPort } from "../../../shared/graph.ts";
import { batchFromJson, batchToJson } from "../../data/json.ts";
import { retryRows } from "../../runtime/debugging/retry.ts";
import { sampleStep, withoutMark } from "../design/sample-step.ts";
import { SampleTable } from "../design/sample-table.ts";
import { messageOf } from "../../base/errors.ts";
import type { LoadedFlow } from "../../sdk/environment/environment.ts";
import { createEnvironment } from "../../sdk/environment/environment.ts";
import { resolveGraph } from "../../runtime/planning/graph.ts";
import { alwaysLook } from "../../runtime/planning/plan-step.ts";
import { Sources } from "../../runtime/transformations/sources.ts";
import { differences, markedAgainst } from "./differences.ts";
import { UNCONVERTED } from "../../storage/step-tests/test-file.ts";
import type { StepTest } from "../../storage/step-tests/test-file.ts";
import { withoutHistory } from "../../runtime/planning/rejections.ts";

const MOST_ROWS = 100_000;

/** Rows as a person wrote them, where text may look like a number. */
function batchOf({ fields, rows }: Table, what: string) {
  const spelt = (value: JsonValue, { name, type }: Field) => {
    if (value !== null && (type === "boolean") !== (typeof value === "boolean") && type !== "text")
      throw new Error(`${JSON.stringify(value)} is no ${type} value for ${name}`);
    if (type === "float" && typeof value === "string" && value !== "NaN" && Number.isNaN(Number(value)))
      throw new Error(`${JSON.stringify(value)} is no float value for ${name}`);
    return value !== null && type === "text" ? String(value) : value;
  };
  try {
    return batchFromJson(
      rows.map((row) => row.map((value, at) => spelt(value, fields[at]))),
      fields,
    );
  } catch (error) {
    throw new Error(`The ${what} rows cannot be read: ${messageOf(error)}`, { cause: error });
  }
}

export const tableOf = ({ fields, batches }: SampleTable, most = Infinity): Table => ({
  fields: fields.map(withoutMark),
  rows: batches.flatMap((batch) => batchToJson(batch.slice(0, Math.min(most, batch.length)), fields)).slice(0, most),
});

/** What a step gives for a test's rows, by output. It runs alone and as in a preview, so it writes nothing. */
export async function outputsOf(loaded: LoadedFlow, test: Omit<StepTest, "expect">): Promise<Map<string, Table>> {
  const { flow } = loaded;
  const environment = createEnvironment(loaded, test);
  const graph = await resolveGraph(flow, (text) => environment.expand(text));
  const found = flow.kind === "transformation" && graph.steps.get(test.step);
  if (!found) throw new Error(`${flow.name} has no step "${test.step}"`);
  const given = (test.given ?? []).map(({ input = defaultPort(found.inputs), ...table }) => {
    return { input, fields: table.fields, batches: table.rows.length > 0 ? [batchOf(table, "given")] : [] };
  });
  const supplies = given
    .filter(({ input }) => input !== UNCONVERTED)
    .map(({ input, fields, batches }) => {
      return {
        link: { from: "The given rows", to: test.step, output: MAIN, input },
        table: new SampleTable(fields, batches),
      };
    });
  if (given.length === 0 && found.inputs.some(({ optional }) => !optional))
    throw new Error("The step needs given rows");
  const unconverted = given.find(({ input }) => input === UNCONVERTED);
  // A rejected row is told by its code, which stays the same when the wording of a message changes.
  const current = {
    ...found,
    step: { ...found.step, errorFields: { count: "", description: "", field: "" } },
    outgoing: [{ from: test.step, to: "", output: REJECTED, input: MAIN }],
  };
  const options = { flow, environment, ask: alwaysLook, sources: new Sources(), rows: test.firstRows ?? MOST_ROWS };
  const variant = unconverted && retryRows(test.step, unconverted.fields, unconverted.batches.map(withoutHistory));
  const sample = await sampleStep(current, supplies, { ...options, variant });
  if (sample.failure) throw new Error(sample.failure.message);
  if (sample.notRun) throw new Error(`"${test.step}" has effects, which a test never has. Test the step before it`);
  if (sample.cutTo === MOST_ROWS)
    throw new Error(`The step gives more than ${MOST_ROWS} rows. Give fewer, or set firstRows`);
  return new Map([...sample.tables].map(([output, table]) => [output, tableOf(table)]));
}

/** How the step's rows differ from those expected. An output that the test does not name must give none. */
export async function runTest(
  loaded: LoadedFlow,
  test: StepTest,
): Promise<Pick<TestResult, "differences" | "outputs">> {
  const outputs = await outputsOf(loaded, test);
  const unknown = Object.keys(test.expect).find((output) => !outputs.has(output));
  if (unknown) throw new Error(`The step has no output "${unknown}" (it has ${[...outputs.keys()].join(", ")})`);
  const differing = [...outputs].flatMap(([output, actual]) => {
    const written = Object.hasOwn(test.expect, output) ? test.expect[output] : { fields: actual.fields, rows: [] };
    const types = written.fields.map(({ name, type }) => ({
      name,
      type,
      scale: actual.fields.find((field) => field.name === name)?.scale,
    }));
    const expected = { fields: written.fields, rows: batchToJson(batchOf(written, "expected"), types) };
    const lines = differences(expected, actual, test.anyOrder);
    if (lines.length === 0) return [];
    const comparison = {
      output,
      expected: markedAgainst(expected, actual, test.anyOrder),
      actual: markedAgainst(actual, expected, test.anyOrder),
    };
    return { comparison, lines: output === MAIN ? lines : lines.map((line) => `${output}: ${line}`) };
  });
  return {
    differences: differing.flatMap(({ lines }) => lines),
    outputs: differing.map(({ comparison }) => comparison),
  };
}
