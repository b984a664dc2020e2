import { expect, test } from "./fixture.ts";

const project = {
  "samovar.yaml": "samovar: 1\nconnections:\n  shop: { type: sqlite, file: shop.db }\n",
  "orders.csv": "id,amount\n1,5\n",
  "load.transform.yaml": `samovar: 1
steps:
  - { name: Read orders, type: text-file-input, file: orders.csv }
  - { name: Load orders, type: table-output, connection: shop, table: orders }
hops: [{ from: Read orders, to: Load orders }]
`,
  "report.transform.yaml": `samovar: 1
steps:
  - { name: Query, type: table-input, connection: shop, sql: SELECT * FROM orders }
  - { name: Add tax, type: formula, formulas: [{ field: gross, expression: amount * 1.2 }] }
  - { name: Score, type: javascript, script: var score = gross, fields: [{ name: score, type: float }] }
  - { name: Export, type: text-file-output, file: report.csv }
hops: [{ from: Query, to: Add tax }, { from: Add tax, to: Score }, { from: Score, to: Export }]
`,
};

test("a column is followed across flows by keyboard, and a click on the map opens its step", async ({
  page,
  designer,
}) => {
  await designer.open(project);
  await page.getByRole("tab", { name: "Project" }).click();
  await page.getByRole("button", { name: "Lineage", exact: true }).click();
  const map = page.getByRole("region", { name: "Map" });
  const card = (name) => map.getByRole("group", { name, exact: true });
  await expect(map.getByRole("group")).toHaveCount(5);

  await expect(page.getByRole("combobox", { name: "Table, file, column or flow" })).toBeFocused();
  await page.keyboard.type("orders.csv.amount");
  await page.keyboard.press("Enter");
  await expect(card("report.csv").getByRole("button")).toHaveText(["report.csv", "amount", "gross"]);
  await expect(page.getByRole("region", { name: "Steps" })).toContainText("Unknown: report.csv.score");

  await card("report.transform.yaml").getByRole("button", { name: "Add tax" }).click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(page.getByRole("textbox", { name: "Expression" })).toContainText("amount * 1.2");

  await designer.command("Lineage of tables and columns…");
  await expect(card("orders.csv")).toHaveAttribute("aria-current", "true");
});
