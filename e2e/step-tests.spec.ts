import { expect, test } from "./fixture.ts";
import { button } from "./orders.ts";

const flow = `samovar: 1
steps:
  - { name: Read, type: text-file-input, file: orders.csv }
  - { name: Keep, type: filter, condition: quantity > 1 }
hops: [{ from: Read, to: Keep }]
`;

test("tests are recorded, listed and run on the flow as it is shown", async ({ page, designer }) => {
  await designer.open({
    "orders.csv": "item,quantity\ntea,1\njam,2\nrye,3\n",
    "sales/load.transform.yaml": flow,
    "odd.test.yaml": "samovar: 1\ntests: 7\n",
  });
  await designer.step("Keep").click();
  await button(page, "Save as a test").click();
  await page.getByRole("tab", { name: "Project" }).click();
  const listed = page.getByRole("region", { name: "Tests" });
  await expect(listed.getByRole("button", { name: "not run sales/load 1" })).toBeVisible();
  await listed.getByRole("button", { name: "Run all tests" }).click();
  const dialog = page.getByRole("dialog", { name: "Tests" });
  await expect(dialog).toContainText("2 tests: 1 passed, 1 failed");
  await expect(dialog).toContainText("odd.test.yaml cannot be read");
  await dialog.getByRole("button", { name: "passed Keep" }).click();
  await button(dialog, "Show the step").click();
  await expect(listed.getByRole("button", { name: "passed sales/load 1" })).toBeVisible();

  const inspector = page.locator(".inspector");
  await inspector.getByRole("textbox", { name: "Step name", exact: true }).fill("Large");
  await page.keyboard.press("Enter");
  await inspector.locator(".cm-content").fill("quantity > 2");
  await expect(listed.getByRole("button", { name: "not run sales/load 1" })).toBeVisible();
  await designer.command("Run the flow's tests");
  await expect(dialog.getByRole("list", { name: "Differences" })).toContainText('Row 1 is missing: item "jam"');
  await expect(dialog.getByRole("grid", { name: "Expected (true)" }).locator("[aria-invalid]")).toHaveText([
    "jam",
    "2",
  ]);
  await expect(dialog.getByRole("grid", { name: "Got (true)" }).getByRole("gridcell")).toHaveText(["rye", "3"]);
  await button(dialog, "Show the step").click();
  await expect(inspector.getByRole("textbox", { name: "Step name" })).toHaveValue("Large");
});
