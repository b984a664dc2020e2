import { expect, test } from "./fixture.ts";
import { button } from "./orders.ts";

const project = {
  "samovar.yaml": "samovar: 1\nconnections:\n  db: { type: sqlite, file: db.sqlite }\n",
  "nightly.job.yaml": `samovar: 1
name: nightly
entries:
  - { name: Start, type: start }
  - name: Fill
    type: sql
    connection: db
    sql: CREATE TABLE orders (id INTEGER, amount INTEGER); INSERT INTO orders VALUES (1, 5), (1, -6), (2, 7)
  - name: Check orders
    type: checks
    connection: db
    table: orders
    checks:
      - { check: row-count, min: 1 }
      - { check: range, column: amount, min: 0, level: warn }
      - { check: unique, column: id }
  - { name: Failed, type: on-failure }
  - { name: Tell, type: write-to-log, message: "Handled \${FAILURE_ENTRY}" }
hops:
  - { from: Start, to: Fill }
  - { from: Fill, to: Check orders }
  - { from: Failed, to: Tell }
`,
};

test("a failed check shows its result and its rows, and starts the failure handler", async ({ page, designer }) => {
  await designer.open(project);
  await button(page, "Run").click();
  await expect(page.getByRole("status")).toContainText('The check "id is unique" failed: 1 of 3 rows offends');
  await page.getByRole("tab", { name: "Errors" }).click();
  const panel = page.getByRole("tabpanel", { name: "Errors" });
  await expect(panel.getByRole("row")).toContainText([/Outcome/, /failed.*id is unique/, /warned.*amount/, /passed/]);
  await panel.getByRole("button", { name: /id is a duplicate/ }).click();
  await expect(panel.getByRole("gridcell")).toHaveText(["1", "-6"]);
  await expect(button(page, "Retry rows")).toBeHidden();
  await page.getByRole("tab", { name: "Log" }).click();
  await expect(page.getByRole("tabpanel", { name: "Log" })).toContainText("Handled Check orders");
});
