import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { testDatabase } from "../testing/databases.ts";
import { runTestFlow } from "../testing/run.ts";
import { flowOf, numbered } from "../testing/test-steps.ts";

test.for([{}, { commitRows: 1 }])("nothing is committed unless set-aside rows are secured first: %j", async (more) => {
  const db = await testDatabase("sqlite");
  await db.sql(`CREATE TABLE ${db.table} (n int)`);
  const steps = {
    Load: { type: "table-output", settings: { connection: "db", table: db.table, ...more } },
    Write: { type: "text-file-output", settings: { file: "out.csv" } },
  };
  const { error, folder } = await db.run(flowOf(steps, "Rows > Load > Write"), {
    feeds: { Rows: numbered(3) },
    beforeCommit: () => Promise.reject(new Error("the disk is full")),
  });
  expect(error.message).toContain("the disk is full");
  expect([await db.sql(`SELECT COUNT(*) FROM ${db.table}`), existsSync(join(folder, "out.csv"))]).toEqual([
    [[0]],
    false,
  ]);
});

test("a step that waits for a file's writer reads it, and says so if it needs its fields listed", async () => {
  const run = (fields) =>
    runTestFlow(
      flowOf(
        {
          Write: { type: "text-file-output", settings: { file: "out.csv" } },
          Read: { type: "text-file-input", waitFor: ["Write"], settings: { file: "out.csv", fields } },
        },
        "Rows > Write",
      ),
      { feeds: { Rows: numbered(2) } },
    );
  expect((await run([])).error.message).toContain("writes the file, list them");
  expect((await run([{ name: "n", type: "integer" }])).rows("Read")).toHaveLength(2);
});
