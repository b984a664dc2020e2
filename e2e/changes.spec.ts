import { existsSync } from "node:fs";
import { expect, test } from "./fixture.ts";
import { button } from "./orders.ts";

const flow = `# By hand
samovar: 1
steps:
-   {name: Read, type: text-file-input, file: 'sales.csv'}

-   type: filter
    name: Cheap
    condition: price < 50    # in euros
-   {name: Write, type: text-file-output, file: out.csv}
hops: [{from: Read, to: Cheap}, {from: Cheap, to: Write}]
`.replaceAll("\n", "\r\n");
const sales = ["id,shop,price", ...Array.from({ length: 3000 }, (_, row) => `${row + 1},north,${row % 100}`)].join(
  "\n",
);

test("an edit shows its rows against the saved flow's, starts from kept rows, and is saved as one line", async ({
  designer,
  page,
}) => {
  await designer.open({ "a.transform.yaml": flow, "sales.csv": sales });
  await designer.step("Read").click();
  await button(page, "Keep rows here").click();
  await expect(designer.step("Read")).toContainText("kept just now");

  await designer.step("Cheap").click();
  const data = page.getByRole("tabpanel", { name: "Data" });
  await expect(data).toContainText("From 3,000 rows kept at Read");
  await button(page, "Compare with the saved flow").click();
  await expect(data).toContainText("No difference in 500 rows");
  await page.getByRole("textbox", { name: "Condition" }).fill("price < 49");
  await expect(data).toContainText("10 rows removed, 490 the same");
  await expect(data.getByRole("rowheader").first()).toContainText("sales.csv line 51");

  await designer.command("Trial run");
  const trial = page.getByRole("dialog", { name: "Trial run" });
  await expect(trial.getByRole("row", { name: /^Write/ })).toContainText("1,470");
  expect(existsSync(designer.path("out.csv"))).toBe(false);
  await page.keyboard.press("Escape");

  await page.keyboard.press("Control+s");
  await expect.poll(() => designer.read("a.transform.yaml")).toBe(flow.replace("< 50", "< 49"));
  await expect(data).toContainText("No difference in 490 rows");

  await designer.step("Read").click();
  await page.getByRole("textbox", { name: "File", exact: true }).fill("sales*.csv");
  await expect(page.getByText('The rows kept at "Read" were dropped')).toBeVisible();
  await expect(designer.step("Read")).not.toContainText("kept");
});
