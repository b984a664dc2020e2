import { expect, test } from "vitest";
import { runEntry } from "../../../testing/jobs.ts";

test.for([
  ["fail", true, "failure"],
  ["replace", true, "failure"],
  ["add", true, "success"],
  ["replace", false, "success"],
])("with no files to pack, existing: %s and an older zip: %s, it is a %s", async ([existing, isThere, status]) => {
  const files = { "in/a.txt": "a", ...(isThere && { "day.zip": "old" }) };
  const run = await runEntry("zip", { file: "in/*.csv", to: "day.zip", existing }, { files });
  expect([run.status, run.log.includes("would pass for this run's")]).toEqual([status, status === "failure"]);
});
