import { existsSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runRequest } from "../../app/runs/run-request.ts";
import { loadSqlite } from "../../base/sqlite-module.ts";
import { toTable, transformation } from "../../testing/loading-jobs.mjs";
import { scratch } from "../../testing/scratch.ts";

/** A job loads a file and then fails. The file is written again, and the cause is mended. */
async function afterFailure(checkpoint, content, first = "n\n1\n2\n") {
  const folder = scratch({
    "samovar.yaml": "samovar: 1\nconnections: { db: { type: sqlite, file: db.sqlite } }",
    "in/a.csv": first,
    "load.transform.yaml": transformation('type: text-file-input, file: "in/*.csv"', `${toTable}, createTable: true`),
    "a.job.yaml": `samovar: 1
entries:
  - { name: Start, type: start }
  - { name: Load, type: transformation, file: load.transform.yaml, checkpoint: ${checkpoint} }
  - { name: Report, type: sql, connection: db, sql: "DELETE FROM report" }
  - { name: Move, type: move-files, file: "in/*.csv", to: done }
hops: [{ from: Start, to: Load }, { from: Load, to: Report }, { from: Report, to: Move }]`,
  });
  const file = join(folder, "in/a.csv");
  function onDatabase(work) {
    const database = new (loadSqlite())(join(folder, "db.sqlite"));
    const result = work(database);
    database.close();
    return result;
  }
  async function run(more = {}) {
    const { state } = (await runRequest({ flow: { file: join(folder, "a.job.yaml") }, ...more })).record;
    const rows = onDatabase((database) => database.prepare("SELECT group_concat(n) FROM t").pluck().get());
    return { succeeded: state === "success", rows, isLeft: existsSync(file) };
  }
  expect(await run()).toEqual({ succeeded: false, rows: "1,2", isLeft: true });
  writeFileSync(file, content);
  utimesSync(file, 1e9, 1e9);
  onDatabase((database) => database.exec("CREATE TABLE report (n INTEGER)"));
  return run;
}

test("a resumed job moves a file that was copied in again", async () => {
  const run = await afterFailure(true, "n\n1\n2\n");
  expect(await run()).toEqual({ succeeded: true, rows: "1,2", isLeft: false });
});

test("a job with no checkpoint refuses to load it again, and moves it from a later entry", async () => {
  const run = await afterFailure(false, "n\n1\n2\n");
  expect(await run()).toEqual({ succeeded: false, rows: "1,2", isLeft: true });
  expect(await run({ fromEntry: "Report" })).toEqual({ succeeded: true, rows: "1,2", isLeft: false });
});

test("other rows of the same size are loaded", async () => {
  const run = await afterFailure(false, "n\n3\n4\n");
  expect(await run()).toEqual({ succeeded: true, rows: "1,2,3,4", isLeft: false });
});

const large = (one, other) => `n,note\n${one},${"x".repeat(4.5e6)}\n${other},${"y".repeat(4.5e6)}\n`;

test.for([
  [true, {}],
  [false, { fromEntry: "Report" }],
])("a large file that was copied in again is moved, with checkpoint %s and %j", async ([checkpoint, more]) => {
  const run = await afterFailure(checkpoint, large(1, 2), large(1, 2));
  expect(await run(more)).toEqual({ succeeded: true, rows: "1,2", isLeft: false });
});

test("a large file with other rows of the same size is loaded", async () => {
  const run = await afterFailure(false, large(3, 4), large(1, 2));
  expect(await run()).toEqual({ succeeded: true, rows: "1,2,3,4", isLeft: false });
});
