import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, test } from "./fixture.ts";

const LOAD = "sales/load.transform.yaml";

const first = `samovar: 1
steps:
  - name: Read orders
    type: text-file-input
    file: orders.csv
    fields: [{ name: id, type: integer }, { name: city, type: text }]
  - { name: Check, type: dummy }
  - { name: Keep a copy, type: text-file-output, file: copy.csv }
  - { name: Load, type: table-output, connection: shop, table: orders, createTable: true }
hops: [{ from: Read orders, to: Check }, { from: Check, to: Keep a copy }, { from: Check, to: Load }]
layout: { Read orders: [40, 40], Check: [264, 40], Load: [712, 40], Keep a copy: [488, 168] }
`;

const second = `samovar: 1
steps:
  - name: Read orders
    type: text-file-input
    file: orders.csv
    fields: [{ name: id, type: integer }, { name: town, type: text }]
  - { name: Check, type: dummy }
  - { name: Large ones, type: filter, condition: id > 1 }
  - { name: Load, type: table-output, connection: shop, table: large_orders, createTable: true }
hops: [{ from: Read orders, to: Check }, { from: Check, to: Large ones }, { from: Large ones, to: Load }]
layout: { Read orders: [40, 40], Check: [264, 40], Load: [712, 40], Large ones: [488, 40] }
`;

const project = {
  "samovar.yaml": "samovar: 1\nconnections:\n  shop: { type: sqlite, file: shop.db }\n",
  "orders.csv": "id,city\n1,Oslo\n2,Lima\n",
  [LOAD]: first,
  "night.job.yaml": `samovar: 1
entries:
  - { name: Start, type: start }
  - { name: Load sales, type: transformation, file: ${LOAD}, checkpoint: true }
hops: [{ from: Start, to: Load sales }]
`,
};

const button = (place, name) => place.getByRole("button", { name, exact: true });
const flows = (page) => page.getByRole("navigation", { name: "Flows of the project" });

async function answer(page, label, text) {
  await page.getByRole("dialog").getByLabel(label, { exact: true }).fill(text);
  await page.keyboard.press("Enter");
}

test("a project is copied to SQLite, and there searched, renamed, run, compared and restored", async ({
  page,
  designer,
}) => {
  await designer.open(project);
  await designer.command("Copy project to a SQLite file…");
  await answer(page, "Name or path", "all");
  await button(page, "Open the copy").click();
  await button(page, "Trust").click();
  await expect(designer.step("Load sales").getByRole("img", { name: "Checkpoint" })).toBeVisible();

  await flows(page).getByText("sales", { exact: true }).click({ button: "right" });
  await page.getByRole("menuitem", { name: "Rename or move…" }).click();
  await answer(page, "Name", "shop");
  await expect(page.getByText("Renamed, and updated 1 flow")).toBeVisible();
  await button(page, "Run").click();
  await expect(page.getByRole("status")).toContainText("Finished");
  expect(designer.read("copy.csv")).toBe(project["orders.csv"]);
  expect(designer.read("night.job.yaml")).toBe(project["night.job.yaml"]);

  await button(page, "Search in flows").click();
  await page.keyboard.type("CSV");
  await expect(page.getByText("2 places in 1 flow")).toBeVisible();
  await page.getByRole("option", { name: /copy\.csv/ }).click();
  await expect(page.locator("input:focus")).toHaveValue("copy.csv");
  await page.locator("input:focus").fill("spare.csv");
  await designer.command("Save");

  await designer.command("Compare and restore revisions…");
  await expect(page.getByRole("group", { name: "Keep a copy, changed" })).toBeVisible();
  await expect(page.getByRole("row", { name: "File copy.csv spare.csv" })).toBeVisible();
  await button(page, "Restore Revision 2").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(designer.step("Keep a copy")).toContainText("copy.csv");

  const program = fileURLToPath(new URL("../bin/samovar.js", import.meta.url));
  execFileSync(process.execPath, [program, "repository", "restore", designer.path("all.samovar"), "shop/load", "3"]);
  await expect(designer.step("Keep a copy")).toContainText("spare.csv");
  await page.reload();
  await expect(designer.step("Keep a copy")).toContainText("spare.csv");

  const move = [program, "repository", "move", designer.path("all.samovar"), "shop/load", "shop/fill"];
  execFileSync(process.execPath, move, { env: { ...process.env, SAMOVAR_HOME: designer.home } });
  await expect(button(page, "Close fill")).toBeVisible();
  await expect(page.getByText("no longer on disk")).toBeHidden();
});

test("a flow is compared with git's HEAD, and a renamed connection is followed", async ({ page, designer }) => {
  designer.write(project);
  const identity = ["-c", "user.name=Tester", "-c", "user.email=tester@example.com", "-c", "commit.gpgsign=false"];
  for (const words of [
    ["init", "-q"],
    ["add", "."],
    ["commit", "-qm", "Load the orders"],
  ])
    execFileSync("git", [...identity, ...words], { cwd: designer.folder });
  await designer.open({ [LOAD]: second }, { path: LOAD });
  await designer.command("Compare and restore revisions…");
  const drawn = page.getByRole("region", { name: "Both versions" });
  for (const name of [
    "Check, unchanged",
    "Large ones, added",
    "Keep a copy, removed",
    "Hop from Check to Load, removed",
  ])
    await expect(drawn.getByLabel(name, { exact: true })).toBeAttached();
  await expect(page.getByRole("deletion").filter({ hasText: "city" })).toBeVisible();
  await drawn.getByLabel("Load, changed", { exact: true }).click();
  await expect(page.getByRole("row", { name: "Table orders large_orders" })).toBeInViewport();
  await button(page, "Close").click();

  await designer.command("Show Project");
  await button(page, "Edit the connection shop").click();
  await page.getByRole("dialog").getByLabel("Name", { exact: true }).fill("store");
  await button(page.getByRole("dialog"), "Save").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  expect(designer.read(LOAD)).toBe(second.replace("shop", "store"));
  await expect(button(page, "Explore store")).toBeVisible();

  await designer.command("New SQLite repository…");
  await answer(page, "Name or path", "fresh.samovar");
  await expect(flows(page)).toContainText("None yet");
  await button(page.getByRole("main"), "New job").click();
  await expect(designer.step("Start")).toBeVisible();
  await designer.command("Save");
  await answer(page, "Name", "jobs/first");
  await designer.command("Rename or move flow…");
  await answer(page, "Name", "second");
  await designer.command("Show Project");
  await expect(button(flows(page), "second")).toHaveAttribute("aria-current", "true");
});
