import { appendFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./fixture.ts";
import { button, loadedOrders, ordersProject } from "./orders.ts";

const FLOW = "orders.transform.yaml";

async function secondWindow(page, designer) {
  const other = await page.context().newPage();
  await other.goto(designer.address);
  await expect(other.getByRole("group", { name: "Between", exact: true })).toBeVisible();
  return other;
}

async function mend(page, from, to) {
  await expect(button(page, "Retry rows")).toBeVisible();
  await page.getByRole("gridcell", { name: from }).dblclick();
  await page.getByLabel("Value of day").fill(to);
  await page.getByRole("dialog").getByRole("button", { name: "Apply" }).click();
}

test("windows share mended rows, and a retry sends only what is shown", async ({ page, designer }) => {
  const files = ordersProject();
  await designer.open({
    ...files,
    "orders.csv": "id,day,price\n1,2024-02-30,4\n",
    [FLOW]: files[FLOW].replace("file: orders.csv", "file: orders.csv\n    onError: set-aside"),
  });
  const other = await secondWindow(page, designer);
  await button(page, "Run").click();
  for (const each of [page, other]) {
    await expect(each.getByRole("status")).toContainText("Finished with 1 rejected row");
    await each.getByRole("tab", { name: "Errors" }).click();
  }
  await mend(page, "2024-02-30", "2024-02-27");
  await mend(other, "2024-02-27", "2024-02-28");
  await expect(page.getByRole("gridcell", { name: "2024-02-28" })).toBeVisible();
  await expect(page.getByRole("tabpanel", { name: "Errors" })).toContainText("no longer fails");

  // As another program would, of which no event tells.
  const edits = readdirSync(designer.home, { recursive: true }).find((name) => name.includes("edits"));
  appendFileSync(join(designer.home, edits), '[0,1,"2024-02-29"]\n');
  await button(page, "Retry rows").click();
  await expect(page.getByText("has changed these rows, so nothing was done")).toBeVisible();
  await expect(page.getByRole("gridcell", { name: "2024-02-29" })).toBeVisible();
  await button(page, "Retry rows").click();
  await expect(page.getByText("Every retried row went through")).toBeVisible();
  expect(loadedOrders(designer)).toEqual([[1, "2024-02-29", 4]]);
});

test("windows share breakpoints, and unsaved edits take a flow's new name", async ({ page, designer }) => {
  const files = ordersProject();
  await designer.open({ ...files, [FLOW]: files[FLOW].replace("steps:", "name: orders\nsteps:") });
  const other = await secondWindow(page, designer);
  for (const [from, to, count] of [
    [page, other, 1],
    [other, page, 0],
  ]) {
    await from.getByRole("group", { name: "Between", exact: true }).click({ button: "right" });
    await from.getByRole("menuitem", { name: "Toggle breakpoint" }).click();
    await expect(button(to, "Breakpoint on Between")).toHaveCount(count);
  }

  await other.getByRole("group", { name: "Load orders", exact: true }).click();
  await other.keyboard.press("Delete");
  await designer.command("Rename or move flow…");
  await page.getByRole("dialog").getByLabel("Name").fill("later");
  await button(page, "Rename").click();
  await expect(other.getByText("Your edits are kept")).toBeVisible();
  await other.keyboard.press("Control+s");
  await other.getByRole("dialog").getByRole("button", { name: "Replace" }).click();
  await expect.poll(() => designer.read("later.transform.yaml")).not.toContain("Load orders");
  expect(designer.read("later.transform.yaml")).toMatch(/^name: later$/m);
});
