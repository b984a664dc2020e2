import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { batchFromJson } from "../../data/json.ts";
import { Run, runFlow } from "../../app/runs/run-flow.ts";
import { dirtyOrders, ordersFlow, placed, saved, testSource } from "../../testing/runs.ts";
import { flowOf, testStep } from "../../testing/test-steps.ts";
import { newRunId, runFolder } from "./folder.ts";
import { adviseOnRejects } from "../../app/rejects/reject-advice.ts";
import { editRejectedRow } from "../../app/rejects/reject-edits.ts";
import { rejectsAsCsv } from "./reject-export.ts";
import { RejectWriter } from "./reject-writer.ts";
import { RejectedRows } from "./rejected-rows.ts";
import { runStore } from "./store.ts";
import { openCauses, retryOptions, settleUncertain } from "../../app/rejects/retry.ts";
import { sourceLine } from "../../app/rejects/source-line.ts";

function store(fields, rows, failureOf) {
  const run = newRunId("0123abcd");
  mkdirSync(runFolder(run), { recursive: true });
  const writer = new RejectWriter(run);
  for (let start = 0; start < rows.length; start += 7) {
    const batch = batchFromJson(rows.slice(start, start + 7), fields, start + 1);
    const failures = Array.from({ length: batch.length }, (_, row) => failureOf(start + row));
    writer.add("Step", "set-aside", { batch, failures }, fields, []);
  }
  writer.close();
  return new RejectedRows(run);
}

const bad = (reason, value) => ({ code: "BAD", reason, field: "id", value });
const id = [{ name: "id", type: "integer" }];
const numbers = (count) => Array.from({ length: count }, (_, row) => [row]);

test("every type comes back as it was", () => {
  const fields = ["text", "integer", "decimal", "float", "boolean", "date", "datetime", "instant", "binary"].map(
    (type) => ({ name: type, type }),
  );
  const rows = [
    [
      "é\n日",
      "9223372036854775807",
      "123456789012345678901234.5678",
      0.1,
      true,
      "0001-01-01",
      "9999-12-31T23:59:59.999999",
      "2024-01-01T00:00:00Z",
      "AP8=",
    ],
    ["", -1, "1.5", -2, false, "2024-02-29", "1970-01-01T00:00:00", "1969-12-31T23:59:59.500Z", ""],
    fields.map(() => null),
  ];
  const failures = [[bad("is bad", "1")], [bad("is bad"), bad("is worse", "2")], [bad("is bad", "")]];
  const page = store(fields, rows, (row) => failures[row]).page(0, 0, 10);
  expect(page.map(({ values }) => values)).toEqual(rows);
  expect(page.map((row) => row.failures)).toEqual(failures);
});

test("rows are paged by cause, and batches keep the order that they failed in", () => {
  const stored = store(id, numbers(100), (row) => [bad(row % 10 === 0 ? "is round" : "is odd")]);
  expect(stored.causes()).toMatchObject([
    { reason: "is odd", rows: 90, waiting: 90 },
    { id: 0, rows: 10 },
  ]);
  expect(stored.page(0, 3, 4).map(({ values }) => values[0])).toEqual([30, 40, 50, 60]);
  stored.setStates([1, 2, 3, 50], "retried");
  expect(stored.causes().map(({ retried }) => retried)).toEqual([3, 1]);
  expect([...stored.batches({ state: "waiting" })].flatMap(({ ids }) => [...ids]).slice(0, 3)).toEqual([0, 4, 5]);
  expect(stored.find("Step", 21).failures(0)).toEqual([bad("is round")]);
});

test("a reason for each row makes a bounded list of causes, and loses no reason", () => {
  const stored = store(id, numbers(300), (row) => [bad(`is ${row}`)]);
  const [others, ...rest] = stored.causes();
  expect([others.reason, others.rows, rest.length]).toEqual(["other causes", 200, 100]);
  expect(stored.page(others.id, 199, 5)).toMatchObject([{ failures: [{ reason: "is 299" }] }]);
});

test("exported text never becomes a formula, and numbers stay numbers", () => {
  const fields = [
    { name: "=name", type: "text" },
    { name: "amount", type: "decimal" },
  ];
  const texts = ["=1+1", "+A1", "-2+3", " @SUM(A1)", "a;=1", "-12.5", "", null];
  const stored = store(
    fields,
    texts.map((text) => [text, "-1.5"]),
    () => [{ code: "BAD", reason: "=bad" }],
  );
  const lines = [...rejectsAsCsv([stored], {})]
    .map(({ text }) => text)
    .join("")
    .split("\n");
  expect(lines[1]).toBe("'=1+1,-1.5,Step,,,'=bad,waiting");
  expect(lines.slice(0, -1).map((line) => line.split(",")[0])).toEqual([
    "'=name",
    "'=1+1",
    "'+A1",
    "'-2+3",
    "' @SUM(A1)",
    `"a;'=1"`,
    "-12.5",
    '""',
    "",
  ]);
});

const retryOf = async ({ id: run }, step) => retryOptions({ run, step, after: run }, await runStore.flowOf(run), {});

test("rows down an error hop, and the row that stopped a run, are kept too", async () => {
  const routed = ordersFlow.replace(
    "hops:",
    "  - { name: Bad, type: dummy }\nhops:\n  - { from: Read, output: rejected, to: Bad }",
  );
  const sent = await runFlow(await saved(routed, dirtyOrders));
  expect(sent.result.rejected).toBeUndefined();
  expect(await openCauses(sent.record)).toMatchObject([
    { fate: "sent-on", rows: 2 },
    { fate: "sent-on", rows: 1 },
  ]);
  const stopped = await runFlow(await saved(ordersFlow.replace("set-aside", "stop"), dirtyOrders));
  expect(await openCauses(stopped.record)).toMatchObject([
    { fate: "stopped-run", rows: 1, field: "price", example: "1.204,50" },
  ]);
  // The next two rows are bad as well, and in the same batch.
  expect(new RejectedRows(stopped.record.id).page(0, 0, 5)).toMatchObject([
    { values: ["2", "1.204,50", "=1+1"], failures: [{ field: "price", value: "1.204,50" }] },
  ]);
  await expect(retryOf(stopped.record, "Read")).rejects.toThrow("Only the rows of a run that finished");
});

test.each([
  ["LF", "orders.csv", (text) => text],
  ["CRLF", "orders.csv", (text) => text.replaceAll("\n", "\r\n")],
  ["CR", "orders.csv", (text) => text.replaceAll("\n", "\r")],
  ["UTF-16", "orders.csv", (text) => Buffer.from("\uFEFF".concat(text), "utf16le")],
  ["gzip", "orders.csv.gz", gzipSync],
])("the source's own line is shown for %s", async (_, name, spell) => {
  const text = `id,price,note\n1,2,"two\nlines"\n${"2,3,x\n".repeat(50_000)}3,dear,é`;
  const { record } = await runFlow(await saved(ordersFlow.replace("orders.csv", name), { [name]: spell(text) }));
  expect(await sourceLine(record.id, 0)).toEqual({ text: "3,dear,é" });
});

test("a remedy and an edit cure the rows, and retries load each exactly once", async () => {
  const loaded = await saved(ordersFlow, dirtyOrders);
  const first = (await runFlow(loaded)).record;
  const [prices] = await openCauses(first);
  const { remedies, whyNoRetry } = await adviseOnRejects(first.id, prices.id, loaded, {});
  expect([remedies[0].cures, whyNoRetry]).toEqual([2, undefined]);
  Object.assign(loaded.flow.steps[0].settings, remedies[0].settings);

  const second = (await runFlow(loaded, await retryOf(first, "Read"))).record;
  const open = await openCauses(second);
  expect(open).toMatchObject([{ run: second.id, field: "id", waiting: 1 }]);
  expect((await runFlow(loaded, await retryOf(first, "Read"))).record.error.message).toContain("No set-aside row");
  await editRejectedRow(second.id, 0, 0, "3");
  expect(new RejectedRows(second.id).page(open[0].id, 0, 1)).toMatchObject([{ edited: [0], origin: { position: 4 } }]);
  const third = (await runFlow(loaded, await retryOf(second, "Read"))).record;
  expect(await openCauses(third)).toEqual([]);
  const output = readFileSync(join(dirname(loaded.file), "out.csv"), "utf8");
  expect(output.match(/^\d/gm).sort()).toEqual(["1", "2", "3", "4", "5"]);

  writeFileSync(join(dirname(loaded.file), "orders.csv"), "other\n".repeat(9));
  expect(await sourceLine(first.id, 0)).toEqual({ warning: "orders.csv has changed since the run." });
});

test("a row that fails again in a retry which committed others still waits", async () => {
  let isRetry = false;
  const source = testSource(() => batchFromJson(numbers(2), id), id);
  const sink = testStep({
    kind: "sink",
    open(run) {
      run.output({ name: "table", kind: "database", commit() {}, rollback() {}, committed: () => "1 row" });
      return {
        process(batch, reject) {
          if (!isRetry) reject(0, bad("is bad"));
          reject(1, bad("is bad"));
          return batch;
        },
        async finish() {
          if (!isRetry) return;
          during = await openCauses(first.record);
          throw new Error("The server went away");
        },
      };
    },
  });
  let during;
  const loaded = placed(flowOf({ Source: source, Sink: { ...sink, onError: "set-aside" } }, "Source > Sink"));
  const first = new Run(loaded);
  await first.finished;
  isRetry = true;
  await runFlow(loaded, await retryOf(first, "Sink"));
  expect(during).toMatchObject([{ retrying: true }]);
  await settleUncertain(first.id, "Sink", "retried");
  expect([0, 1].map((row) => new RejectedRows(first.id).stateOf(row))).toEqual(["retried", "waiting"]);
});

test("rows are uncertain while their retry goes on, and stay so if it may have committed some", async () => {
  const mode = { failing: true, committed: undefined, seen: [] };
  const source = testSource(() => batchFromJson(numbers(2), id), id);
  const sink = testStep({
    kind: "sink",
    open(run) {
      run.output({ name: "table", kind: "database", commit() {}, rollback() {}, committed: () => mode.committed });
      return {
        process(batch, reject) {
          if (mode.failing) {
            reject(0, bad("is bad"));
            return batch;
          }
          mode.seen = new RejectedRows(first.id).causes();
          throw new Error("The server went away");
        },
      };
    },
  });
  const loaded = placed(flowOf({ Source: source, Sink: { ...sink, onError: "set-aside" } }, "Source > Sink"));
  const first = new Run(loaded);
  await first.finished;
  const retry = async () => (await runFlow(loaded, await retryOf(first, "Sink")), new RejectedRows(first.id).causes());
  mode.failing = false;
  expect(await retry()).toMatchObject([{ waiting: 1 }]);
  expect(mode.seen).toMatchObject([{ uncertain: 1 }]);
  mode.committed = "1 row";
  expect(await retry()).toMatchObject([{ uncertain: 1 }]);
  mode.seen = [];
  await retry();
  expect(mode.seen).toEqual([]);
  await settleUncertain(first.id, "Sink", "waiting");
  expect(new RejectedRows(first.id).causes()).toMatchObject([{ waiting: 1 }]);
  await expect(editRejectedRow(first.id, 0, 0, "many")).rejects.toThrow("is not an integer");
});

test.for(["set-aside", "stop"])(
  "a row that fails later in an interrupted retry can be retried: %s",
  async (onError) => {
    let round = 0;
    const loadedRows = [];
    const source = testSource(() => batchFromJson(numbers(2), id), id);
    const check = testStep({
      kind: "stateless",
      fields: id,
      open: () => ({
        process(batch, reject) {
          if (round === 0) for (const row of [0, 1]) reject(row, bad("is bad"));
          return batch;
        },
      }),
    });
    const sink = testStep({
      kind: "sink",
      open(run) {
        run.output({ name: "table", kind: "database", commit() {}, rollback() {}, committed: () => "1 row" });
        return {
          process(batch, reject) {
            if (round === 1) reject(1, bad("is worse"));
            if (round === 2) loadedRows.push(batch.length);
            return batch;
          },
          finish() {
            if (round === 1) throw new Error("The server went away");
          },
        };
      },
    });
    const steps = { Source: source, Check: { ...check, onError: "set-aside" }, Sink: { ...sink, onError } };
    const loaded = placed(flowOf(steps, "Source > Check", "Check > Sink"));
    const first = new Run(loaded);
    await first.finished;
    round++;
    const retry = new Run(loaded, await retryOf(first, "Check"));
    await retry.finished;
    round++;
    await settleUncertain(first.id, "Check", "retried");
    const states = [0, 1].map((row) => new RejectedRows(first.id).stateOf(row));
    expect(states).toEqual(["retried", onError === "stop" ? "uncertain" : "failed-again"]);
    await settleUncertain(first.id, "Check", "waiting");
    await runFlow(loaded, await (onError === "stop" ? retryOf(first, "Check") : retryOf(retry, "Sink")));
    expect(loadedRows).toEqual([1]);
  },
);
