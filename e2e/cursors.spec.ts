import { loadSqlite } from "../engine/base/sqlite-module.ts";
import { expect, test } from "./fixture.ts";

const flow = `samovar: 1
connections:
  db: { type: sqlite, file: db.sqlite }
steps:
  - name: Orders
    type: table-input
    connection: db
    sql: SELECT * FROM orders
  - { name: Load, type: table-output, connection: db, table: loaded, createTable: true }
hops: [{ from: Orders, to: Load }]
`;

test("a cursor is chosen, shown, backfilled, set and reset", async ({ page, designer }) => {
  const button = (name) => page.getByRole("button", { name, exact: true });
  const dialog = page.getByRole("dialog", { name: "Cursors" });
  const database = new (loadSqlite())(designer.path("db.sqlite"));
  database.exec(`CREATE TABLE orders (id INTEGER PRIMARY KEY, day DATE);
    INSERT INTO orders VALUES (1, '2024-03-01'), (2, '2024-03-05'), (3, '2024-03-09')`);
  const loaded = () => database.prepare("SELECT id FROM loaded ORDER BY id").pluck().all().join();
  await designer.open({ "load.transform.yaml": flow });
  await designer.step("Orders").getByText("Orders", { exact: true }).click();
  await page.getByLabel("Cursor column", { exact: true }).click();
  await page.keyboard.type("d");
  await page.getByRole("option", { name: /^day/ }).click();
  await expect(button("Show how far it has been loaded")).toBeVisible();
  await button("Run").click();
  await expect(page.getByRole("status")).toContainText("Finished");

  database.exec("DELETE FROM loaded WHERE id = 2");
  await button("Show how far it has been loaded").click();
  await expect(dialog).toContainText("day up to 2024-03-09");
  await dialog.getByLabel("Read again from").fill("2024-03-02");
  await dialog.getByLabel("To just before").fill("2024-03-09");
  await dialog.getByLabel("The range's rows are deleted").check();
  await button("Backfill").click();
  await expect.poll(loaded).toBe("1,2,3");

  await designer.command("Cursors…");
  await dialog.getByLabel("Count as loaded up to").fill("2024-04-01");
  await button("Set").click();
  await page.getByRole("dialog", { name: "Set the cursor of Orders?" }).getByRole("button", { name: "Set" }).click();
  await expect(dialog).toContainText("day up to 2024-04-01");
  async function reset() {
    await button("Reset").click();
    await page
      .getByRole("dialog", { name: "Reset the cursor of Orders?" })
      .getByRole("button", { name: "Reset" })
      .click();
  }

  const other = await page.context().newPage();
  await other.goto(designer.address);
  await other.getByRole("group", { name: "Orders", exact: true }).getByText("Orders", { exact: true }).click();
  await other.getByRole("button", { name: "Show how far it has been loaded" }).click();
  await other.getByLabel("Count as loaded up to").fill("2024-05-01");
  await other.getByRole("button", { name: "Set", exact: true }).click();
  await other.getByRole("dialog", { name: "Set the cursor of Orders?" }).getByRole("button", { name: "Set" }).click();
  await expect(other.getByText("day up to 2024-05-01")).toBeVisible();
  await reset();
  await expect(dialog).toContainText("day up to 2024-05-01");
  await reset();
  await expect(dialog).toContainText("nothing yet");
  database.close();
});
