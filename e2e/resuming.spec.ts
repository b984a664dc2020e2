import { readFileSync } from "node:fs";
import { loadSqlite } from "../engine/base/sqlite-module.ts";
import { expect, test } from "./fixture.ts";

const flow = (sort: string, hops: string) => `samovar: 1
connections:
  db: { type: sqlite, file: db.sqlite }
steps:
  - { name: Read, type: text-file-input, file: in.csv, fields: [{ name: id, type: integer }] }${sort}
  - { name: Load, type: table-output, connection: db, table: loaded, createTable: true, commitRows: 2 }
hops: [${hops}]
`;

test("a load is made resumable, fails at a row, and goes on once that is mended", async ({ page, designer }) => {
  const run = page.getByRole("button", { name: "Run", exact: true });
  await designer.open({
    "load.transform.yaml": flow("", "{ from: Read, to: Load }"),
    "in.csv": "id\n1\n2\n3\nfour\n5\n",
  });
  await page.getByLabel("Resumable", { exact: true }).check();
  await page.keyboard.press("ControlOrMeta+s");
  await expect.poll(() => readFileSync(designer.path("load.transform.yaml"), "utf8")).toContain("resumable: true");
  await run.click();
  await expect(page.getByRole("status")).toContainText("Failed");

  designer.write({ "in.csv": "id\n1\n2\n3\n4\n5\n" });
  await run.click();
  await page.getByRole("tab", { name: "Errors" }).click();
  await expect(page.getByRole("tabpanel", { name: "Errors" })).toContainText("in.csv has changed");
  await designer.command("Resume anyway");
  await expect(page.getByRole("status")).toContainText("Finished");
  const database = new (loadSqlite())(designer.path("db.sqlite"));
  expect(database.prepare("SELECT id FROM loaded").pluck().all()).toEqual([1, 2, 3, 4, 5]);
  database.close();

  const sort = "\n  - { name: Order, type: sort, by: [{ field: id }] }";
  designer.write({
    "load.transform.yaml": `${flow(sort, "{ from: Read, to: Order }, { from: Order, to: Load }")}resumable: true\n`,
  });
  await page.getByRole("tab", { name: "Problems" }).click();
  await expect(page.getByRole("tabpanel", { name: "Problems" })).toContainText("works on all rows together");
});
