import { expect, test, vi } from "vitest";
import { cursorLoad } from "../../../testing/cursors.ts";
import { onDatabases } from "../../../testing/databases.ts";
import { flowOf } from "../../../testing/test-steps.ts";
import { Logger } from "../../../base/logger.ts";
import { replay } from "../../../runtime/debugging/replay.ts";
import { Fingerprints } from "./fingerprints.ts";
import { openTransactions } from "./look-back.ts";

const TEN = "2024-03-01 10:00:00";
const servers = ["postgres", "mysql"];

/** A query of the numbers from 1 as `n`, for every database. */
function numbers(digits: number): string {
  const ten = `(${[0, 1, 2, 3, 4, 5, 6, 7, 8, 9].map((digit) => `SELECT ${digit} d`).join(" UNION ALL ")})`;
  const places = [...Array(digits).keys()];
  return `(SELECT 1 + ${places.map((at) => `p${at}.d * ${10 ** at}`).join(" + ")} n FROM ${places.map((at) => `${ten} p${at}`).join()}) numbers`;
}

onDatabases(
  (type) => {
    test("each row is read once: with equal, null, microsecond and future values, and after empty runs", async () => {
      const { add, next, sql, table, inTarget } = await cursorLoad(type);
      expect(await next()).toEqual([]);
      await add([1, "2020-01-01 00:00:00"], [2, `${TEN}.000001`], [3, null], [4, "2037-01-01 00:00:00"]);
      expect((await next()).sort((a, b) => a - b)).toEqual([1, 2, 3, 4]);
      expect(await next()).toEqual([]);
      await add([5, `${TEN}.000001`], [6, TEN], [7, null], [8, `${TEN}.000002`]);
      expect((await next()).sort((a, b) => a - b)).toEqual([5, 6, 7, 8]);
      await sql(`UPDATE ${table} SET at = '2024-03-05 00:00:00' WHERE id IN (1, 3)`, `UPDATE ${table} SET note = 'x'`);
      expect((await next()).sort((a, b) => a - b)).toEqual([1, 3]);
      expect(await next()).toEqual([]);
      expect(await inTarget("SELECT at FROM loaded WHERE id = 8")).toEqual([["2024-03-01T10:00:00.000002"]]);
    });

    test("a wall clock may be put back by an hour", async () => {
      const { add, next } = await cursorLoad(type);
      await add([1, "2024-10-27 02:59:59"]);
      await next();
      await add([2, "2024-10-27 02:00:01"]);
      expect(await next()).toEqual([2]);
    });

    test("instants are the same whatever the flow's zone is", async () => {
      const { add, input, adding, run } = await cursorLoad(type, { at: "instant" });
      const inZone = async (zone: string) => {
        const steps = [
          { name: "In", ...input() },
          { name: "Out", ...adding },
        ];
        const flow = { kind: "transformation", name: "zones", parameters: {}, conventions: { zone }, steps };
        return (await run({ ...flow, hops: [{ from: "In", to: "Out" }] })).rows("In").map(([id]) => id);
      };
      await add([1, "2024-11-03 06:30:00"]);
      expect(await inZone("America/Chicago")).toEqual([1]);
      await add([2, "2024-11-03 06:30:00"], [3, "2024-11-03 07:10:00"]);
      expect(await inZone("Asia/Tokyo")).toEqual([2, 3]);
      expect(await inZone("America/Chicago")).toEqual([]);
    });

    test("a target that goes by keys gets a second change within one tick", async () => {
      const { add, next, sql, table, upserting, inTarget } = await cursorLoad(type, { at: "DATE" });
      await add([1, "2024-03-01"], [2, "2024-03-01"]);
      await next({ Out: upserting });
      await sql(`UPDATE ${table} SET note = 'changed' WHERE id = 2`);
      expect(await next({ Out: upserting })).toEqual([2]);
      expect(await inTarget("SELECT note FROM loaded ORDER BY id")).toEqual([["new"], ["changed"]]);
      if (type !== "sqlite") return;
      await sql(`UPDATE ${table} SET note = 'new' WHERE id = 2`);
      expect(await next({ Out: upserting })).toEqual([2]);
    });

    test.runIf(type === "sqlite")(
      "a target that only adds rows neither gets such a change nor keeps it from the others",
      async () => {
        const { add, run, sql, table, input, adding, upserting, inTarget } = await cursorLoad(type, { at: "DATE" });
        const Log = { ...adding, settings: { ...adding.settings, table: "log" } };
        await add([1, "2024-03-01"], [2, "2024-03-01"]);
        for (const [at, note] of ["new", "changed", "new"].entries()) {
          await sql(`UPDATE ${table} SET note = '${note}' WHERE id = 2`);
          await add([3 + at, "2024-03-01"]);
          const { rows } = await run(flowOf({ In: input(), Out: upserting, Log }, "In > Out", "In > Log"));
          expect(rows("In")).toHaveLength(at === 0 ? 3 : 2);
          expect(await inTarget("SELECT note FROM loaded WHERE id = 2")).toEqual([[note]]);
        }
        expect((await inTarget("SELECT id FROM log ORDER BY id")).join()).toBe("1,2,3,4,5");
      },
    );

    test("a query keeps its order", async () => {
      const { add, next, input, table } = await cursorLoad(type, { at: "BIGINT" });
      await add([1, 1]);
      await next();
      await add([2, 2], [3, 3]);
      expect(await next({ In: input({}, `SELECT * FROM ${table} ORDER BY id DESC`) })).toEqual([3, 2]);
      await add([4, 4], [5, 5]);
      expect(await next({ In: input({}, `SELECT * FROM ${table} ORDER BY 0 - id -- last first`) })).toEqual([5, 4]);
    });
  },
  ["sqlite", ...servers],
);

onDatabases((type) => {
  test.each([
    ["datetime", "2024-01-01 00:00:00", TEN, {}],
    ["BIGINT", 1, 50, { lookBackRows: 1 }],
  ])("a transaction that commits late is not missed: %s", async (at, early, late, cursor) => {
    const { add, addLate, next, input, connected } = await cursorLoad(type, { at });
    const commit = await addLate([1, early]);
    await add([2, late]);
    // MySQL lists its transactions afresh only now and then.
    await vi.waitUntil(async () => (await connected(openTransactions)).oldestWriter !== undefined, {
      interval: 150,
      timeout: 20_000,
    });
    expect((await connected(openTransactions)).oldest).toBeLessThan(600e6);
    expect(await next({ In: input(cursor) })).toEqual([2]);
    expect(await next({ In: input(cursor) })).toEqual([]);
    await commit();
    expect(await next({ In: input(cursor) })).toEqual([1]);
  });
}, servers);

test("the look-back is as long as it is set, and older rows are not read", async () => {
  const { add, next, table } = await cursorLoad("sqlite");
  const cursor = { column: "at", lookBackMinutes: 5 };
  const In = { type: "table-input", settings: { connection: "db", sql: `SELECT * FROM ${table}`, cursor } };
  await add([1, TEN]);
  await next({ In });
  await add([2, "2024-03-01 09:55:00"], [3, "2024-03-01 09:54:59"]);
  expect(await next({ In })).toEqual([2]);
});

test("SQLite's times may be text in any spelling, or milliseconds", async () => {
  const texts = await cursorLoad("sqlite", { at: "TEXT" });
  await texts.add([1, "2024-03-01T23:30:00Z"]);
  await texts.next();
  await texts.add(
    [2, "2024-03-01 23:45"],
    [3, "2024-03-01T18:40:00-05:00"],
    [4, "2024-03-02T08:35:00.5+09:00"],
    [5, "2024-03-02"],
  );
  expect(await texts.next()).toEqual([2, 3, 4, 5]);
  expect(await texts.next()).toEqual([]);
  await texts.add([6, "2024-03-02 soon"]);
  await expect(texts.next()).rejects.toThrow('The cursor needs a time or a number: at "2024-03-02 soon"');
  const counts = await cursorLoad("sqlite");
  await counts.add([1, 1_709_287_200_000]);
  await counts.next();
  await counts.add([2, 1_709_287_200_000], [3, 1_709_287_200_001]);
  expect(await counts.next()).toEqual([2, 3]);
});

test("integers of 64 bits are exact", async () => {
  const { sql, table, next, input } = await cursorLoad("sqlite", { at: "BIGINT" });
  const In = input({ lookBackRows: 1 });
  await sql(`INSERT INTO ${table} VALUES (1, 9007199254740993, '')`);
  await next({ In });
  await sql(`INSERT INTO ${table} VALUES (2, 9007199254740992, ''), (3, 9007199254740994, '')`);
  expect(await next({ In })).toEqual([3]);
});

test("without a key, equal rows are counted, and a changed row is not taken for a new one", async () => {
  const { add, next, sql, table, input } = await cursorLoad("sqlite", { id: "INTEGER" });
  await add([1, TEN], [1, TEN]);
  await next();
  await add([1, TEN]);
  expect(await next()).toEqual([1]);
  await sql(`UPDATE ${table} SET note = 'x' WHERE rowid = 1`);
  await expect(next()).rejects.toThrow("some have changed while their at has not. Give the cursor a key");
  await sql(`UPDATE ${table} SET note = 'new'`, `ALTER TABLE ${table} ADD more TEXT`);
  expect(await next({ In: input({ key: ["id"] }, `SELECT id, at, note FROM ${table}`) })).toEqual([]);
});

test.each([
  ["INTEGER PRIMARY KEY", "n", 400_000],
  ["TEXT PRIMARY KEY", "'k' || n", 500_000],
])("of very many equal values, most may go at once: %s", async (id, key, mostBytes) => {
  const { sql, table, add, next, inTarget } = await cursorLoad("sqlite", { id });
  await sql(`INSERT INTO ${table} SELECT ${key}, '${TEN}', '' FROM ${numbers(5)} WHERE n <= 40000`);
  expect(await next()).toHaveLength(40_000);
  expect(Number(await inTarget("SELECT length(content) FROM samovar_state"))).toBeLessThan(mostBytes);
  await add([-1, TEN]);
  expect((await next()).join()).toBe("-1");
  await sql(`DELETE FROM ${table} WHERE rowid BETWEEN 1 AND 30000`);
  await add([-2, TEN]);
  expect((await next()).join()).toBe("-2");
});

test("a million fingerprints take bounded room, and tell up to 14,000 differences or none", () => {
  function prints(first: number, last: number) {
    const all = new Fingerprints();
    for (let row = first; row <= last; row++) all.add([row & 0xffff, Math.imul(row, 0x9e3779b1)]);
    return all;
  }
  const stored = prints(1, 1_000_000).store(false);
  expect(JSON.stringify(stored).length).toBeLessThan(400_000);
  const differences = prints(7001, 1_007_000).since(Fingerprints.from(stored));
  const isNew = (row: number) => differences.take([row & 0xffff, Math.imul(row, 0x9e3779b1)]);
  expect([1, 1_000_000, 1_000_001, 1_007_000].map(isNew)).toEqual([false, false, true, true]);
  expect(prints(1, 300_000).since(Fingerprints.from(stored))).toBeUndefined();
});

test("a preview shows all rows, and moves nothing", async () => {
  const { add, next } = await cursorLoad("sqlite");
  await add([1, TEN]);
  await next();
  await add([2, TEN]);
  expect(await next({ preview: true })).toEqual([1, 2]);
  expect(await next()).toEqual([2]);
});

test("a trace does not take a row of all for the one that a run read, and moves nothing", async () => {
  const { add, next, input, adding, environment, load } = await cursorLoad("sqlite");
  await add([1, TEN]);
  await next();
  await add([2, TEN]);
  let sources;
  await load({ onRun: (run) => (sources = run.sources) });
  await add([3, TEN]);
  const origin = { ...sources.list[0], position: 1 };
  const log = new Logger(() => {}, "nothing", "trace");
  const { traced } = await replay(flowOf({ In: input(), Out: adding }, "In > Out"), { origin }, { environment, log });
  expect([...traced.values()]).toEqual([new Map()]);
  expect(await next()).toEqual([3]);
});

test("a staging table holds only the latest rows, and may be emptied", async () => {
  const { add, next, input, adding, inTarget } = await cursorLoad("sqlite");
  const flow = {
    In: input({ staging: true }),
    Out: { ...adding, settings: { ...adding.settings, existingRows: "replace" } },
  };
  await add([1, TEN]);
  await next(flow);
  expect(await next(flow)).toEqual([]);
  await add([2, TEN]);
  await next(flow);
  expect(await inTarget("SELECT id FROM loaded")).toEqual([[2]]);
});

test("each value of a variable has a cursor of its own", async () => {
  const { add, next, input, table } = await cursorLoad("sqlite");
  const In = input({}, `SELECT * FROM ${table} WHERE note = '\${REGION}'`);
  await add([1, TEN, "north"], [2, "2020-01-01 00:00:00", "south"]);
  expect(await next({ In, parameters: { REGION: "north" } })).toEqual([1]);
  expect(await next({ In, parameters: { REGION: "south" } })).toEqual([2]);
  expect(await next({ In, parameters: { REGION: "north" } })).toEqual([]);
});

test("what cannot work is refused before the run", async () => {
  const { load, input, table } = await cursorLoad("sqlite", { at: "REAL" });
  const refusal = async (...given) => (await load({ In: input(...given) })).error.message;
  expect(await refusal()).toContain("at cannot be a cursor, as it is of the type float");
  expect(await refusal({ column: "when" })).toContain('no column "when" (its columns are: id, at, note)');
  expect(await refusal({ column: "id" }, `SELECT * FROM ${table} LIMIT 5`)).toContain("would skip the others");
  expect(await refusal({ column: "id", lookBackMinutes: 5 })).toContain("id is no time");
});

onDatabases(
  (type) => {
    test.each(["datetime", "instant", "DATE"])("a zero date that is read as null is read once: %s", async (at) => {
      const { add, next, sql, table, connections } = await cursorLoad(type, { at });
      Object.assign(connections.db, { zeroDatesAreNull: true });
      await add([1, "2024-03-01"]);
      await next();
      await sql(`INSERT IGNORE INTO ${table} VALUES (2, '0000-00-00', '')`);
      expect([await next(), await next()]).toEqual([[2], []]);
    });
  },
  ["mysql"],
);

onDatabases(
  (type) => {
    test.each([-11, 0, 5])("a wall clock at UTC%i that is wrongly ahead once hides no later row", async (zone) => {
      const { add, next } = await cursorLoad(type);
      const at = (hours: number) =>
        new Date(Date.now() + hours * 3_600_000).toISOString().slice(0, 19).replace("T", " ");
      await add([1, at(zone - 1)], [2, at(13)]);
      await next();
      await add([3, at(zone)]);
      expect([await next(), await next()]).toEqual([[3], []]);
    });
  },
  ["sqlite", ...servers],
);

test.each([
  "SELECT *, '${DAY}' AS night FROM TABLE",
  "SELECT *, at = '${DAY}' AS is_new FROM TABLE WHERE note = '${NOTE}'",
  "SELECT * FROM TABLE WHERE at >= '${DAY}'",
])("a variable whose values may give the same rows does not double them: %s", async (query) => {
  const { add, next, input, table, upserting } = await cursorLoad("sqlite");
  const In = input({}, query.replace("TABLE", table));
  const on = (DAY: string, more = {}) => next({ In, parameters: { DAY, NOTE: "new" }, ...more });
  await add([1, TEN]);
  expect([await on("2024-02-01"), await on("2024-02-01")]).toEqual([[1], []]);
  await expect(on("2024-02-02")).rejects.toThrow("with another value of a variable");
  const Out = { ...upserting, settings: { ...upserting.settings, table: "by_key" } };
  expect([await on("2024-02-01", { Out }), await on("2024-02-02", { Out })]).toEqual([[1], [1]]);
});

onDatabases(() => {
  test("money can be a cursor", async () => {
    const { add, next } = await cursorLoad("postgres", { at: "money" });
    await add([1, 9.5]);
    await next();
    await add([2, 10.25]);
    expect(await next()).toEqual([2]);
  });
}, ["postgres"]);
