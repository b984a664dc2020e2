import fc from "fast-check";
import { expect, test } from "vitest";
import { onDatabases, testDatabase } from "../../../testing/databases.ts";

const settings = { keys: [{ field: "code" }], columns: [{ field: "city" }], dateField: "day", keyColumn: "id" };
const fields = { code: "text", city: "text", day: "date" };

/** `Porto 1` is a row for January. */
const rowsOf = (text) => text.split(", ").map((row) => ["a", row.split(" ")[0], `2024-0${row.split(" ")[1]}-01`]);

async function dimension(type) {
  const db = await testDatabase(type);
  return {
    db,
    load: (rows, more, options) =>
      db.step(
        "dimension",
        { table: db.table, createTable: true, ...settings, ...more },
        { input: { fields, rows }, ...options },
      ),
    /** Each version's city, and the month in which it ends. */
    async history() {
      const rows = await db.sql(
        `SELECT city, date_to, version FROM ${db.table} WHERE id > 0 ORDER BY date_from, date_to`,
      );
      expect(rows.map((row) => row[2])).toEqual(rows.map((_, at) => at + 1));
      return rows.map(([city, to]) => (to.startsWith("2199") ? city : `${city} until ${to[6]}`)).join(", ");
    },
  };
}

onDatabases((type) => {
  test.for([
    [["Faro 3, Porto 1"], "Porto until 3, Faro"],
    [["Faro 3", "Porto 1"], "Porto until 3, Faro"],
    [["Porto 1, Faro 3", "Braga 2"], "Porto until 2, Braga until 3, Faro"],
    [["Porto 1, Faro 3", "Faro 2"], "Porto until 2, Faro"],
    [["Porto 1, Faro 2, Braga 2"], "Porto until 2, Braga"],
    [["Porto 1, Faro 2", "Braga 2"], "Porto until 2, Faro until 2, Braga"],
  ])("the loads %j give %s", async ([loads, expected]) => {
    const { load, history } = await dimension(type);
    for (const text of loads.concat(loads.join(", "))) expect((await load(rowsOf(text))).rejected).toEqual([]);
    expect(await history()).toBe(expected);
  });

  test("a row that contradicts a version between two of its sightings fails, or interrupts it", async () => {
    const { load, history } = await dimension(type);
    const named = { firstSeenColumn: "earliest", lastSeenColumn: "latest" };
    for (const text of ["Porto 1", "Porto 3"]) expect((await load(rowsOf(text), named)).counts.updated).toBe(0);
    const { rows, rejected } = await load(rowsOf("Porto 4, Faro 2"), named);
    expect([rows, rejected]).toEqual([
      [["a", "Porto", "2024-04-01", 1]],
      [expect.stringContaining("last seen at 2024-03-01")],
    ]);
    await load(rowsOf("Faro 2"), { ...named, lateRows: "interrupt" });
    expect(await history()).toBe("Porto until 2, Faro until 4, Porto");
  });

  test("a late row overwrites nothing newer", async () => {
    const { db, load } = await dimension(type);
    for (const onChange of ["overwrite", "everywhere"]) {
      for (const text of ["Faro 3", "Porto 1"]) await load(rowsOf(text), { columns: [{ field: "city", onChange }] });
      expect(await db.sql(`SELECT city FROM ${db.table} WHERE id > 0`)).toEqual([["Faro"]]);
    }
  });

  test("in any order, rows keep their places and get the version that holds at their date", async () => {
    const row = fc.tuple(
      fc.constantFrom("a", "b", "c", null),
      fc.constantFrom("x", "y", "z"),
      fc.integer({ min: 1, max: 9 }),
    );
    const rows = fc
      .sample(row, { seed: 5, numRuns: 80, unbiased: true })
      .map(([code, city, month]) => [code, city, `2024-0${month}-01`]);
    const { db, load } = await dimension(type);
    const loaded = await load(rows, { nullKeys: "match" }, { batchRows: 7, memory: 1 });
    const lookUp = {
      table: db.table,
      ...settings,
      columns: [],
      mode: "look-up",
      values: [{ column: "city", name: "held" }],
    };
    const found = await db.step("dimension", lookUp, { input: { fields, rows } });
    const held = ([code, , day]) => rows.findLast((other) => other[0] === code && other[2] === day)[1];
    expect(found.rows).toEqual(rows.map((each, at) => [...each, loaded.rows[at][3], held(each)]));
    expect(loaded.rows.map((each) => each.slice(0, 3))).toEqual(rows);
  });

  test("a table that cannot place late rows stops the run, and each fix lets it go on", async () => {
    const { load, history } = await dimension(type);
    await load(rowsOf("Faro 3, Porto 1"), { lateRows: "change" });
    const { error } = await load(rowsOf("Braga 4"));
    expect([error.message, await history()]).toEqual([expect.stringContaining("seen_from"), "Porto until 3, Faro"]);
    for (const { settings: fix } of error.fixes.toReversed())
      expect((await load(rowsOf("Braga 4"), fix)).error).toBeUndefined();
    expect((await load(rowsOf("Braga 6"))).rejected).toEqual([]);
    expect((await load(rowsOf("Faro 5"))).rejected).toEqual([expect.stringContaining("contradicts")]);
  });

  test("taken as they come, each row changes the version at its date", async () => {
    const { load, history } = await dimension(type);
    await load(rowsOf("Faro 3, Porto 1"), { lateRows: "as-they-come" });
    expect(await history()).toBe("Faro until 1, Porto");
  });
});

onDatabases(
  (type) => {
    test("a value that the database spells in its own way is no change", async () => {
      const db = await testDatabase(type);
      const [declared, value] = type === "postgres" ? ["jsonb", '{"a":1}'] : ["enum('Porto','Faro')", "faro"];
      await db.sql(
        `CREATE TABLE ${db.table} (id int, version int, date_from date, date_to date, code int, city ${declared}, opens time)`,
      );
      const input = {
        fields: { code: "integer", city: "text", opens: "text", day: "datetime" },
        rows: [[1, value, "8:30", "2024-01-01T10:00:00"]],
      };
      const given = {
        table: db.table,
        ...settings,
        columns: [{ field: "city" }, { field: "opens" }],
        round: true,
        lateRows: "change",
      };
      const counts = [];
      for (const _ of [1, 2]) counts.push((await db.step("dimension", given, { input })).counts.output);
      expect(counts).toEqual([1, 0]);
    });
  },
  ["postgres", "mysql"],
);
