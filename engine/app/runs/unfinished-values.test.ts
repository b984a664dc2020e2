import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../../testing/scratch.ts";
import { loadFlow } from "../flows/load-flow.ts";
import { jobsApi } from "../host/jobs.ts";
import { runRequest } from "./run-request.ts";

const job = (parameter) => `samovar: 1
parameters: { ${parameter}: { default: north } }
entries:
  - { name: Start, type: start, checkpoint: true }
  - { name: Load, type: transformation, file: "\${${parameter}}.transform.yaml" }
hops: [{ from: Start, to: Load }]
`;

test("an unfinished run's values follow a renamed parameter", async () => {
  const folder = scratch({ "a.job.yaml": job("REGION"), "later.job.yaml": job("ZONE") });
  const file = join(folder, "a.job.yaml");
  expect((await runRequest({ flow: { file }, parameters: { REGION: "south" } })).record.error.step).toBe("Load");
  const { flow } = await loadFlow(join(folder, "later.job.yaml"));
  const [{ values }] = await jobsApi.otherUnfinishedRuns({ file, flow }, {});
  expect(values.parameters).toEqual({ ZONE: "south" });
});
