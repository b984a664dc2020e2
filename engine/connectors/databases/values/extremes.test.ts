import { expect, onTestFinished, test } from "vitest";
import { onDatabases, testDatabase } from "../../../testing/databases.ts";

const [KEY, NOTE] = [`k"'\`]; --?`, "<b>$1 :a\n%s\\"];
const input = (...rows) => ({ input: { fields: { [KEY]: "integer", [NOTE]: "text" }, rows } });

onDatabases(
  (type) => {
    test("quotes, markup and line breaks in the names of a table and its columns stay names", async () => {
      const db = await testDatabase(type);
      const name = `${db.table} '"\`<i>;?\n--`;
      const quoted = String(await db.connected(async ({ dialect }) => dialect.quote(name)));
      const table = `"${name.replaceAll('"', '""')}"`;
      onTestFinished(() => db.sql(`DROP TABLE IF EXISTS ${quoted}`));
      const keys = [{ column: KEY }];
      const results = [
        await db.step("table-output", { table, createTable: true }, input([1, "a"], [2, "b"])),
        await db.step("insert-update", { table, keys }, input([2, "'); --"], [3, "c"])),
        await db.step("update", { table, keys }, input([3, "d"])),
        await db.step("delete", { table, keys }, input([1, null])),
        await db.step("database-lookup", { table, keys, values: [{ column: NOTE, name: "found" }] }, input([2, null])),
        await db.step("table-input", { sql: `SELECT * FROM ${quoted} ORDER BY 1` }),
      ];
      expect(results.flatMap(({ error, rejected }) => error?.message ?? rejected)).toEqual([]);
      expect(results[4].rows).toEqual([[2, null, "'); --"]]);
      expect([results[5].fields.map((field) => field.name), results[5].rows.flat()]).toEqual([
        [KEY, NOTE],
        [2, "'); --", 3, "d"],
      ]);
    });

    test.for([
      { what: "a million characters", more: { memo: "text" }, valueOf: (mark) => `${mark} ☃ "a", b\n`.repeat(100_000) },
      {
        what: "900 fields",
        more: Object.fromEntries(Array.from({ length: 900 }, (_, at) => [`n${at}`, "integer"])),
        valueOf: (mark) => mark,
      },
    ])("$what are written, changed and read back", async ({ more, valueOf }) => {
      const { table, step } = await testDatabase(type);
      const row = (id, mark) => [id, ...Object.keys(more).map(() => valueOf(mark))];
      const given = (...rows) => ({ input: { fields: { id: "integer", ...more }, rows } });
      const keys = [{ column: "id" }];
      const results = [
        await step("table-output", { table, createTable: true }, given(row(1, 1), row(2, 2))),
        await step("insert-update", { table, keys }, given(row(2, 3), row(3, 4))),
        await step("update", { table, keys }, given(row(1, 5))),
        await step("table-input", { sql: `SELECT * FROM ${table} ORDER BY 1` }),
      ];
      expect(results.flatMap(({ error, rejected }) => error?.message ?? rejected)).toEqual([]);
      expect(JSON.stringify(results[3].rows) === JSON.stringify([row(1, 5), row(2, 3), row(3, 4)])).toBe(true);
    });
  },
  ["sqlite", "postgres", "mysql"],
);

onDatabases((type) => {
  test("an instant of 1954 is loaded, or refused with the range of its column", async () => {
    const { step, table } = await testDatabase(type);
    const early = { fields: { at: "instant" }, rows: [["1954-01-02T03:04:05Z"]] };
    const { rejected } = await step("table-output", { table, createTable: true }, { input: early });
    expect(rejected).toEqual(type === "mysql" ? [expect.stringContaining("only 1970 to 2038")] : []);
  });
});
