import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../../testing/scratch.ts";
import { loadFlow } from "../flows/load-flow.ts";
import { changesSinceRun } from "../runs/changes-since-run.ts";
import { runRequest } from "../runs/run-request.ts";
import { adviseOnRejects } from "./reject-advice.ts";
import { editRejectedRow } from "./reject-edits.ts";
import { openCauses } from "./retry.ts";
import { traceRun } from "./trace-run.ts";

const FLOW = `samovar: 1
parameters: { REGION: { default: N }, LABEL: { default: none } }
steps:
  - { name: Read, type: text-file-input, file: in.csv, fields: [{ name: qty, type: integer }, { name: region }] }
  - { name: Keep, type: filter, condition: "10 / qty > 0 and region = '\${REGION}'", onError: set-aside }
  - { name: Last, type: filter, condition: "qty < 100" }
  - { name: Write, type: text-file-output, file: "out-\${LABEL}.csv", append: true, header: false }
hops: [{ from: Read, to: Keep }, { from: Keep, to: Last }, { from: Last, to: Write }]
`;

const swap = (one, other) => (text) =>
  text.replaceAll(new RegExp(`${one}|${other}`, "g"), (name) => (name === one ? other : one));

/** Sets a row of each region aside and mends them. Then the file is edited, as it might be in any editor. */
async function editedAfterRun(edit, parameters = { REGION: "S", LABEL: "x" }) {
  const folder = scratch({ "in.csv": "qty,region\n0,N\n0,S\n", "a.transform.yaml": FLOW });
  const file = join(folder, "a.transform.yaml");
  const { id } = (await runRequest({ flow: { file }, parameters })).record;
  await editRejectedRow(id, 0, 0, "1");
  await editRejectedRow(id, 1, 0, "2");
  writeFileSync(file, edit(FLOW));
  return {
    id,
    loaded: await loadFlow(file),
    retry: async (more) =>
      (await runRequest({ flow: { file }, retry: { run: id, step: "Keep", after: id }, ...more })).record,
    written: () => readFileSync(join(folder, "out-x.csv"), "utf8").trim(),
  };
}

test.each([
  ["a parameter is renamed", swap("REGION", "ZONE")],
  ["two parameters swap names", swap("REGION", "LABEL")],
  ["a parameter is renamed and its use edited", (text) => swap("REGION", "ZONE")(text).replace("10 /", "20 /")],
  ["a parameter is added", (text) => text.replace("{ REGION:", "{ NEW: {}, REGION:")],
  ["the step is renamed and edited", (text) => swap("Keep", "Other")(text).replace("10 /", "20 /")],
  ["the step swaps names with the output", swap("Keep", "Write")],
  ["the step swaps names with the reader", swap("Keep", "Read")],
  ["the step swaps names with another of its type", swap("Keep", "Last")],
  ["steps and parameters swap names", (text) => swap("Keep", "Last")(swap("REGION", "LABEL")(text))],
])("a retry has the same result after %s", async (_, edit) => {
  const { retry, written } = await editedAfterRun(edit);
  expect([(await retry()).state, written()]).toEqual(["success", "2,S"]);
});

test("a value that is given now does not replace the default that the run used", async () => {
  const { retry, written } = await editedAfterRun((text) => text, { LABEL: "x" });
  await retry({ parameters: { REGION: "S" } });
  expect(written()).toBe("1,N");
});

test.each([
  [
    "it is not clear which parameter that is now",
    (text) => text.replace("'${REGION}'", "'${ZONE}${MORE}'").replace("{ REGION:", "{ MORE: { default: '' }, ZONE:"),
  ],
  ["have changed places", (text) => text.replace(/hops.*/, swap("Keep", "Last"))],
  [
    "no longer part of the flow",
    (text) => swap("Keep", "Write")(text.replace(/.*name: Keep.*\n/, "").replace("Keep }, { from: Keep, to: ", "")),
  ],
])("a retry is refused: %s", async (reason, edit) => {
  const { id, loaded, retry } = await editedAfterRun(edit);
  expect((await adviseOnRejects(id, 0, loaded, {})).whyNoRetry).toContain(reason);
  await expect(retry()).rejects.toThrow(reason);
});

test("advice, counts, traces and rows that fail again follow a swap", async () => {
  const { id, loaded, retry } = await editedAfterRun((text) => swap("Keep", "Read")(swap("REGION", "ZONE")(text)));
  await editRejectedRow(id, 0, 0, "0");
  expect(await adviseOnRejects(id, 0, loaded, {})).toMatchObject({ step: "Read", cured: 1 });
  expect(Object.fromEntries((await changesSinceRun(id, loaded)).steps)).toMatchObject({ Keep: "Read", Read: "Keep" });
  const record = await retry();
  expect(await openCauses(record)).toMatchObject([{ step: "Read", waiting: 1 }]);
  const origin = { step: "Read", label: "in.csv", unit: "line", file: join(loaded.file, "../in.csv"), position: 3 };
  const { rows } = await traceRun({ origin }, { document: loaded, inputs: {} }, record.id);
  expect(rows[0].verdict).toMatch(/Then it was retried\. .*Write/);
});

test("a default that was edited since does not replace the one that the run used", async () => {
  const { retry, written } = await editedAfterRun((text) => text.replace("default: N", "default: S"), { LABEL: "x" });
  await retry();
  expect(written()).toBe("1,N");
});
