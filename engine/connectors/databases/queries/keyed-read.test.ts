import { expect, test } from "vitest";
import { Marker } from "../../../sdk/markers.ts";
import { onDatabases, testDatabase } from "../../../testing/databases.ts";
import { KeyedRead } from "./keyed-read.ts";

const LABELS = "'open', 'closed', 'archived'";
const FRACTIONS = "0.1, 0.7, 1e-7";
const UUIDS = ["1-0000-1000-8000-000000000003", "2-0000-1000-8000-000000000002", "3-0000-1000-8000-000000000001"]
  .map((end) => `'0000000${end}'`)
  .join(", ");

/** A column's type, three values, and perhaps the type that it is read as. */
const KEYS = {
  mysql: [
    [`ENUM(${LABELS})`, LABELS],
    ["ENUM('3', '1', '2')", "'3', '1', '2'"],
    ["SET('z', 'a')", "'z', 'a', 'z,a'"],
    ["FLOAT", FRACTIONS],
    ["FLOAT(7,2)", "0.1, 0.7, 1.33"],
    ["BIT(9)", "2, 10, 300"],
    ["BIT(1)", "0, 1, 1"],
    ["YEAR", "0, 1970, 2024"],
    ["TIME", "'-10:00:00', '9:00:00', '100:00:00'"],
    ["CHAR(5) CHARACTER SET latin1", "'Zoë', 'ärm ', 'b'"],
    ["VARCHAR(9) CHARACTER SET utf8mb4 COLLATE utf8mb4_unicode_ci", "'Maß', 'mass', 'x'"],
    ["BINARY(3)", "X'00', X'ff', X'0a01'"],
    ["VARCHAR(5)", "'9', '10', '100'", "integer"],
  ],
  postgres: [
    ["pg_temp.state", LABELS],
    ["real", FRACTIONS],
    ["money", "9.5, 10.25, -1000"],
    ["float8", "'NaN', '-Infinity', 0.1"],
    ["uuid", UUIDS],
    ["char(5)", "'a', 'B ', 'a b'"],
    ["timestamptz", "'2024-10-27 00:30Z', '2024-10-27 01:30Z', 'infinity'"],
    ["interval", "'9 days', '10 days', '1 year'"],
    ["inet", "'9.0.0.1', '10.0.0.1', '10.0.0.0/8'"],
    ["varbit", "B'1', B'01', B'10'"],
    ["text", "'9', '10', '100'", "integer"],
  ],
  sqlite: [
    ["", "10, 9.5, '1'", "text"],
    ["NUMERIC", "10, 9, 'n/a'", "text"],
    ["TEXT", "'9', '10', '100'", "integer"],
    ["TEXT COLLATE NOCASE", "'a', 'A', 'B'"],
    ["DATETIME", "'2024-01-01T09:00', '2024-01-01 10:00:00', 1704103200001"],
    ["DATE", "'2024-01-01', '2024-01-02 00:00:00', '2024-01-03'"],
  ],
};
const IDS = [1, 2, 3, 4, 5, 6, 7, 8, 9];
const run = { source: () => 0, rejecter: () => {}, count() {} };

/** Makes a table of nine rows, and gives what reads it from a marker. */
async function keyed(database, [declared, values, readAs]: string[], key = [0, 1]) {
  const rows = IDS.map((id) => `(${values.split(", ")[id % 3]}, ${id})`);
  await database.execute("DROP TABLE IF EXISTS keyed_rows");
  await database.execute(`CREATE TEMPORARY TABLE keyed_rows (k ${declared}, id INT)`);
  await database.execute(`INSERT INTO keyed_rows VALUES ${rows.join()}`);
  const text = "SELECT * FROM keyed_rows";
  const types = readAs ? [{ name: "k", type: readAs }] : [];
  const fields = Object.assign(await database.describe(text), types);
  return async (start = {}, columns = key) => {
    const query = { text, types, retyped: Boolean(readAs) };
    const reading = new KeyedRead(query, fields, columns, { commitRows: 2, anyway: false, ...start }, database);
    const result = { ids: [] as number[], markers: [], warnings: [] };
    await reading.check({ warn: (message) => result.warnings.push(message) });
    for await (const part of reading.read(run, { name: "Read", batchRows: 4 }, (all) => all)) {
      if (part instanceof Marker) result.markers.push(JSON.parse(JSON.stringify(part.progress)));
      else for (let row = 0; row < part.length; row++) result.ids.push(part.column(1).get(row));
    }
    return result;
  };
}

onDatabases((type) => {
  test("a read goes on from each marker, whatever its key is of", async () => {
    await (
      await testDatabase(type)
    ).connected(async (database) => {
      if (type === "postgres") await database.execute(`CREATE TYPE pg_temp.state AS ENUM (${LABELS})`);
      for (const kind of KEYS[type]) {
        for (const key of [[0, 1], [0]]) {
          const read = await keyed(database, kind, key);
          const { ids, markers } = await read();
          for (const [at, from] of markers.entries()) {
            const rest = await read({ from, until: at % 2 ? undefined : markers[at + 1], anyway: at === 1 });
            expect(
              [...ids.slice(0, from.rows), ...rest.ids].toSorted((one, other) => one - other),
              `${kind[0]} at ${at}`,
            ).toEqual(IDS);
          }
        }
      }
    });
  });
}, Object.keys(KEYS));

onDatabases(() => {
  test("a forced read goes on after its key, and is refused where that has no place any more", async () => {
    await (
      await testDatabase("mysql")
    ).connected(async (database) => {
      for (const kind of [KEYS.mysql[0], KEYS.mysql[3], ["CHAR(9)", LABELS]]) {
        const read = await keyed(database, kind);
        const { ids, markers } = await read();
        const forced = { from: markers[1], anyway: true };
        await database.execute(`DELETE FROM keyed_rows WHERE id = ${ids[0]}`);
        await expect(read({ from: markers[1] })).rejects.toThrow("now gives 3 rows");
        expect(await read(forced)).toMatchObject({ ids: ids.slice(4), warnings: [expect.stringContaining("3 rows")] });
        await expect(read(forced, [1])).rejects.toThrow("its key was k, id");
        await database.execute(`DELETE FROM keyed_rows WHERE id = ${ids[3]}`);
        if (kind[0] === "CHAR(9)") expect((await read(forced)).ids).toEqual(ids.slice(4));
        else await expect(read(forced)).rejects.toThrow("no longer shows which rows come after");
      }
    });
  });
}, ["mysql"]);
