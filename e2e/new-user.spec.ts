import { loadSqlite } from "../engine/base/sqlite-module.ts";
import { drawing } from "./drawing.ts";
import { expect, test } from "./fixture.ts";
import { button } from "./orders.ts";

const messy = `Sales of March\r\n\r\nShop;Status;Amount\r\n1;Paid ;1.204,50\r\n2;paid;7,25\r\n\r\n1;VOID;3,00\r\n3;paid;10,00\r\n`;

function keyboardOf(page) {
  const { keyboard } = page;
  const keys = {
    /** Presses Tab until the control of that name has the focus. */
    async reach(name) {
      await page.getByLabel(name, { exact: true }).first().waitFor();
      for (let presses = 0; presses < 40; presses++) {
        if (await page.evaluate((wanted) => document.activeElement.ariaLabel === wanted, name)) return;
        await keyboard.press("Tab");
      }
      throw new Error(`Tab does not lead to ${name}`);
    },
    async fill(name, text) {
      await keys.reach(name);
      await keyboard.insertText(text);
    },
    async press(name) {
      await keys.reach(name);
      await keyboard.press("Enter");
    },
    /** Types the start of a choice, and takes the one that is proposed. */
    async choose(text, name?) {
      if (name) await keys.reach(name);
      await keyboard.type(text);
      await page.getByRole("option", { selected: true, name: text }).waitFor();
      await keyboard.press("Enter");
    },
    async addStep(label) {
      await keyboard.press("Alt+c");
      await keys.choose(label);
      await expect(page.getByLabel("Step name")).toHaveValue(new RegExp(label));
      await keyboard.press("Alt+s");
      await expect(page.getByLabel("Step name")).toBeFocused();
    },
  };
  return keys;
}

/** Keeps the window's calls from the host until the function that it gives is called. */
async function holdCalls(page) {
  const held = await page.evaluateHandle(() => {
    const { send } = WebSocket.prototype;
    const calls = [];
    WebSocket.prototype.send = function (message) {
      calls.push(() => send.call(this, message));
    };
    return () => {
      WebSocket.prototype.send = send;
      for (const call of calls) call();
    };
  });
  return () => held.evaluate((release) => release());
}

test("by keyboard alone, a messy file is cleaned, looked up and totalled", async ({ page, designer }) => {
  const keys = keyboardOf(page);
  await designer.open({ "sales.csv": messy, "shops.csv": "id,region\n1,North\n2,South\n3,South\n" });
  await page.keyboard.press("Alt+n");
  await page.getByText("Drop a data file here").waitFor();
  await keys.addStep("Text file input");
  await keys.fill("File", "sales.csv");
  await expect(page.getByRole("gridcell", { name: "7.25" })).toBeVisible();
  await keys.addStep("Filter");
  await keys.fill("Condition", "lower(trim(Status)) = 'paid'");
  await keys.addStep("Lookup");
  await keys.addStep("Text file input");
  await keys.fill("File", "shops.csv");
  await page.keyboard.press("Alt+c");
  await page.keyboard.press("Alt+h");
  await keys.choose("Lookup");
  await page.keyboard.press("Alt+s");
  await keys.choose("Sh", "Match 1: Field");
  await keys.choose("id", "Match 1: Lookup field");
  await keys.press("Add to Fields to add");
  await keys.choose("reg");
  await keys.addStep("Group by");
  await keys.press("Add to Group by");
  await keys.choose("reg");
  await keys.press("Add to Aggregates");
  await page.keyboard.type("total");
  await keys.reach("Aggregates 1: Function");
  await page.keyboard.type("Sum");
  await keys.choose("Am", "Aggregates 1: Of field");

  // Naming a field takes the host's help, and the next keys do not wait for that.
  await page.getByLabel("Aggregates 1: Name").fill("sum");
  const release = await holdCalls(page);
  await page.keyboard.press("Tab");
  for (const [shortcut, label] of [
    ["Alt+c", "Canvas"],
    ["Alt+s", "Step name"],
    ["Control+e", "Group by 1"],
    ["Control+k", "Search commands, flows and steps"],
  ]) {
    await page.keyboard.press(shortcut);
    const focused = await page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.placeholder);
    expect(focused).toContain(label);
  }
  await page.keyboard.type("Open later");
  designer.write({ "later.transform.yaml": "samovar: 1\nsteps: []\n" });
  await release();
  await page.getByRole("option", { name: "Open later" }).waitFor();
  await page.keyboard.press("Escape");

  await keys.addStep("Text file output");
  await keys.fill("File", "totals.csv");
  await page.evaluate(() => document.activeElement.blur());
  await page.keyboard.press("Control+k");
  await keys.choose("Run");
  await expect(page.getByRole("status")).toContainText("Finished");
  expect(designer.read("totals.csv")).toMatch(/^region,sum\r?\nNorth,1204\.50?\r?\nSouth,17\.25\r?\n$/);
});

test("a query is upserted into another table, and a rejected row is mended", async ({ page, designer }) => {
  const draw = drawing(page, designer);
  const pick = async (name, option) => {
    await page.getByRole("combobox", { name, exact: true }).click();
    await page.getByRole("option", { name: option }).first().click();
  };
  const database = new (loadSqlite())(designer.path("db.sqlite"));
  database.exec(`CREATE TABLE signups (id INTEGER, email TEXT); INSERT INTO signups VALUES (1, 'new'), (2, NULL), (3, 'c');
    CREATE TABLE people (id INTEGER PRIMARY KEY, email TEXT NOT NULL); INSERT INTO people VALUES (1, 'old')`);
  await designer.open({ "samovar.yaml": "samovar: 1\nconnections:\n  db: { type: sqlite, file: db.sqlite }\n" });
  await designer.command("New transformation");
  await button(page, "Table input").click();
  await pick("Connection", "db");
  await page.getByRole("textbox", { name: "Query" }).fill("SELECT id, email FROM signups");
  await expect(page.getByRole("gridcell", { name: "new" })).toBeVisible();
  await button(page, "Insert/update").click();
  await pick("Connection", "db");
  await pick("Table", "people");
  await button(page, "Add to Keys").click();
  await pick("Keys 1: Column", "id");
  await page.getByText("Set aside").click();
  await draw.run();
  await page.getByRole("tab", { name: "Errors" }).click();
  await page.getByRole("gridcell", { name: "null" }).dblclick();
  await page.getByLabel("Value of email").fill("b");
  await button(page, "Apply").click();
  await button(page, "Retry rows").click();
  await expect(page.getByText("Every retried row went through")).toBeVisible();
  expect(database.prepare("SELECT email FROM people ORDER BY id").pluck().all()).toEqual(["new", "b", "c"]);
  database.close();
});

test("a job is drawn with a failure branch, and its settings and parameters are edited", async ({ page, designer }) => {
  const draw = drawing(page, designer);
  const box = (name) => page.getByLabel(name, { exact: true });
  await designer.open({ "a.job.yaml": "samovar: 1\nentries: [{ name: Start, type: start }]\n" });
  await button(page, "Add to Parameters").click();
  await box("Parameters 1: Name").fill("IN");
  await box("Parameters 1: Default").fill("missing.csv");
  await designer.step("Start").click();
  await button(page, "Files exist").click();
  await box("Files or folders 1").fill("${IN}");
  await button(page, "Advanced").click();
  await box("Attempts").fill("2");
  await box("Wait (s)").fill("0");
  await button(page, "Success").click();
  await designer.step("Files exist").click();
  await page.getByRole("searchbox", { name: "Find a step" }).fill("Write file");
  await page.keyboard.press("Enter");
  await box("File").fill("alert.txt");
  await box("Text").fill("${IN} did not arrive");

  // The command moves the focus only after a moment, by when the user may have put it somewhere.
  await page.clock.install({ time: 0 });
  await page.clock.pauseAt(60_000);
  await designer.command("Flow settings");
  await box("Parameters 1: Name").click();
  await page.clock.runFor(1000);
  await page.clock.resume();
  await expect(box("Parameters 1: Name")).toBeFocused();
  await box("Parameters 1: Name").fill("SOURCE");
  await expect(box("Parameters 1: Name")).toHaveValue("SOURCE");
  await button(page, "Checkpoints").click();
  await box("Most attempts").fill("3");
  expect(await draw.saved("a.job.yaml")).toMatchObject({
    parameters: { SOURCE: { default: "missing.csv" } },
    checkpoints: { attempts: 3 },
    entries: [{}, { files: ["${SOURCE}"], retry: { attempts: 2, delaySeconds: 0 } }, {}, {}],
    hops: [{}, { output: "success", to: "Success" }, { output: "failure", to: "Write file" }],
  });
  await draw.run();
  expect(designer.read("alert.txt")).toBe("missing.csv did not arrive");
});

test("a dropped flow is copied into the project, and a field renamed unseen keeps its column", async ({
  page,
  designer,
}) => {
  const draw = drawing(page, designer);
  const flow = "samovar: 1\nsteps: [{ name: Read, type: text-file-input, file: a.csv, fields: [{ name: old }] }]\n";
  await designer.open({ "a.transform.yaml": "samovar: 1\n", "../a.transform.yaml": flow }, { trusted: false });
  await draw.drop(designer.path("../a.transform.yaml"), await draw.at(200, 100));
  await designer.step("Read").click();
  await page.getByLabel("Fields 1: Name").fill("new");
  await page.keyboard.press("Enter");
  expect((await draw.saved("a-2.transform.yaml")).steps[0].fields).toEqual([{ name: "new", column: "old" }]);
  expect(designer.read("a.transform.yaml")).toBe("samovar: 1\n");
});
