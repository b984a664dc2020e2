import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { parse } from "yaml";
import { test as base, expect } from "./fixture.ts";
import { button, loadedOrders, ordersProject, wholeOrders } from "./orders.ts";

const TOKEN = "a-token-for-tests-only";
const PASSWORD = "a password for tests";
const program = fileURLToPath(new URL("../bin/samovar.js", import.meta.url));

const orders = ordersProject();
const project = {
  ...orders,
  "orders.transform.yaml": orders["orders.transform.yaml"].replace("file: orders.csv", "$&\n    onError: set-aside"),
  "samovar.yaml": `${orders["samovar.yaml"]}schedules:\n  yearly: { flow: slow.job.yaml, cron: 0 2 1 1 * }\n`,
  "slow.job.yaml": `samovar: 1
entries: [{ name: Start, type: start }, { name: Linger, type: wait, time: 600 }]
hops: [{ from: Start, to: Linger }]
`,
};

/** Serves the designer's scratch project. `signIn` makes a user of a role, and signs in on the board as that user. */
const test = base.extend({
  async signIn({ page, designer }, provide) {
    designer.write(project);
    designer.mayBeRefused = true;
    const server = spawn(process.execPath, [program, "serve", designer.folder, "--port", "0"], {
      env: { ...process.env, SAMOVAR_HOME: designer.home, SAMOVAR_TOKEN: TOKEN },
      stdio: ["ignore", "pipe", "ignore"],
    });
    const [address] = await once(createInterface(server.stdout), "line");
    await provide(async (role, place = "/") => {
      const headers = { authorization: `Bearer ${TOKEN}` };
      await page.request.put(`${address}/api/users/${role}`, { headers, data: { role, password: PASSWORD } });
      await page.goto(address + place);
      await page.getByLabel("Name").fill(role);
      await page.getByLabel("Password").fill(PASSWORD);
      await button(page, "Sign in").click();
    });
    await page.close();
    server.kill("SIGKILL");
    await once(server, "exit");
  },
});

test("an operator runs, mends, retries and stops on the board, and a viewer sees no row", async ({
  page,
  designer,
  signIn,
}) => {
  const inDialog = (name) => button(page.getByRole("dialog"), name).click();
  await signIn("operator");
  await button(page, "Run orders").click();
  await inDialog("Run");
  await expect(page.getByRole("status")).toHaveText("Finished with 3 rejected rows");
  await expect(designer.step("Load orders")).toContainText("2 rows");
  const firstRun = `/${new URL(page.url()).search}`;

  await page.getByRole("tab", { name: "Errors" }).click();
  const panel = page.getByRole("tabpanel", { name: "Errors" });
  async function edit(text, field, value) {
    await expect(button(page, "Retry rows")).toBeVisible();
    await panel.getByRole("gridcell", { name: text }).dblclick();
    await page.getByLabel(`Value of ${field}`).fill(value);
    await inDialog("Apply");
  }
  async function mend(text, field, value) {
    await edit(text, field, value);
    await expect(panel.getByRole("gridcell", { name: text })).toBeHidden();
  }
  // No key is lost while the server has yet to answer.
  await expect(panel.getByRole("gridcell", { name: "1.204,50" })).toBeVisible();
  let answer;
  const typed = new Promise((resolve) => (answer = resolve));
  await page.route("**/board/rejectedRows", (route) => typed.then(() => route.continue()));
  await panel.getByRole("gridcell", { name: "1.204,50" }).dblclick();
  await page.keyboard.type("1204");
  answer();
  await expect(page.getByText("Retry rows")).toBeAttached();
  await page.keyboard.type(".50");
  await expect(page.getByLabel("Value of price")).toHaveValue("1204.50");
  await page.keyboard.press("Enter");
  await expect(panel.getByRole("gridcell", { name: "1.204,50" })).toBeHidden();
  await mend("7,25", "price", "7.25");
  await panel.getByRole("button", { name: /day is not in the calendar/ }).click();
  // The last edit reaches the server only after Retry rows is pressed.
  let release;
  const pressed = new Promise((resolve) => (release = resolve));
  await page.route("**/board/editRejectedRow", (route) => pressed.then(() => route.continue()));
  await edit("2024-02-30", "day", "2024-02-29");
  await button(page, "Retry rows").click();
  release();
  await expect(page.getByRole("status")).toHaveText("Finished");
  expect(loadedOrders(designer)).toEqual(wholeOrders);

  await page.getByRole("link", { name: "Schedules" }).click();
  await button(page, "Pause").click();
  await expect(page.getByRole("row", { name: /yearly/ })).toContainText("paused");
  await button(page, "Run now").click();
  await inDialog("Run");
  await expect(designer.step("Linger")).toContainText("Running");
  await page.getByRole("link", { name: "Schedules" }).click();
  await button(page, "Backfill…").click();
  await page.getByLabel("First day").fill("2020-01-01");
  await page.getByLabel("Last day").fill("2022-06-30");
  await inDialog("Queue the runs");
  await page.getByRole("link", { name: "Runs", exact: true }).click();
  await page.getByLabel("Outcome").selectOption("Queued");
  await expect(page.getByRole("cell", { name: /^Backfill of yearly/ })).toHaveCount(3);
  await button(page, "Stop all").click();
  await inDialog("Stop");
  await expect(page.getByText("No such runs")).toBeVisible();
  await page.getByLabel("Outcome").selectOption("Running");
  await page.getByRole("link", { name: "slow" }).click();
  await button(page, "Stop").click();
  await inDialog("Stop");
  await expect(page.getByRole("status")).toHaveText("Stopped");
  await expect(button(page, "Resume")).toBeVisible();
  designer.write({ "slow.job.yaml": project["slow.job.yaml"].replace("600", "0") });
  const stopped = page.url();
  await button(page, "Run again…").click();
  await inDialog("Run");
  await expect(page.getByRole("status")).toHaveText("Finished");
  await page.goto(stopped);
  await expect(page.getByRole("main")).toContainText(/cannot be resumed.*has succeeded since/);
  await expect(button(page, "Resume")).toBeHidden();

  await page.context().clearCookies();
  await page.setViewportSize({ width: 390, height: 780 });
  await signIn("viewer", firstRun);
  await expect(panel).toContainText("Read orders: 3 rows");
  await expect(page.getByRole("main")).not.toContainText("1.204,50");
  await page.getByRole("link", { name: "Overview" }).click();
  await expect(page.getByRole("heading", { name: "All went well" })).toBeVisible();
  await expect(button(page, "Run orders")).toBeHidden();
  expect(await page.getByRole("main").evaluate((main) => main.scrollWidth)).toBe(390);
});

test("the designer edits schedules and alerts, and shows the whole project's runs", async ({ page, designer }) => {
  await designer.open({ ...orders, "slow.job.yaml": project["slow.job.yaml"] });
  await designer.command("Schedules and alerts…");
  await button(page, "New schedule").click();
  await button(page, "Add").click();
  await page.getByLabel("Days").selectOption("Every Sunday");
  await page.getByLabel("Time zone").selectOption("Asia/Tokyo");
  const times = page.getByRole("complementary", { name: "Next times" });
  await page.getByLabel("Time", { exact: true }).fill("25:00");
  await expect(times).toContainText("Give a time such as 02:30");
  await page.getByLabel("Time", { exact: true }).fill("6:15");
  await expect(times.getByRole("listitem")).toHaveText(Array(5).fill(/^Sun.*06:15$/));
  await button(page, "New schedule").click();
  await page.getByRole("textbox", { name: "Name" }).fill("report");
  await button(page, "Add").click();
  await page.getByLabel("Runs", { exact: true }).last().selectOption("After another flow succeeds");
  await page.getByLabel("After", { exact: true }).selectOption("slow.job.yaml");
  await button(page, "New alert").click();
  await button(page, "Save").click();
  await expect(page.getByRole("alert")).toContainText("Alert 1: Its webhook must start with http");
  await page.getByLabel("Address", { exact: true }).fill("${ALERT_URL}");
  await page.getByLabel("Rows are rejected").uncheck();
  await button(page, "Save").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  expect(parse(designer.read("samovar.yaml"))).toMatchObject({
    schedules: { orders: { flow: "orders.transform.yaml", cron: "15 6 * * 0", zone: "Asia/Tokyo" } },
    alerts: [{ webhook: "${ALERT_URL}", on: ["failure", "killed", "missed", "late", "checks", "recovery"] }],
  });
  expect(parse(designer.read("samovar.yaml")).schedules.report).toEqual({
    flow: "orders.transform.yaml",
    after: "slow.job.yaml",
  });

  await button(page, "Run").click();
  await expect(page.getByRole("status")).toContainText("Failed");
  await page.getByRole("tab", { name: "Runs" }).click();
  await button(page, "Whole project").click();
  await expect(page.getByRole("heading", { name: "1 flow failed" })).toBeVisible();
  await expect(page.getByRole("row", { name: /orders/ })).toContainText("Read orders: orders.csv line 3");
});
