import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { runFlow } from "../../app/runs/run-flow.ts";
import { dirtyOrders, ordersFlow, ownHome, placed, saved } from "../../testing/runs.ts";
import { flowOf } from "../../testing/test-steps.ts";
import { newRunId, runFolder } from "./folder.ts";
import { decodeLogLine, encodeLogLine, logFileOf } from "./log-format.ts";
import { clearLog, readLog } from "./log-reader.ts";
import { listRuns, readRecord } from "./records.ts";
import { RejectedRows } from "./rejected-rows.ts";
import { removeOldRuns, setRetention } from "./retention.ts";

const line = (message, more) => ({ time: 1234, level: "basic", flow: "flow", message, ...more });

function logWith(lines) {
  const run = newRunId("test");
  mkdirSync(runFolder(run), { recursive: true });
  const add = (more) => appendFileSync(logFileOf(run), more.map(encodeLogLine).join(""));
  add(lines);
  const found = async (filter) => (await readLog(run, filter, 0, 10)).lines.map(({ message }) => message.slice(0, 20));
  return { run, add, found };
}

test("a stored line is one line, and comes back as it was", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "\t", "\n", "\r", "\\", "é", "😀"), minLength: 1 });
  fc.assert(
    fc.property(text, text, (step, message) => {
      const [stored, rest] = encodeLogLine(line(message, { step })).split("\n");
      expect([decodeLogLine(stored), rest]).toEqual([line(message, { step }), ""]);
    }),
  );
});

test("the log is filtered by level, step and text in any case, as it grows", async () => {
  const { add, found } = logWith([
    line("Started"),
    line("CAFÉ (a.b)", { step: "Read" }),
    line("careful", { step: "Read more", level: "minimal", warning: true }),
    line(`long${"x".repeat(3_000_000)}end`, { level: "row" }),
    line("broke", { step: "Write", level: "error" }),
  ]);
  expect(await found({ search: "café (A.B" })).toEqual(["CAFÉ (a.b)"]);
  expect(await found({ search: "1234" })).toEqual([]);
  expect(await found({ search: "xEND" })).toHaveLength(1);
  expect(await found({ step: "Read" })).toEqual(["CAFÉ (a.b)"]);
  expect(await found({ level: "warning" })).toEqual(["careful", "broke"]);
  add([line("again", { level: "error" })]);
  expect(await found({ level: "warning" })).toEqual(["careful", "broke", "again"]);
});

test("cleared lines are gone from every view, and later ones show", async () => {
  const { run, add, found } = logWith([line("old")]);
  expect(await found({ search: "old" })).toEqual(["old"]);
  clearLog(run, true);
  add([line("new")]);
  expect([await found({}), await found({ search: "old" })]).toEqual([["new"], []]);
});

test("old runs are removed flow by flow, but never rows that wait for a retry", async () => {
  ownHome();
  await setRetention({ days: 5, runs: 2 });
  const [often, dirty] = [placed(flowOf({ Only: {} })), await saved(ordersFlow, dirtyOrders)];
  const { record } = await runFlow(dirty);
  for (let count = 0; count < 4; count++) await runFlow(often);
  expect([listRuns(often.file).length, listRuns(dirty.file).length]).toEqual([2, 1]);
  const later = Date.now() + 6 * 86_400_000;
  await removeOldRuns(later);
  expect(listRuns().map(({ id }) => id)).toEqual([record.id]);
  new RejectedRows(record.id).setStates([0, 1, 2], "retried");
  await removeOldRuns(later);
  expect(listRuns()).toEqual([]);
});

test("a run from a newer version is refused, and hides no other", async () => {
  const loaded = placed(flowOf({ Only: {} }));
  const [{ record }] = await Promise.all([runFlow(loaded), runFlow(loaded)]);
  const file = join(runFolder(record.id), "run.json");
  writeFileSync(file, readFileSync(file, "utf8").replace('"format":1', '"format":2'));
  expect(() => readRecord(record.id)).toThrow("from a newer Samovar");
  expect(listRuns(loaded.file)).toHaveLength(1);
  expect(() => readRecord("../elsewhere")).toThrow("There is no run");
});
