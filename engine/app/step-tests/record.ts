import type { Draft } from "../../../shared/api/design.ts";
import type { TestSource } from "../../../shared/api/step-tests.ts";
import { MAIN, REJECTED } from "../../../shared/flow.ts";
import { batchToJson } from "../../data/json.ts";
import { Previewer } from "../design/previewer.ts";
import { storableInputs } from "../../sdk/environment/stored-inputs.ts";
import { passwordVariables } from "../../sdk/environment/password-places.ts";
import { loadDocument } from "../flows/load-flow.ts";
import { locate } from "../../storage/repositories/locate.ts";
import { createEnvironment } from "../../sdk/environment/environment.ts";
import { resolveGraph } from "../../runtime/planning/graph.ts";
import { redactWhole } from "../../base/secrets.ts";
import { outputsOf, tableOf } from "./run-test.ts";
import type { StepTest } from "../../storage/step-tests/test-file.ts";
import { addTest, testFileOf, UNCONVERTED } from "../../storage/step-tests/test-file.ts";
import { runStore } from "../../storage/history/store.ts";

const MAIN_ROWS = 20;
/** Enough of a lookup's rows for most of the main ones to find theirs. */
const SIDE_ROWS = 1000;

const unlessEmpty = <Value extends object>(value: Value | undefined) =>
  Object.keys(value ?? {}).length > 0 ? value : undefined;

/** Keeps the rows that reach a step, and what it makes of them now, as a test beside its flow. */
export async function recordTest(
  draft: Draft,
  { step, rejected }: TestSource,
): Promise<{ file: string; name: string }> {
  if (locate(draft.file).repository.kind !== "folder")
    throw new Error("Tests are files, so they need a project in a folder");
  const loaded = await loadDocument(draft);
  const environment = createEnvironment(loaded, draft.inputs);
  const current = (await resolveGraph(draft.flow, (text) => environment.expand(text))).steps.get(step);
  if (!current) throw new Error(`The flow no longer has a step "${step}"`);

  const given: NonNullable<StepTest["given"]> = [];
  if (rejected) {
    const { batch, fields } = (await runStore.rejectedRows(rejected.run)).row(rejected.row);
    const input = current.incoming.length > 0 ? undefined : UNCONVERTED;
    given.push({ input, fields: fields.map((field) => ({ ...field })), rows: batchToJson(batch, fields) });
  }
  const previewer = new Previewer();
  for (const { from, output, input } of current.incoming) {
    if (rejected && input === MAIN) continue;
    const { failure, tables } = await previewer.preview(draft, from, SIDE_ROWS, step);
    if (failure) throw new Error(`"${failure.step}" gives no rows: ${failure.message}`);
    const sample = previewer.table(tables.find(({ port }) => port === output)!.id);
    const { fields, rows } = tableOf(sample, input === MAIN ? MAIN_ROWS : SIDE_ROWS);
    given.push({ input: input === MAIN ? undefined : input, fields: fields.map((field) => ({ ...field })), rows });
  }

  const { parameters, variables, arguments: listed } = storableInputs(draft.inputs ?? {}, passwordVariables(loaded));
  const test = {
    name: rejected ? `${step} with a rejected row` : step,
    step,
    parameters: unlessEmpty(parameters),
    variables: unlessEmpty(variables),
    arguments: unlessEmpty(listed),
    environment: draft.inputs?.environment,
    firstRows: given.length === 0 ? MAIN_ROWS : undefined,
    given: unlessEmpty(given),
  };
  const outputs = [...(await outputsOf(loaded, { ...test, ...draft.inputs }))];
  const expected = outputs
    .filter(([output, { rows }]) => output !== REJECTED || rows.length > 0)
    .map(([output, { fields, rows }]) => [output, { fields: fields.map(({ name, type }) => ({ name, type })), rows }]);
  const values = JSON.stringify([given.map(({ rows }) => rows), outputs.map(([, { rows }]) => rows)]);
  if (redactWhole(values) !== values) throw new Error("These rows hold a password, which is never saved in a test");
  const file = testFileOf(draft.file);
  return { file, name: await addTest(file, { ...test, expect: Object.fromEntries(expected) }) };
}
