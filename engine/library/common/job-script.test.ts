import { join } from "node:path";
import { expect, test } from "vitest";
import { loadFlow } from "../../app/flows/load-flow.ts";
import { runFlow } from "../../app/runs/run-flow.ts";
import { ownHome } from "../../testing/runs.ts";
import { scratch } from "../../testing/scratch.ts";

test.each([
  ["a variable of the job's objects", 'seen = String(rows && rows.length); rows = ["left"];', "(null|0)"],
  ["a function's name", 'seen = trim(" a "); trim = null;', "a"],
  ["a variable that is not always set", "var count = (count || 0) + 1; seen = count;", "1"],
  ["JavaScript's own objects", "Math.count = (Math.count || 0) + 1; seen = Math.count;", "1"],
  ["the job's object", "seen = typeof parent_job.mark; var job = parent_job; job.mark = 1;", "undefined"],
])("each turn of a loop starts afresh, whatever the last left in %s", async (_, code, seen) => {
  ownHome();
  const script = `var seen; ${code}
    var all = parent_job.getVariable("ALL") + seen + ";";
    parent_job.setVariable("ALL", all);
    all.split(";").length <= 3;`;
  const entries = [
    { name: "Start", type: "start" },
    { name: "Turn", type: "dummy" },
    { name: "Again", type: "javascript", script },
    { name: "Say", type: "write-to-log", message: "Saw ${ALL}" },
  ];
  const hops = [
    { from: "Start", to: "Turn" },
    { from: "Turn", to: "Again" },
    { from: "Again", to: "Turn" },
    { from: "Again", output: "failure", to: "Say" },
  ];
  const folder = scratch({ "a.job.yaml": JSON.stringify({ samovar: 1, entries, hops }) });
  const { result } = await runFlow(await loadFlow(join(folder, "a.job.yaml")), { variables: { ALL: ">" } });
  expect(result.log).toMatch(new RegExp(`Saw >(${seen};){3}\\n`));
});
