import { expect, test } from "./fixture.ts";
import { button } from "./orders.ts";

const project = (content) => ({
  "in.csv": content,
  "copy.transform.yaml": `samovar: 1
steps:
  - { name: Read, type: text-file-input, file: in.csv }
  - { name: Write, type: text-file-output, file: out.csv }
hops: [{ from: Read, to: Write }]
layout: { Read: [40, 80], Write: [280, 80] }
`,
});

test("a problem is fixed with one click in the Problems tab", async ({ page, designer }) => {
  await designer.open(project("id,day\n1,03/04/2024\n"));
  await page.getByRole("tab", { name: "Problems" }).click();
  const panel = page.getByRole("tabpanel", { name: "Problems" });
  await button(panel, "Month first").click();
  await expect(panel).toContainText("No problems");
  await button(page, "Run").click();
  await expect(page.getByRole("status")).toContainText("Finished");
  expect(designer.read("out.csv")).toBe("id,day\n1,2024-03-04\n");
});

test("a failed run offers its fixes in the Errors tab and in the status bar", async ({ page, designer }) => {
  await designer.open(project("id,day\n1,03/04/2024\n"));
  await button(page, "Run").click();
  await expect(page.getByRole("status")).toContainText("Failed");
  await page.getByRole("tab", { name: "Errors" }).click();
  const inTab = button(page.getByRole("tabpanel", { name: "Errors" }), "Day first");
  await expect(inTab).toBeEnabled();
  await button(page.locator(".status-bar"), "Day first").click();
  await expect(inTab).toBeDisabled();
  await button(page, "Run").click();
  await expect(page.getByRole("status")).toContainText("Finished");
  expect(designer.read("out.csv")).toBe("id,day\n1,2024-04-03\n");
});
