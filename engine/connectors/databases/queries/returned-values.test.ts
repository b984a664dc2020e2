import { expect, test } from "vitest";
import { testDatabase } from "../../../testing/databases.ts";

test("with Kettle's conventions, a short decimal that is looked up as an integer is rounded", async () => {
  const { table, sql, step } = await testDatabase("sqlite");
  await sql(`CREATE TABLE ${table} (id int, price decimal(10, 2))`, `INSERT INTO ${table} VALUES (1, 1.5)`);
  const settings = { table, keys: [{ column: "id" }], values: [{ column: "price", type: "integer" }] };
  const input = { fields: { id: "integer" }, rows: [[1]] };
  const conventions = { conversion: "kettle", mixedTypes: "convert" };
  expect((await step("database-lookup", settings, { input, conventions })).rows).toEqual([[1, 2]]);
  expect((await step("database-lookup", settings, { input })).rejected).toHaveLength(1);
});
