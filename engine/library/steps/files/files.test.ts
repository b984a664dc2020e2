import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { runStep } from "../../../testing/run.ts";

const files = { "a.txt": "a", "b.txt": "b" };
const process = (settings, rows, onError = "set-aside") =>
  runStep(
    "process-files",
    { fileField: "from", targetField: "to", ...settings },
    { files, common: { onError }, input: { fields: { from: "text", to: "text" }, rows } },
  );

test("files stay where they are when the run fails, unless they are moved at once", async () => {
  const rows = [
    ["a.txt", "c.txt"],
    ["gone.txt", "d.txt"],
  ];
  expect(readdirSync((await process({ operation: "move" }, rows, "stop")).folder)).toEqual(["a.txt", "b.txt"]);
  expect(readdirSync((await process({ operation: "move", atOnce: true }, rows, "stop")).folder)).toEqual([
    "b.txt",
    "c.txt",
  ]);
});

test("no file is overwritten unasked, and one that many rows name is handled once", async () => {
  const result = await process({ operation: "move" }, [
    ["a.txt", "b.txt"],
    ["a.txt", "c.txt"],
    ["a.txt", "c.txt"],
    ["a.txt", "d.txt"],
    ["b.txt", "c.txt"],
  ]);
  expect(result.rejected).toEqual(
    ["is already there", "already being moved", "would both become"].map((text) => expect.stringContaining(text)),
  );
  expect(readdirSync(result.folder)).toEqual(["b.txt", "c.txt"]);
});

test("deleting takes files, never folders", async () => {
  const result = await process({ operation: "delete" }, [
    ["a.txt", null],
    [".", null],
    [null, null],
  ]);
  expect([readdirSync(result.folder), result.rejected.length]).toEqual([["b.txt"], 2]);
});

test("List files fails on a missing folder, and on an empty list if asked", async () => {
  const list = (settings) =>
    runStep(
      "list-files",
      {
        fields: [
          { name: "name", value: "name" },
          { name: "row", value: "row" },
        ],
        ...settings,
      },
      { files, batchRows: 1 },
    );
  expect((await list({ folder: "*.txt" })).rows).toEqual([
    ["a.txt", 1],
    ["b.txt", 2],
  ]);
  expect((await list({ folder: "gone" })).error.message).toContain("no such file or folder");
  expect((await list({ folder: "*.csv" })).status).toBe("success");
  expect((await list({ folder: "*.csv", failIfNone: true })).error.message).toContain("No file or folder was found");
});

test("Execute SQL runs the file that a field names, and a missing one fails its row", async () => {
  const settings = { connection: "db", run: "each-row", sqlField: "path", fieldNamesFile: true };
  const input = { fields: { path: "text" }, rows: [["make.sql"], ["gone.sql"]] };
  const { rows, rejected } = await runStep("execute-sql", settings, {
    input,
    files: { "make.sql": "CREATE TABLE t (a)" },
  });
  expect([rows, rejected]).toEqual([[["make.sql"]], [expect.stringContaining("gone.sql: there is no such file")]]);
});
