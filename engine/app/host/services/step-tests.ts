import type { TestRequest, TestResult } from "../../../../shared/api/step-tests.ts";
import { demandTrust } from "../../../storage/user/trust.ts";
import { loadFlow } from "../../flows/load-flow.ts";
import { recordTest } from "../../step-tests/record.ts";
import { runTestFile } from "../../step-tests/run-file.ts";

/** A test file may name a flow of another project. */
async function loadTrusted(flowFile: string) {
  demandTrust(flowFile);
  return loadFlow(flowFile);
}

export default function stepTestsService() {
  return {
    recordTest,
    async run(request: TestRequest): Promise<TestResult[]> {
      const results: TestResult[] = [];
      for await (const result of runTestFile(request, loadTrusted)) results.push(result);
      return results;
    },
  };
}
