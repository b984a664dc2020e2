import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { loadFlow } from "../flows/load-flow.ts";
import { runFlow } from "../runs/run-flow.ts";
import { OutputFile } from "../../connectors/files/output-file.ts";
import { readState, runTransformation, setState } from "../../index.ts";
import { cursorLoad } from "../../testing/cursors.ts";
import { onDatabases } from "../../testing/databases.ts";
import { chain } from "../../testing/faults.ts";
import { samovar } from "../../testing/run.ts";

const day = (number: number) => `2024-03-0${number} 10:00:00`;

/** A saved flow that reads the first three days from a database of this type. */
async function savedLoad(type = "sqlite") {
  const load = await cursorLoad(type);
  const { folder, connections, variables } = load;
  const file = join(folder, "load.transform.yaml");
  const flat = ({ settings, ...step }) => ({ ...step, ...settings });
  function save(steps, more = {}) {
    const written = Object.entries({ In: load.input(), ...steps }).map(([name, step]) => [name, flat(step as never)]);
    writeFileSync(file, chain(Object.fromEntries(written), { connections, ...more }));
  }
  async function next(options = {}) {
    const { status, log, monitored } = await runTransformation(file, { variables, monitor: "In", ...options });
    return status === "success" ? monitored.In.successRows.map(({ id }) => id) : log;
  }
  await load.add([1, day(1)], [2, day(2)], [3, day(3)]);
  return { ...load, file, save, next, change: (to) => setState(file, { to }, { variables }) };
}

onDatabases(
  (type) => {
    test("a cursor is shown, set, reset and backfilled in its target", async () => {
      const { file, save, next, change, variables, table, sql } = await savedLoad(type);
      const copy = `${table}_copy`;
      save({
        Out: {
          type: "insert-update",
          settings: { connection: "db", table: copy, createTable: true, keys: [{ column: "id" }] },
        },
      });
      expect(await readState(file, { variables })).toMatchObject([{ step: "In", summary: "nothing yet" }]);
      await change({ value: day(2) });
      expect(await next()).toEqual([3]);
      expect(await next({ backfill: { from: "2024-03-01", to: day(2) } })).toEqual([1]);
      expect(await readState(file, { variables })).toMatchObject([{ value: "2024-03-03T10:00:00" }]);
      expect(await next()).toEqual([]);
      await change("start");
      expect(await next()).toEqual([1, 2, 3]);
      await sql(`DROP TABLE ${copy}`);
      expect(await readState(file, { variables })).toMatchObject([{ summary: "nothing, as the table is empty" }]);
    });

    test("a resumable load goes on from its cursor, while the source changes between failures", async () => {
      const { file, save, adding, add, variables, inTarget, folder } = await savedLoad(type);
      const File = {
        type: "text-file-output",
        settings: { file: "ids.csv", append: true, header: false, fields: [{ name: "id" }] },
      };
      save({ Out: { ...adding, settings: { ...adding.settings, commitRows: 4 } }, File }, { resumable: true });
      const spelt = (time: string, id: number) => (id % 2 ? time.replace(" ", "T") : time);
      const timeOf = (id: number) => (id % 11 ? spelt(`2024-03-04 ${10 + ((id * 7) % 13)}:00:00`, id) : null);
      await add(...Array.from({ length: 57 }, (_, at) => [at + 4, timeOf(at + 4)]));
      let last = 60;
      const loaded = async () => (await inTarget("SELECT id FROM loaded ORDER BY 1")).flat();
      for (let commits of [4, 3, 2, 5, Infinity]) {
        await add([++last, "2024-03-04 22:00:00"], [++last, null]);
        const beforeCommit = () => (--commits === 0 ? Promise.reject(new Error("fault")) : undefined);
        const { result } = await runFlow(await loadFlow(file), { variables, batchRows: 5, beforeCommit });
        expect(result.status, result.log).toBe(commits > 0 ? "success" : "failure");
        if (commits === 0) expect((await loaded()).length).toSatisfy((rows: number) => rows > 0 && rows < 60);
      }
      const all = Array.from({ length: last }, (_, at) => at + 1);
      expect(await loaded()).toEqual(all);
      const written = readFileSync(join(folder, "ids.csv"), "utf8").trim().split("\n").map(Number);
      expect(written.sort((a, b) => a - b)).toEqual(all);
    });
  },
  ["sqlite", "postgres", "mysql"],
);

test("a backfill adds no row twice", async () => {
  const { save, next, adding, add } = await savedLoad();
  save({ Out: adding });
  await next();
  await add([4, day(3)], [5, day(4)]);
  const backfill = { from: day(2), to: day(9) };
  expect(await next({ backfill })).toContain("a second time");
  expect((await next({ backfill: { ...backfill, removed: true } })).join()).toBe("3,2");
  expect(await next()).toEqual([4, 5]);
  save({ File: { type: "text-file-output", settings: { file: "ids.csv", append: true } } });
  await next();
  expect(await next({ backfill })).toContain("file ids.csv a second time");
});

test("a step that may be another load's is refused until it adopts that cursor", async () => {
  const { save, next, adding, add, input, table, change, sql } = await savedLoad();
  save({ Out: adding });
  await next();
  await add([4, day(4)]);
  await sql(`CREATE VIEW orders AS SELECT * FROM ${table}`);
  save({ In: input({}, "SELECT * FROM orders"), Out: adding });
  expect(await next()).toContain("samovar state adopt");
  await change("adopt");
  expect(await next()).toEqual([4]);
  await sql("DROP VIEW orders");
});

test("one emptied table of two is filled again, and the other gets nothing twice", async () => {
  const { save, next, adding, add, inTarget, connections, run } = await savedLoad();
  save({ Out: adding, Other: { ...adding, settings: { ...adding.settings, table: "other" } } });
  await next();
  await add([4, day(3)], [5, day(4)]);
  await run(chain({ Empty: { type: "execute-sql", connection: "target", sql: "DELETE FROM other" } }, { connections }));
  await next();
  for (const table of ["loaded", "other"])
    expect((await inTarget(`SELECT id FROM ${table} ORDER BY 1`)).join()).toBe("1,2,3,4,5");
});

test.each(["before", "after"])(
  "a run that dies just %s its file is published loses and doubles nothing",
  async (when) => {
    const { save, next, adding, add, folder, inTarget } = await savedLoad();
    save({
      Out: adding,
      File: { type: "text-file-output", settings: { file: "ids.csv", append: true, fields: [{ name: "id" }] } },
    });
    await next();
    await add([4, day(3)]);
    const original = Reflect.get(OutputFile.prototype, "commit");
    const commit = vi.spyOn(OutputFile.prototype, "commit");
    commit.mockImplementation(async function (this: OutputFile) {
      const isTarget = this.name.endsWith("ids.csv");
      if (!isTarget || when === "after") await original.call(this);
      if (isTarget) throw new Error("Killed");
    });
    expect(await next()).toContain("Killed");
    commit.mockRestore();
    await add([5, day(3)]);
    await next();
    await next();
    expect(readFileSync(join(folder, "ids.csv"), "utf8")).toBe("id\n1\n2\n3\n4\n5\n");
    expect((await inTarget("SELECT id FROM loaded ORDER BY 1")).join()).toBe("1,2,3,4,5");
  },
);

test("files that are named by a variable share one cursor, and runs at once take turns at it", async () => {
  const { save, next, add } = await savedLoad();
  save({ File: { type: "text-file-output", settings: { file: "out/${DAY}/orders.csv" } } });
  const runs = await Promise.all(["mon", "tue"].map((DAY) => next({ parameters: { DAY } })));
  expect(runs.flat()).toEqual([1, 2, 3]);
  await add([4, day(4)]);
  expect(await next({ parameters: { DAY: "wed" } })).toEqual([4]);
});

test("the command line refuses a value that is no time", async () => {
  const { save, adding, file } = await savedLoad();
  save({ Out: adding });
  const { status, stderr } = samovar(["state", "set", file, "yesterday"]);
  expect([status, stderr]).toEqual([2, expect.stringContaining('at "yesterday" is not')]);
});

test("a cursor cannot be set to the future", async () => {
  const { save, adding, change, next } = await savedLoad();
  save({ Out: adding });
  await expect(change({ value: "2962-12-01" })).rejects.toThrow("is in the future");
  expect(await next()).toEqual([1, 2, 3]);
});

test("a file that each run would replace is refused, unless it is meant to hold only the latest rows", async () => {
  const { save, next, input } = await savedLoad();
  const File = { type: "text-file-output", settings: { file: "${PROJECT_FOLDER}/orders.csv" } };
  save({ File });
  expect(await next()).toContain("replacing the file would lose the earlier ones");
  save({ In: input({ staging: true }), File });
  expect(await next()).toEqual([1, 2, 3]);
});

test("a cursor goes back only once the rows are removed from a target that adds them", async () => {
  const { save, adding, change, next, file, variables } = await savedLoad();
  save({ Out: adding });
  await next();
  for (const to of ["start", { value: day(2) }]) await expect(change(to)).rejects.toThrow("--removed");
  await change({ value: day(4) });
  await setState(file, { to: "start", removed: true }, { variables });
  expect(await next()).toEqual([1, 2, 3]);
});
