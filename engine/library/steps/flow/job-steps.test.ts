import { expect, test } from "vitest";
import { runStep } from "../../../testing/run.ts";

const input = { fields: { id: "integer" }, rows: [[1], [2], [3]] };

test("Abort names the first row too many, or lets the run finish without it", async () => {
  for (const batchRows of [1, 8]) {
    expect((await runStep("abort", { message: "Too many", allowedRows: 2 }, { input, batchRows })).error.message).toBe(
      "Too many (row 3: id = 3)",
    );
    expect(await runStep("abort", { allowedRows: 1, ending: "finish" }, { input, batchRows })).toMatchObject({
      status: "success",
      rows: [[1]],
    });
  }
});

test("Set variables takes one row, a null as empty, and its default only with no row", async () => {
  const set = (rows) =>
    runStep(
      "set-variables",
      { variables: [{ field: "id", name: "ID", default: "none" }] },
      { input: { ...input, rows } },
    );
  const values = await Promise.all(
    [[[7]], [[null]], []].map(async (rows) => (await set(rows)).environment.variable("ID")),
  );
  expect(values).toEqual(["7", "", "none"]);
  expect((await set(input.rows)).error.message).toContain("More than one row");
});

test("Write to log stops at its limit", async () => {
  const { log } = await runStep("write-to-log", { message: "Order", mostRows: 2 }, { input, batchRows: 1 });
  expect(log.match(/Order.*/g)).toEqual(["Order: id = 1", "Order: id = 2"]);
});
