import { loadSqlite } from "../engine/base/sqlite-module.ts";
import { expect, test } from "./fixture.ts";

const flow = `samovar: 1
name: a
steps:
  - { name: constructor, type: text-file-input, file: in.csv, limit: 5 }
  - { name: __proto__, type: sort, by: [{ field: id }] }
  - { name: Load, type: table-output, connection: db, table: orders }
  - { name: Bad, type: dummy }
hops:
  - { from: constructor, to: __proto__ }
  - { from: __proto__, to: Load }
  - { from: constructor, output: rejected, to: Bad }
layout: { constructor: [0, 0], __proto__: [240, 0], Load: [480, 0], Bad: [0, 140] }
`;

const project = "samovar: 1\nconnections:\n  db: { type: sqlite, file: db.sqlite }\nvariables: { A: one }\n";

const files = {
  "samovar.yaml": project,
  "a.transform.yaml": flow,
  "b.transform.yaml": "samovar: 1\nname: b\n",
  "in.csv": "id,constructor,__proto__\n2,x,y\n1,x,y\n",
};

const box = (page, name) => page.getByRole("textbox", { name, exact: true });
const button = (page, name) => page.getByRole("button", { name, exact: true });

test("a box holds what was typed or stops the run, and a form's keys stay in the form", async ({ page, designer }) => {
  await designer.open(files);
  await page.getByRole("tab", { name: "Problems" }).click();
  const problems = page.getByRole("list", { name: "Problems" });
  await button(problems, "Create the table").click();

  await designer.step("constructor").click();
  await page.getByRole("radio", { name: "Send to a step" }).focus();
  await page.keyboard.press("ArrowRight", { delay: 50 });
  await expect(page.getByRole("radio", { name: "Set aside" })).toBeFocused();
  await expect(designer.hop("constructor", "Bad")).toBeAttached();

  await box(page, "% of rows").pressSequentially("0,5");
  await designer.step("Load").click();
  await expect(problems).toContainText('% of rows must be a number, not "0,5"');
  await page.keyboard.press("F9");
  await expect(page.getByText('constructor: % of rows must be a number, not "0,5"')).toBeVisible();
  await designer.step("constructor").click();
  await expect(box(page, "% of rows")).toHaveValue("0,5");
  await page.getByRole("button", { name: /^Advanced/ }).click();
  await box(page, "Most rows").clear();
  await box(page, "Most rows").pressSequentially("10,000");
  await box(page, "% of rows").fill("0.5");
  await expect(box(page, "Most rows")).toHaveValue("10,000");
  await expect(problems.getByRole("listitem")).toHaveText([/Most rows must be a number, not "10,000"/]);
  await box(page, "Most rows").fill("10000");
  await button(page, "Run").click();
  await expect(page.getByRole("status").filter({ hasText: "Finished" })).toBeVisible();

  await designer.step("__proto__").click();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Control+s");
  await expect.poll(() => designer.read("a.transform.yaml")).toMatch(/__proto__: \[ ?240, [1-9]/);
  await page.getByRole("button", { name: /1: Remove$/ }).click();
  await page.keyboard.press("Backspace");
  await page.evaluate(() => document.activeElement.blur());
  await page.keyboard.press("Backspace");
  await page.keyboard.press("x");
  await expect(page.getByRole("dialog")).toBeHidden();

  await designer.step("__proto__").click();
  await page.keyboard.press("Control+c");
  await page.getByRole("tab", { name: "Project" }).click();
  await page.getByText("b", { exact: true }).click();
  await expect(page).toHaveTitle(/^b /);
  await page.keyboard.press("Control+v");
  await expect(designer.step("__proto__")).toBeVisible();

  const canvas = await page.getByRole("region", { name: "Canvas" }).boundingBox();
  const spot = { x: canvas.x + canvas.width - 220, y: canvas.y + 70 };
  await page.mouse.click(spot.x, spot.y, { button: "right" });
  await page.getByRole("menuitem", { name: "Paste" }).click();
  const pasted = await designer.step("__proto__ 2").boundingBox();
  expect(Math.abs(pasted.x + pasted.width / 2 - spot.x)).toBeLessThan(20);

  await button(page, "Zoom out").click();
  await page.getByRole("separator", { name: "Resize the settings" }).press("ArrowLeft");
  const settings = page.getByRole("region", { name: "Settings", exact: true });
  await page.keyboard.press("Control+s");
  await expect.poll(() => designer.read("b.transform.yaml")).toContain("__proto__ 2");
  const { width } = await settings.boundingBox();
  expect(width).toBeGreaterThan(350);
  await page.reload();
  await expect(page.getByRole("button", { name: /^Zoom 83%/ })).toBeVisible();
  expect((await settings.boundingBox()).width).toBeCloseTo(width, -1);

  await page.keyboard.press("Control+k");
  await page.keyboard.type("join");
  await expect(page.getByRole("option").first()).toHaveText(/^Add Join/);
  await page.keyboard.press("Control+a");
  await page.keyboard.type("Merge rows (diff)");
  await expect(page.getByRole("option").first()).toHaveText(/^Add Compare/);
});

test("dialogs keep typing, other saves and files, and tell what a script did", async ({ page, designer }) => {
  await designer.open(files);
  await designer.command("Variables and environments…");
  await button(page, "Add to Variables").click();
  await box(page, "Variables 2: Name").fill("__proto__");
  await box(page, "Variables 2: Value").fill("mine");
  await box(page, "Variables 1: Value").fill("two");
  await page.mouse.click(5, 400);
  await page.keyboard.press("Escape");
  await button(page, "Keep editing").click();
  designer.write({ "samovar.yaml": project.replace("A: one", "A: three, B: theirs") });
  await button(page, "Save").click();
  await expect(page.getByRole("dialog", { name: "The project has changed" })).toContainText("variables › A");
  await button(page, "Replace with mine").click();
  await expect.poll(() => designer.read("samovar.yaml")).toContain("{ A: two, B: theirs, __proto__: mine }");

  await designer.step("Load").click();
  await button(page, "Edit db").click();
  const editor = page.getByRole("dialog", { name: "Connection db" });
  await editor.getByRole("combobox", { name: "Type", exact: true }).selectOption("postgres");
  await box(editor, "Host").fill("127.0.0.1");
  await box(editor, "Port").fill("abc");
  await button(editor, "Test").click();
  await expect(editor.locator(".attempt")).toContainText('Port must be a number, not "abc"');
  await editor.getByRole("combobox", { name: "Type", exact: true }).selectOption("sqlite");
  await box(editor, "File").fill("mine.sqlite");
  designer.write({ "samovar.yaml": project.replace("db.sqlite", "theirs.sqlite") });
  await button(editor, "Save").click();
  await button(page, "Replace with mine").click();
  await expect(editor).toBeHidden();

  await button(page, "Generate SQL").click();
  const dialog = page.getByRole("dialog", { name: "SQL for db" });
  await dialog.getByRole("textbox").press("Control+End");
  await page.keyboard.insertText(";\nWRONG;\nDROP TABLE orders");
  await button(page, "Execute").click();
  await expect(dialog.getByRole("listitem")).toHaveText([/^Done CREATE/, "Failed WRONG", /^Not run DROP/]);
  await expect(dialog).toContainText("1 statement took effect");
  await button(page, "Close").click();

  await button(page, "Run").click();
  await expect(page.getByRole("status").filter({ hasText: "Finished" })).toBeVisible();
  const database = new (loadSqlite())(designer.path("mine.sqlite"));
  expect(database.prepare('SELECT id, "__proto__" FROM orders').raw().all()).toEqual([
    [1, "y"],
    [2, "y"],
  ]);
  database.close();
  await designer.command("Save the run's report…");
  await box(page, "Name or path").fill("in.csv");
  await page.keyboard.press("Enter");
  await page.getByRole("dialog", { name: "in.csv already exists" }).getByRole("button", { name: "Cancel" }).click();
  expect(designer.read("in.csv")).toBe(files["in.csv"]);
});
