import type { TestRequest, TestResult } from "../../../shared/api/step-tests.ts";
import { messageOf } from "../../base/errors.ts";
import { redact, redactValue } from "../../base/secrets.ts";
import type { LoadedFlow } from "../../sdk/environment/environment.ts";
import { renamedTests } from "../../storage/step-tests/follow-renames.ts";
import type { StepTest } from "../../storage/step-tests/test-file.ts";
import { readTests } from "../../storage/step-tests/test-file.ts";
import { loadDocument } from "../flows/load-flow.ts";
import { runTest } from "./run-test.ts";

const broken = (error: unknown) => ({ differences: [], error: redact(messageOf(error)) });

async function withoutPasswords(loaded: LoadedFlow, test: StepTest) {
  const { differences, outputs = [] } = await runTest(loaded, test);
  for (const row of outputs.flatMap(({ expected, actual }) => [...expected.rows, ...actual.rows])) {
    row.values = row.values.map((value) => (typeof value === "string" ? redactValue(value) : value));
  }
  return { differences: differences.map(redact), outputs };
}

/** Runs the tests of a file in turn. What a test says of its inputs overrides those of the request. */
export async function* runTestFile(
  { file, inputs = {}, unsaved }: TestRequest,
  load: (flowFile: string) => Promise<LoadedFlow>,
): AsyncGenerator<TestResult> {
  try {
    const { flowFile, tests } = readTests(file, unsaved && renamedTests(file, unsaved.renames));
    const loaded = await (unsaved ? loadDocument(unsaved) : load(flowFile));
    for (const test of tests) {
      const started = performance.now();
      const outcome = await withoutPasswords(loaded, {
        ...test,
        parameters: { ...inputs.parameters, ...test.parameters },
        variables: { ...inputs.variables, ...test.variables },
        arguments: test.arguments ?? inputs.arguments,
        environment: test.environment ?? inputs.environment,
      }).catch(broken);
      yield { name: test.name, seconds: (performance.now() - started) / 1000, ...outcome };
    }
  } catch (error) {
    yield { name: "Reading the file", seconds: 0, ...broken(error) };
  }
}
