import { fileURLToPath } from "node:url";
import { execFileSync } from "node:child_process";
import { expect, test } from "./fixture.ts";
import { button, loadedOrders, ordersProject } from "./orders.ts";

const program = fileURLToPath(new URL("../bin/samovar.js", import.meta.url));

const samovar = (designer, ...words) =>
  execFileSync(process.execPath, [program, ...words], {
    cwd: designer.folder,
    env: { ...process.env, SAMOVAR_HOME: designer.home },
    stdio: "pipe",
  });

async function finish(page, text = "Finished") {
  await button(page, "Run").click();
  await expect(page.getByRole("status")).toContainText(text);
}

async function named(page, name, action) {
  await page.getByRole("dialog").getByLabel("Name").fill(name);
  await page.getByRole("dialog").getByRole("button", { name: action, exact: true }).click();
  await expect(page.getByRole("dialog")).toBeHidden();
}

test("a run stays with its flow through a first save and a rename, and a new flow has none", async ({
  page,
  designer,
}) => {
  const status = page.getByRole("status");
  await designer.open(ordersProject());
  await designer.command("New job");
  await finish(page);
  await designer.command("Save");
  await named(page, "first", "Save");
  await expect(status).toContainText("Finished");

  await page.getByRole("tab", { name: "Project" }).click();
  await page
    .getByRole("navigation", { name: "Flows of the project" })
    .getByText("first", { exact: true })
    .click({ button: "right" });
  await page.getByRole("menuitem", { name: /^Rename/ }).click();
  await named(page, "jobs/second", "Rename");
  await expect(status).toContainText("Finished");
  expect(JSON.parse(samovar(designer, "runs", "--flow", "jobs/second.job.yaml", "--json"))).toHaveLength(1);

  await designer.command("New job");
  await expect(button(page, "Close untitled")).toBeVisible();
  await expect(status).not.toContainText("Finished");
  expect(JSON.parse(samovar(designer, "runs", "--flow", "untitled.job.yaml", "--json"))).toEqual([]);
});

test("rows are held back once a job has run the whole flow again", async ({ page, designer }) => {
  const files = ordersProject();
  const flow = files["orders.transform.yaml"].replace("    fields:", "    onError: set-aside\n    fields:");
  const job = `samovar: 1
entries: [{ name: Start, type: start }, { name: Load, type: transformation, file: orders.transform.yaml }]
hops: [{ from: Start, to: Load }]`;
  await designer.open({ ...files, "orders.transform.yaml": flow, "z.job.yaml": job });
  await finish(page, "Finished with 3 rejected rows");
  designer.write({ "orders.csv": "id,day,price\n9,2024-01-10,1\n" });
  samovar(designer, "run", "z.job.yaml");
  const panel = page.getByRole("tabpanel", { name: "Errors" });
  await page.reload();
  await page.getByRole("tab", { name: "Errors" }).click();
  await expect(panel).toContainText("The whole flow ran again");
  await expect(button(page, "Retry rows")).toBeHidden();
  await button(page, "It did not").click();
  await panel.getByRole("button", { name: /^Also accept/ }).click();
  await button(page, "Retry rows").click();
  await expect(page.getByRole("status")).toContainText("Finished with 1 rejected row");
  expect(loadedOrders(designer).map(([id]) => id)).toEqual([1, 2, 4, 5, 9]);
});

test("a check that says no fails the job, until one click lets it end its branch", async ({ page, designer }) => {
  await designer.open({
    "a.job.yaml": `samovar: 1
entries: [{ name: Start, type: start }, { name: Any orders, type: files-exist, files: [orders.csv] }]
hops: [{ from: Start, to: Any orders }]`,
  });
  await finish(page, "Failed");
  await page.getByRole("tab", { name: "Errors" }).click();
  await button(page, "Let a no end its branch").click();
  await finish(page);
});
