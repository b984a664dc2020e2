import { expect, test } from "vitest";
import { onDatabases, testDatabase } from "../../../testing/databases.ts";
import { flowOf, testStep } from "../../../testing/test-steps.ts";

const settings = { createTable: true, keys: [{ field: "code" }], columns: [{ field: "city" }], keyColumn: "id" };
const fields = { code: "text", city: "text", day: "date", gone: "boolean" };
const close = { missingMembers: "close" };

/** `a Porto 1` is a row for January, and `a Porto 1 x` says that the member was deleted then. */
const rowsOf = (text: string) =>
  text
    .split(", ")
    .filter(Boolean)
    .map((row) => row.split(" "))
    .map(([code, city, month = "1", gone]) => [code, city, `2024-0${month}-01`, gone === "x"]);

async function dimension(type: string, common = {}) {
  const db = await testDatabase(type);
  const all = { table: db.table, ...settings, currentColumn: "latest", ...common };
  const load = (text: string, more = {}) =>
    db.step("dimension", { ...all, ...more }, { input: { fields, rows: rowsOf(text) } });
  async function history() {
    const rows = await db.sql(
      `SELECT code, city, date_to, latest FROM ${db.table} WHERE id > 0 ORDER BY code, version`,
    );
    for (const [, , to, latest] of rows) expect(latest).toBe(to.startsWith("2199"));
    const end = (to: string) => (to.startsWith("2199") ? "" : to.startsWith("2024") ? ` until ${to[6]}` : " until now");
    return rows.map(([code, city, to]) => `${code} ${city}${end(to)}`).join(", ");
  }
  return { db, all, load, history };
}

onDatabases(
  (type) => {
    test("a member that is missing is closed once, and gets a new version when it comes back", async () => {
      const { load, history } = await dimension(type, close);
      await load("a Porto, b Faro");
      expect([(await load("a Porto")).counts.updated, (await load("a Porto")).counts.updated]).toEqual([1, 0]);
      expect(await history()).toBe("a Porto, b Faro until now");
      await load("a Porto, b Faro");
      expect(await history()).toBe("a Porto, b Faro until now, b Faro");
    });

    test("snapshots close members at their date, and an older one closes none that came later", async () => {
      const { load, history } = await dimension(type, { ...close, dateField: "day", closedAt: "rows" });
      const first = "a Porto 1, b Faro 1";
      for (const text of [first, "a Porto 3, c Beja 3", first]) expect((await load(text)).error).toBeUndefined();
      expect(await history()).toBe("a Porto, b Faro until 3, c Beja");
    });

    test("a marked row closes its member, also when it is loaded again or an older row follows", async () => {
      const { load, history } = await dimension(type, { dateField: "day", deletedField: "gone" });
      const marked = "a ? 4 x, a Porto 1, b Faro 2 x";
      for (const text of [marked, marked, "a Braga 2"]) expect((await load(text)).rejected).toEqual([]);
      expect(await history()).toBe("a Porto until 2, a Braga until 4, b Faro until 2");
      await load("a Braga 6, a Braga 8");
      expect((await load("a ? 7 x")).rejected[0]).toContain("was seen again later");
      expect(await history()).toBe("a Porto until 2, a Braga until 4, a Braga, b Faro until 2");
    });

    test("a fact that comes first gets a member, which the next load fills in", async () => {
      const { db, load, history } = await dimension(type, { dateField: "day" });
      await load("a Porto 1");
      const infer = { mode: "infer", values: [{ column: "city", name: "found" }] };
      const facts = "a ? 2, z ? 2, z ? 3, y ? 3";
      const { error } = await load(facts, infer);
      expect(error.message).toContain('has no column "is_inferred"');
      for (const output of [2, 0]) {
        const { rows, counts } = await load(facts, { ...infer, ...error.fixes[0].settings });
        expect([rows.map((row) => row.slice(4).join()), counts.output]).toEqual([
          ["1,Porto", "2,", "2,", "3,"],
          output,
        ]);
      }
      const { rows } = await load("z Faro 6, z Beja 5, a Porto 6", close);
      expect(rows.map((row) => row[4])).toEqual([4, 2, 1]);
      expect(await history()).toBe("a Porto, y null, z Beja until 6, z Faro");
      expect(await db.sql(`SELECT code FROM ${db.table} WHERE is_inferred`)).toEqual([["y"]]);
    });
  },
  ["sqlite", "postgres", "mysql"],
);

test("a member that comes back with its old date is open again", async () => {
  const { load, history } = await dimension("sqlite", { ...close, dateField: "day" });
  for (const text of ["a Porto 1, b Faro 1", "a Porto 1", "a Porto 1, b Faro 1"]) await load(text);
  expect(await history()).toBe("a Porto, b Faro");
});

test("a time of deletion closes the member then", async () => {
  const { load, history } = await dimension("sqlite");
  await load("a Porto");
  await load("a Porto 5", { deletedField: "day" });
  expect(await history()).toBe("a Porto until 5");
});

test("rows that are incomplete or have failed close nothing", async () => {
  const { db, all, load, history } = await dimension("sqlite", { ...close, dateField: "day" });
  await load("a Porto, b Faro, c Beja");
  expect((await load("")).error.message).toContain("The rows lack 3 of the 3 members");
  const undated = [...rowsOf("a Porto, b Faro"), ["c", "Beja", null, false]];
  expect((await db.step("dimension", all, { input: { fields, rows: undated } })).rejected).toHaveLength(1);
  const reject = (batch, fail) => (fail(2, { code: "BAD", reason: "is bad" }), batch);
  const steps = {
    In: { type: "dummy" },
    Check: { ...testStep({ open: () => ({ process: reject }) }), onError: "set-aside" },
    Load: { type: "dimension", settings: { connection: "db", ...all } },
  };
  const feeds = { In: { fields, rows: rowsOf("a Porto, b Faro, c Beja") } };
  expect((await db.run(flowOf(steps, "In > Check > Load"), { feeds })).log).toContain('rows have failed in "Check"');
  expect(await history()).toBe("a Porto, b Faro, c Beja");
  await load("a Porto", { mostClosedPercent: 70 });
  expect(await history()).toBe("a Porto, b Faro until now, c Beja until now");
});

test("a source with a cursor cannot say which members are missing", async () => {
  const { db, all } = await dimension("sqlite", close);
  await db.sql("CREATE TABLE people (n INTEGER PRIMARY KEY, code TEXT, city TEXT)");
  const In = {
    type: "table-input",
    settings: { connection: "db", sql: "SELECT * FROM people", cursor: { column: "n" } },
  };
  const { error } = await db.run(
    flowOf({ In, Load: { type: "dimension", settings: { connection: "db", ...all } } }, "In > Load"),
  );
  expect(error.message).toContain("gives only new rows, and this step closes the members");
});

test("keys and attributes can come from parameters", async () => {
  const { db, all } = await dimension("sqlite", { keys: "${KEYS}", columns: "${KEPT}", inferredColumn: "guessed" });
  const input = {
    fields: { a: "text", "b, c": "text", d: "text" },
    rows: [
      ["x", "1", "p"],
      ["x", "2", "q"],
    ],
  };
  const run = (KEYS: string) => db.step("dimension", all, { input, variables: { KEYS, KEPT: "d" } });
  expect((await run("")).error.message).toContain("Choose at least one key");
  await run(' a, "b, c"');
  expect(await db.sql(`SELECT "b, c", d, version, guessed FROM ${db.table} WHERE id > 0`)).toEqual([
    ["1", "p", 1, false],
    ["2", "q", 1, false],
  ]);
});

test.each([
  ["cancelled", ["Porto 1", "Porto 2 8", "Porto 3", "Faro 4"], "a Porto until 4, a Faro"],
  ["cancelled by a change", ["Porto 2 8", "Faro 4"], "a Porto until 4, a Faro"],
  ["cancelled, and loaded again", ["Porto 1", "Porto 2 8", "Porto 3", "Porto 2 8"], "a Porto"],
  ["never to come", ["Porto 1 never", "Faro 4 never"], "a Porto until 4, a Faro"],
  ["put off", ["Porto 1", "Porto 2 5", "Porto 3 8"], "a Porto until 8"],
  ["brought forward", ["Porto 1", "Porto 2 8", "Porto 3 5"], "a Porto until 5"],
  ["set again after it came", ["Porto 1 3", "Porto 5 8"], "a Porto until 3, a Porto until 8"],
  ["followed by an older row", ["Porto 1", "Porto 3 8", "Porto 2"], "a Porto until 8"],
  ["made at once, and followed by an older row", ["Porto 1", "Porto 5 5", "Porto 2"], "a Porto until 5"],
])("a deletion for a later time is %s", async (_, runs, expected) => {
  const { db, all, history } = await dimension("sqlite", { dateField: "day", deletedField: "gone" });
  for (const [city, ...months] of runs.map((run) => run.split(" "))) {
    const [day, gone = null] = months.map((month) => (month === "never" ? "9999-12-31" : `2024-0${month}-01`));
    const input = { fields: { ...fields, gone: "date" }, rows: [["a", city, day, gone]] };
    expect((await db.step("dimension", all, { input })).rejected).toEqual([]);
  }
  expect(await history()).toBe(expected);
});
