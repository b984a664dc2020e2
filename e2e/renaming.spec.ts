import { expect, test } from "./fixture.ts";

const FLOW = "a.transform.yaml";

const flow = `samovar: 1
name: a
steps:
  - name: Read
    type: text-file-input
    file: a.csv
    fields:
      - { name: a, type: integer }
      - { name: b, type: integer }
  - name: Sums
    type: formula
    formulas:
      - { field: rest, expression: a - b }
hops:
  - { from: Read, to: Sums }
layout:
  Read: [0, 0]
  Sums: [240, 0]
`;

const files = { [FLOW]: flow, "a.csv": "a,b,note\n7,2,x\n" };

const box = (page, name) => page.getByRole("textbox", { name, exact: true });
const button = (page, name) => page.getByRole("button", { name, exact: true });

async function type(page, name, text) {
  await box(page, name).fill(text);
  await page.keyboard.press("Enter");
}

test("a field's renaming is whole or refused, however it is typed, pasted or detected", async ({ designer, page }) => {
  await designer.open(files);
  const sums = designer.step("Sums");
  await designer.step("Read").click();
  await type(page, "Fields 1: Name", "b");
  await expect(page.getByRole("alert")).toContainText('"Read" already has a field "b"');
  await expect(box(page, "Fields 1: Name")).toHaveValue("a");

  await type(page, "Fields 1: Name", "c");
  await expect(sums).toContainText("rest = c - b");
  await expect(page.getByRole("alert")).toBeHidden();
  await page.keyboard.press("ControlOrMeta+z");
  await expect(sums).toContainText("rest = a - b");
  await expect(button(page, "a unsaved")).toBeHidden();

  await box(page, "Fields 1: Name").fill("gross");
  await page.keyboard.press("ControlOrMeta+s");
  await expect.poll(() => designer.read(FLOW)).toContain("gross");
  expect(designer.read(FLOW)).toContain("expression: gross - b");

  await type(page, "Fields 2: Name", "");
  await type(page, "Fields 2: Name", "tare");
  await expect(sums).toContainText("rest = gross - tare");

  await box(page, "Fields 1: Name").evaluate((input) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", "tare\ngross\n");
    input.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  });
  await expect(sums).toContainText("rest = tare - gross");

  await page.getByRole("combobox", { name: "Fields 2: Type" }).selectOption("decimal");
  await button(page, "Detect").click();
  await expect(page.getByRole("dialog")).toContainText("Another type or format was detected for: gross");
  await button(page, "Keep mine").click();
  await expect(box(page, "Fields 3: Name")).toHaveValue("note");
  await sums.click();
  await expect(page.getByRole("gridcell")).toHaveText(["7", "2", "x", "5"]);

  await type(page, "Formulas 1: Field", "tare");
  await page
    .getByRole("alert")
    .filter({ hasText: '"Sums" already' })
    .getByRole("button", { name: "Rename anyway" })
    .click();
  await expect(sums).toContainText("tare = tare - gross");
});

test("a job's children still get a renamed parameter, also one that was cleared first", async ({ designer, page }) => {
  const child = `samovar: 1
parameters: { DAY: { default: none } }
steps:
  - { name: Day, type: formula, oneRow: true, formulas: [{ field: day, expression: "'\${DAY}'" }] }
  - { name: Write, type: text-file-output, file: out.csv }
hops: [{ from: Day, to: Write }]
`;
  const job = `samovar: 1
parameters: { DAY: { default: Monday } }
entries: [{ name: Start, type: start }, { name: Load, type: transformation, file: child.transform.yaml }]
hops: [{ from: Start, to: Load }]
`;
  await designer.open({ "child.transform.yaml": child, "a.job.yaml": job }, { path: "a.job.yaml" });
  await type(page, "Parameters 1: Name", "");
  await expect(page.getByText("DAY keeps its name")).toBeVisible();
  await box(page, "Parameters 1: Name").fill("WEEKDAY");
  await button(page, "Run").click();
  await expect(page.getByRole("status")).toContainText("Finished");
  await expect(box(page, "Parameters 1: Name")).toHaveValue("WEEKDAY");
  expect(designer.read("out.csv")).toContain("Monday");
});

test("a breakpoint's condition follows a renamed field, and its undo", async ({ designer, page }) => {
  await designer.open(files);
  async function openCondition() {
    await designer.step("Sums").click();
    await designer.command("Breakpoint with a condition…");
    return page.getByRole("dialog").getByRole("textbox");
  }
  await (await openCondition()).fill("a > 5");
  await button(page, "Set breakpoint").click();
  await designer.step("Read").click();
  await type(page, "Fields 1: Name", "c");
  await expect(designer.step("Sums")).toContainText("c - b");
  await expect(await openCondition()).toHaveText("c > 5");
  await button(page, "Set breakpoint").click();
  await designer.command("Undo");
  await expect(await openCondition()).toHaveText("a > 5");
});

test("a second window follows a renamed flow, and undo does not bring the old name back", async ({
  designer,
  page,
}) => {
  await designer.open(files);
  const other = await page.context().newPage();
  await other.goto(designer.address);
  await expect(other.getByRole("group", { name: "Sums", exact: true })).toBeVisible();
  await page.bringToFront();
  await designer.command("Rename or move flow…");
  await page.getByRole("dialog").getByLabel("Name").fill("later");
  await button(page, "Rename").click();
  await expect(other.getByText("later", { exact: true }).first()).toBeVisible();
  await expect(other.getByText("Your edits are kept")).toBeHidden();
  await expect(page.getByRole("dialog")).toBeHidden();
  await page.keyboard.press("Control+z");
  await designer.step("Read").click();
  await type(page, "Fields 1: Name", "c");
  await page.keyboard.press("Control+s");
  await expect.poll(() => designer.read("later.transform.yaml")).toContain("c - b");
  expect(designer.read("later.transform.yaml")).not.toMatch(/^name: a$/m);
});
