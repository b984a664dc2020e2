import { exampleIn } from "../engine/testing/manual.ts";
import { expect, test } from "./fixture.ts";

test("a project's plugin is offered, previewed and run once the project is trusted", async ({ page, designer }) => {
  await designer.open(
    {
      "plugins/initials/package.json": exampleIn("plugins.md", "index.js"),
      "plugins/initials/index.js": exampleIn("plugins.md", "defineStep"),
      "plugins/broken/package.json": "{}",
      "a.transform.yaml": `samovar: 1
steps:
  - { name: People, type: data-grid, fields: [{ name: name }], rows: [[Ana Lima]] }
  - { name: Shorten, type: initials, field: name }
hops: [{ from: People, to: Shorten }]
layout: { People: [0, 0], Shorten: [240, 0] }`,
    },
    { trusted: false },
  );
  await page.getByRole("tab", { name: "Problems" }).click();
  await expect(page.getByRole("tabpanel", { name: "Problems" })).toContainText(
    "not loaded until its project is trusted",
  );
  await page.getByRole("button", { name: "Trust", exact: true }).click();
  await expect(page.getByRole("tabpanel", { name: "Problems" })).toContainText("broken is skipped");
  await designer.step("Shorten").click();
  await expect(page.getByLabel("New field")).toBeVisible();
  await page.getByRole("tab", { name: "Data" }).click();
  await expect(page.getByRole("gridcell", { name: "AL", exact: true })).toBeVisible();
  await page.getByRole("button", { name: "Run", exact: true }).click();
  await expect(page.getByRole("status")).toContainText("Finished");
});
