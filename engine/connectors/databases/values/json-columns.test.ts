import { expect, test } from "vitest";
import { onDatabases, testDatabase } from "../../../testing/databases.ts";
import { runStep } from "../../../testing/run.ts";

const VALUES = ["null", null, '"123"', "123", '"abc"', "true", '"null"'];

onDatabases(() => {
  /** Copies a jsonb column into an empty one, by way of a file if a format is given. */
  async function copy(values, format?: string, writing = {}, reading = {}) {
    const { table, sql, step, folder } = await testDatabase("postgres");
    await sql(`CREATE TABLE ${table} (id int, v jsonb)`);
    const rows = values.map((value, id) => `(${id}, ${value ? `'${value}'` : "NULL"}::jsonb)`);
    let input = await step("table-input", { sql: `SELECT * FROM (VALUES ${rows.join()}) t (id, v)` });
    const rejected = [];
    if (format) {
      const inFolder = (type, settings) =>
        runStep(type, { file: `v.${format}`, ...settings }, { folder, ...(type.endsWith("output") && { input }) });
      rejected.push(...(await inFolder(`${format}-output`, writing)).rejected);
      input = await inFolder(`${format}-input`, reading);
    }
    rejected.push(...(await step("table-output", { table }, { input })).rejected);
    return { rejected, stored: (await sql(`SELECT v::text FROM ${table} ORDER BY id`)).flat() };
  }
  const listing = (isJson) => ({ fields: [{ name: "id" }, { name: "v", isJson }] });

  test.for([undefined, "parquet"])("JSON's null and plain values are copied as they are: %s", async (format) => {
    expect(await copy(VALUES, format)).toEqual({ rejected: [], stored: VALUES });
  });

  test("by way of a JSON file, they arrive or their row names the setting", async () => {
    const lone = await copy(["null", '"123"'], "json");
    expect(lone).toEqual({ stored: [], rejected: Array(2).fill(expect.stringContaining("isJson")) });
    expect(await copy(VALUES, "json", listing(false), listing(false))).toEqual({ rejected: [], stored: VALUES });
    expect((await copy(VALUES, "json", listing(true), listing(true))).stored).toEqual(VALUES.with(0, null));
    for (const ordinary of [
      ['{"a": null}', "[1]", null],
      ["[1]", "5", "true"],
    ])
      expect(await copy(ordinary, "json")).toEqual({ rejected: [], stored: ordinary });
  });
}, ["postgres"]);
