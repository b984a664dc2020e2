import { expect, test } from "./fixture.ts";
import { button } from "./orders.ts";
import { loadSqlite } from "../engine/base/sqlite-module.ts";

const flow = `samovar: 1
parameters: { KEYS: { default: "number, name" } }
steps:
  - { name: Read, type: text-file-input, file: old.csv }
  - { name: Load, type: load-related-records, connection: db, table: customer, legacyId: number }
  - { name: Copy, type: insert-update, connection: db, table: copied, createTable: true }
hops: [{ from: Read, to: Load }, { from: Load, to: Copy }]
layout: { Read: [40, 80], Load: [280, 80], Copy: [520, 80] }
`;

test("paths are matched and picked in the form, and keys come from a parameter", async ({ designer, page }) => {
  const database = new (loadSqlite())(designer.path("db.sqlite"));
  database.exec(`CREATE TABLE town (id INTEGER PRIMARY KEY, name TEXT);
    CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT, town_id INTEGER REFERENCES town);
    CREATE TABLE contacts (customer_id INTEGER REFERENCES customer, phone TEXT);
    INSERT INTO town VALUES (5, 'Faro')`);
  await designer.open({
    "samovar.yaml": "samovar: 1\nconnections:\n  db: { type: sqlite, file: db.sqlite }\n",
    "old.csv": "number,name,town name,phone,mobile\nC1,Ana,Faro,555 01,777 01\n",
    "old.transform.yaml": flow,
  });
  await designer.step("Load").click();
  await button(page, "Match by name").click();
  const paths = page.getByRole("region", { name: "Paths" });
  await expect(page.getByText("No path matches mobile")).toBeVisible();
  await button(paths, "Add to Paths").click();
  await paths.getByRole("combobox", { name: "Paths 4: Field" }).fill("mobile");
  await paths.getByRole("combobox", { name: "Paths 4: Path" }).pressSequentially("con");
  await page.getByRole("option", { name: "customer.contacts[1].phone" }).click();
  await designer.step("Copy").click();
  await button(page, "Take this list from a parameter").click();
  await button(page, "Run").click();
  await expect(page.getByRole("status")).toContainText("Finished");
  const loaded = "SELECT town_id, phone FROM customer JOIN contacts ON customer_id = id ORDER BY phone";
  expect(database.prepare(loaded).raw().all().join(" ")).toBe("5,555 01 5,777 01");
  expect(database.prepare("SELECT name FROM pragma_index_info('copied_number_name_index')").pluck().all()).toEqual([
    "number",
    "name",
  ]);
  database.close();
});
