import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { runFlow } from "../../app/runs/run-flow.ts";
import { dirtyOrders, ordersFlow, ownHome, placed, saved } from "../../testing/runs.ts";
import { flowOf } from "../../testing/test-steps.ts";
import { newRunId, runFolder } from "./folder.ts";
import { decodeLogLine, encodeLogLine } from "./log-format.ts";
import { clearLog, openLog, readLog } from "./log-reader.ts";
import { leaseFile, listRuns, readRecord, writeRecord } from "./records.ts";
import { RejectedRows } from "./rejected-rows.ts";
import { removeOldRuns, setRetention } from "./retention.ts";
import { LogWriter } from "./log-segments.ts";
import { takeLease } from "./lease.ts";

const line = (message, more) => ({ time: 1234, level: "basic", flow: "flow", message, ...more });

function logWith(lines) {
  const run = newRunId("0123abcd");
  mkdirSync(runFolder(run), { recursive: true });
  const writer = new LogWriter(run);
  onTestFinished(() => writer.close());
  const add = (more) => more.forEach((each) => writer.append(encodeLogLine(each)));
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

test("a long log is kept whole and compressed, and is read while it grows", async () => {
  const { run, add, found } = logWith([line("first")]);
  expect(await found({ search: "first" })).toEqual(["first"]);
  const messages = Array.from({ length: 7000 }, (_, number) => `${number} é ${"x".repeat(1000)}`);
  add([...messages.map((message) => line(message)), line("not first")]);
  expect(await found({ search: "first" })).toEqual(["first", "not first"]);
  const log = await openLog(run);
  expect(log.lines(1, 7000).map(({ message }) => message)).toEqual(messages);
  const sizes = readdirSync(runFolder(run)).map((name) => statSync(join(runFolder(run), name)).size);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(1_500_000);
});

test("a run counts as going for as long as its lease is held, whoever holds it", async () => {
  const { record } = await runFlow(placed(flowOf({ Only: {} })));
  writeRecord({ ...record, state: "running" });
  const release = takeLease(leaseFile(record.id));
  expect(readRecord(record.id).state).toBe("running");
  release();
  expect(readRecord(record.id).state).toBe("killed");
  // With no lease, the age of its record decides.
  rmSync(leaseFile(record.id));
  expect(readRecord(record.id).state).toBe("running");
  utimesSync(join(runFolder(record.id), "run.json"), 1, 1);
  expect(readRecord(record.id).state).toBe("killed");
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
  writeFileSync(file, readFileSync(file, "utf8").replace('"format":2', '"format":99'));
  expect(() => readRecord(record.id)).toThrow("from a newer Samovar");
  expect(listRuns(loaded.file)).toHaveLength(1);
  expect(() => readRecord("../elsewhere")).toThrow("There is no run");
});
