import { join } from "node:path";
import { expect, test } from "vitest";
import { loadFlow } from "../../app/flows/load-flow.ts";
import { scratch } from "../../testing/scratch.ts";

async function settingsOf(type, tags) {
  const inside = Object.entries({ name: "Load", type, connection: "db", schema: "shop", table: "sales", ...tags });
  const step = inside.map(([tag, text]) => `<${tag}>${String(text)}</${tag}>`).join("");
  const folder = scratch({
    "a.ktr": `<transformation><info><name>a</name></info><step>${step}</step></transformation>`,
  });
  return (await loadFlow(join(folder, "a.ktr"))).flow.steps[0].settings;
}

test("tables by date are named after the step's table, and never truncated", async () => {
  const tags = { partitioning_enabled: "Y", partitioning_field: "day", partitioning_monthly: "Y", truncate: "Y" };
  const settings = await settingsOf("TableOutput", tags);
  expect(settings).toMatchObject({ table: "shop.sales", tablePer: "month", tableField: "day" });
  expect(settings.existingRows ?? "keep").toBe("keep");
});

test("a field that names the table takes the place of the step's own", async () => {
  const settings = await settingsOf("TableOutput", {
    tablename_in_field: "Y",
    tablename_field: "to",
    tablename_in_table: "Y",
  });
  expect(settings).toMatchObject({ tablePer: "value", tableField: "to", tableSchema: "shop", writeTableField: true });
  expect(settings.table).toBeUndefined();
});

test("a combination lookup with two connections uses the one that it writes to", async () => {
  const key = "<key><name>status</name><lookup>id</lookup></key>";
  const tags = { connection: "", connectionRead: "replica", connectionWrite: "main" };
  const mapped = (fields) => settingsOf("ConcurrentSafeCombinationLookup", { ...tags, fields });
  expect(await mapped(`${key}<return><name>own</name></return>`)).toMatchObject({
    connection: "main",
    keyColumn: "own",
  });
  expect(await mapped(key)).toMatchObject({
    connection: "main",
    onlyInsert: true,
    columns: [{ field: "status", column: "id" }],
  });
});

test("a hash column is written only where it is turned on", async () => {
  const hashOf = async (crc) => (await settingsOf("CombinationLookup", { crc, crcfield: "hashcode" })).hashColumn;
  expect([await hashOf("Y"), await hashOf("N")]).toEqual(["hashcode", undefined]);
});
