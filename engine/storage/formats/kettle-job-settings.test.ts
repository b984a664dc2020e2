import { expect, test } from "vitest";
import { importFlow } from "../../kettle/importer/import-flow.ts";
import { parseFlow } from "../repositories/flow-file.ts";

const asInKettle = {
  steps: [{}, { onNo: "end-branch" }],
  checkpoints: { hours: 0, changedFiles: "resume", committed: "repeat" },
};

const stored = (more) => `samovar: 1
${more}
entries: [{ name: Start, type: start }, { name: Any, type: files-exist, files: [a.csv], checkpoint: true }]`;

test("an imported job lets a no end its branch, and resumes any checkpoint, through settings that show", async () => {
  const mark =
    "<attributes><group><attribute><key>CheckpointMark</key><value>Y</value></attribute></group></attributes>";
  const text = `<job><name>a</name><entries><entry><name>Start</name><type>SPECIAL</type><start>Y</start></entry>
    <entry><name>Any</name><type>FILE_EXISTS</type><filename>a.csv</filename>${mark}</entry></entries>
    <checkpoint-log-table><max_nr_retries>3</max_nr_retries></checkpoint-log-table></job>`;
  const { flow } = await importFlow(Buffer.from(text), "a.kjb");
  expect([flow, flow.checkpoints.attempts]).toMatchObject([asInKettle, 3]);
  expect(parseFlow(stored("imported: { from: a.kjb }"), "a.job.yaml").flow).toMatchObject(asInKettle);
});

test("an imported job with no checkpoints may run twice at once", () => {
  const text = stored("imported: { from: a.kjb }").replace(", checkpoint: true", "");
  expect(parseFlow(text, "a.job.yaml").flow.checkpoints).toEqual({ alreadyRunning: "run" });
});

test("a native job gets neither", () => {
  const { steps, checkpoints } = parseFlow(stored(""), "a.job.yaml").flow;
  expect([steps[1].onNo, checkpoints]).toEqual([undefined, undefined]);
});
