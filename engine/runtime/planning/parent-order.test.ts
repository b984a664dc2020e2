import { expect, test } from "vitest";
import { parseFlow } from "../../storage/repositories/flow-file.ts";
import { onDatabases, testDatabase } from "../../testing/databases.ts";

const files = { "ids.csv": `id\n${Array.from({ length: 30 }, (_, id) => `${id}\n`).join("")}` };
const read = { type: "text-file-input", file: "ids.csv" };

onDatabases((type) => {
  test.each(["A", "B"])("a resumable flow writes parents first, also if they come from source %s", async (source) => {
    const { run, sql, table } = await testDatabase(type);
    await sql(`CREATE TABLE ${table}_p (id integer PRIMARY KEY)`);
    await sql(`CREATE TABLE ${table} (id integer, FOREIGN KEY (id) REFERENCES ${table}_p (id))`);
    const into = { connection: "db", commitRows: 12 };
    const steps = [
      ...[...new Set(["A", source])].map((name) => ({ name, ...read })),
      { name: "Children", type: "insert-update", ...into, table, keys: [{ column: "id" }] },
      { name: "Parents", type: "table-output", ...into, table: `${table}_p` },
    ];
    const hops = [
      { from: "A", to: "Children" },
      { from: source, to: "Parents" },
    ];
    const { flow } = parseFlow(JSON.stringify({ samovar: 1, resumable: true, steps, hops }), "a.transform.yaml");
    const { error } = await run(flow, { files, batchRows: 1 });
    expect(error).toBeUndefined();
    expect(await sql(`SELECT id FROM ${table}`)).toHaveLength(30);
  });
});
