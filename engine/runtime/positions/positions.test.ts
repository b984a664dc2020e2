import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { batchFromJson } from "../../data/json.ts";
import { onDatabases, testDatabase } from "../../testing/databases.ts";
import { flowOf, testStep } from "../../testing/test-steps.ts";

const fields = [{ name: "id", type: "integer" as const }];

/** Gives the numbers after its position, up to `last`. */
const counter = (last: number, selection = "all") =>
  testStep(
    {
      kind: "source",
      fields,
      position: {
        kind: "count",
        identify: () => ({ place: "here", selection, essence: "numbers" }),
        describe: (value: number) => ({ summary: `up to ${value}` }),
      },
      open: ({ position }) => ({
        *read() {
          const { value = 0, until = last } = position;
          for (let id = value + 1; id <= until; id++) yield batchFromJson([[id]], fields, id);
          position?.moveTo(until);
        },
      }),
    },
    { inputs: [] },
  );

const failing = (id: number) =>
  testStep({
    open: () => ({
      process(batch) {
        if (batch.column(0).get(0) === id) throw new Error("Broken");
        return batch;
      },
    }),
  });

const file = { type: "text-file-output", settings: { file: "out/ids.csv", append: true } };
const lines = (folder: string) => readFileSync(join(folder, "out/ids.csv"), "utf8").trim().split("\n").join();

async function setUp(type = "sqlite") {
  const db = await testDatabase(type);
  const load = (more = {}) => ({
    type: "table-output",
    settings: { connection: "db", table: db.table, createTable: true, ...more },
  });
  const ids = async () => (await db.sql(`SELECT id FROM ${db.table} ORDER BY id`)).join();
  return { db, load, ids };
}

onDatabases((type) => {
  test("a position commits with the rows, whatever the commit size", async () => {
    const { db, load, ids } = await setUp(type);
    const run = (last: number, broken = 0) =>
      db.run(flowOf({ In: counter(last), Out: load({ commitRows: 1 }), End: failing(broken) }, "In > Out > End"));
    expect((await run(2)).error).toBeUndefined();
    expect((await run(5, 5)).status).toBe("failure");
    expect(await ids()).toBe("1,2");
    await Promise.all([run(5), run(5)]).then((runs) =>
      expect(runs.map(({ error }) => error)).toEqual([undefined, undefined]),
    );
    expect(await ids()).toBe("1,2,3,4,5");
    await db.sql(`DELETE FROM ${db.table}`);
    await run(3);
    expect(await ids()).toBe("1,2,3");
  });
});

test("a position passes a row that is set aside only if a retry can load it", async () => {
  const { db, load, ids } = await setUp();
  const refusing = testStep({
    kind: "stateless",
    open: () => ({
      process(batch, reject) {
        for (let row = 0; row < batch.length; row++)
          if (batch.column(0).get(row) === 2) reject(row, { code: "BAD", reason: "is bad" });
        return batch;
      },
    }),
  });
  const Check = { ...refusing, onError: "set-aside" };
  const Sort = { type: "sort", settings: { by: [{ field: "id" }] } };
  const stopped = await db.run(flowOf({ In: counter(3), Check, Sort, Out: load() }, "In > Check > Sort > Out"));
  expect(stopped.error.message).toMatch(/never be loaded: the count of "In".*"Sort" works on all rows together/);
  await db.run(flowOf({ In: counter(3), Sort, Check, Out: load() }, "In > Sort > Check > Out"));
  expect(await ids()).toBe("1,3");
});

test("a target that lags catches up, while those ahead are left out", async () => {
  const { db, load, ids } = await setUp();
  await db.run(flowOf({ In: counter(2), Out: load() }, "In > Out"));
  const both = () => db.run(flowOf({ In: counter(4), Out: load(), File: file }, "In > Out > File"));
  expect((await both()).log).toContain("Bringing file out/ids.csv as far as table");
  expect([await ids(), lines(db.folder)]).toEqual(["1,2", "id,1,2"]);
  await both();
  expect([await ids(), lines(db.folder)]).toEqual(["1,2,3,4", "id,1,2,3,4"]);
  rmSync(join(db.folder, "out/ids.csv"));
  await db.run(flowOf({ In: counter(5), Out: load(), File: file }, "In > Out > File"));
  expect(lines(db.folder)).toBe("id,5");
});

test("a position follows a new name or an edit, and both at once is refused", async () => {
  const { db, load, ids } = await setUp();
  await db.run(flowOf({ In: counter(1), Out: load() }, "In > Out"));
  await db.run(flowOf({ Renamed: counter(2), Load: load() }, "Renamed > Load"));
  await db.run(flowOf({ Renamed: counter(3, "edited"), Load: load() }, "Renamed > Load"));
  const { error } = await db.run(flowOf({ Other: counter(4, "other"), Load: load() }, "Other > Load"));
  expect(error.message).toContain('which "Renamed" of test.transform.yaml has loaded from a similar source');
  expect(await ids()).toBe("1,2,3");
});

test("a flow with no target keeps its position in its folder", async () => {
  const { db } = await setUp();
  await db.run(flowOf({ In: counter(2) }, "In > End"));
  expect((await db.run(flowOf({ In: counter(3) }, "In > End"))).rows("End")).toEqual([[3]]);
});

test("targets that would lose or double rows are refused", async () => {
  const { db, load } = await setUp();
  const refusal = async (Out) => (await db.run(flowOf({ In: counter(2), Out }, "In > Out"))).error.message;
  expect(await refusal(load({ existingRows: "replace" }))).toContain("would lose the earlier ones");
  expect(await refusal({ ...load({ commitRows: 5 }), copies: 2 })).toContain("Use one copy");
  expect(await refusal({ type: "rows-to-result", settings: {} })).toContain("if a later entry failed");
});
