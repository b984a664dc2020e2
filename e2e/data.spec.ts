import { expect, test } from "./fixture.ts";

const flowOf = (...steps) => {
  const names = steps.map((step) => /name: (\w+)/.exec(step)[1]);
  const hops = names.slice(1).map((to, index) => `{ from: ${names[index]}, to: ${to} }`);
  const layout = names.map((name, index) => `${name}: [${index * 240}, 0]`);
  return `samovar: 1\nsteps: [${steps.join()}]\nhops: [${hops.join()}]\nlayout: { ${layout.join()} }`;
};

const read = "{ name: Read, type: text-file-input, file: rows.csv }";
const cells = (page, row) => page.locator(`[role=row][aria-rowindex="${row + 1}"]`).getByRole("gridcell");

test("rows wait for trust, then are marked, sorted, searched, copied, opened and traced", async ({
  designer,
  page,
  context,
}) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  const formula = "{ name: Make, type: formula, formulas: [{ field: twice, expression: id * 2 }] }";
  const rows = `id,note\n1,""\n2,\n3,${"m".repeat(1_000_000)}\n`;
  await designer.open({ "a.transform.yaml": flowOf(read, formula), "rows.csv": rows }, { trusted: false });
  await designer.step("Make").click();
  await expect(page.getByText("Rows appear once the project is trusted")).toBeVisible();
  await page.getByRole("button", { name: "Trust", exact: true }).click();
  await expect(cells(page, 1)).toHaveText(["1", '""', "2"]);
  await expect(cells(page, 2)).toHaveText(["2", "null", "4"]);
  await expect(page.getByRole("columnheader", { name: "twice int added" })).toBeVisible();
  await expect(page.getByRole("button", { name: "Profile of note: 33% null" })).toBeVisible();

  await page.getByRole("button", { name: "Sort by id" }).click({ clickCount: 2 });
  await expect(cells(page, 1).first()).toHaveText("3");
  await cells(page, 1).getByRole("button", { name: "Open" }).click();
  await expect(page.getByText("1,000,000 characters")).toBeVisible();
  await page.keyboard.press("Escape");

  await page.getByRole("textbox", { name: "Search rows" }).fill("4");
  await expect(page.getByText("1 of 3 rows match")).toBeVisible();
  await cells(page, 1).first().click();
  await page.keyboard.press("Shift+End");
  await page.keyboard.press("ControlOrMeta+c");
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe("2\t\t4");

  await expect(page.getByText("From rows.csv line 3")).toBeVisible();
  await page.getByRole("button", { name: "Trace this row" }).click();
  await expect(page.getByRole("dialog")).toContainText("twice");
  await page.keyboard.press("Escape");

  await page.getByRole("button", { name: "id int", exact: true }).click();
  await expect(page.getByText("id comes from Read and goes no further")).toBeVisible();
  await page.getByRole("textbox", { name: "Formulas 1: Expression" }).fill("id *");
  await expect(page.getByText("stale", { exact: true })).toBeVisible();
  await expect(cells(page, 1)).toHaveText(["2", "null", "4"]);
});

test("panels stand rows with no fields, and a step named like a property of every object", async ({
  designer,
  page,
}) => {
  await designer.open({ "a.transform.yaml": flowOf("{ name: Make, type: generate-rows, count: 2 }") });
  await designer.step("Make").click();
  await page.getByRole("grid").press("Enter");
  await expect(page.getByRole("rowheader")).toHaveText(["1", "2"]);
  await expect(page.getByText("These rows have no fields")).toBeVisible();

  await page.getByLabel("Step name").fill("constructor");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("grid", { name: "Rows of constructor" })).toBeVisible();
  await expect(page.getByLabel("Step name")).toHaveValue("constructor");
});

test("a script that never ends does not hold up the next preview", async ({ designer, page }) => {
  const script =
    '{ name: Script, type: javascript, script: "var next = id + 1", fields: [{ name: next, type: integer }] }';
  await designer.open({ "a.transform.yaml": flowOf(read, script), "rows.csv": "id\n1\n" });
  await designer.step("Script").click();
  await expect(cells(page, 1)).toHaveText(["1", "2"]);
  const editor = page.getByRole("textbox", { name: "Script", exact: true });
  await editor.fill("var next = 0; while (true) next++");
  await page.waitForTimeout(500);
  await expect(page.getByRole("button", { name: "Cancel the preview" })).toBeVisible();
  await editor.fill("var next = id + 41");
  await expect(cells(page, 1)).toHaveText(["1", "42"]);
});

test("the grid reaches the last of a million rows and of 500 columns with few cells", async ({ designer, page }) => {
  const numbers = (count) => Array.from({ length: count }, (_, index) => index + 1);
  const wide = "{ name: Wide, type: text-file-input, file: wide.csv }";
  await designer.open({
    "a.transform.yaml": flowOf(read, "{ name: Sort, type: sort, by: [{ field: id }] }")
      .replace("steps: [", `steps: [${wide}, `)
      .replace("layout: {", "layout: { Wide: [0, 140],"),
    "rows.csv": `id\n${numbers(1_000_000).join("\n")}`,
    "wide.csv": `c${numbers(500).join(",c")}\n${numbers(500).join()}`,
  });
  await designer.step("Sort").click();
  await expect(page.getByText("Sort saw only the first 1,000 rows of Read")).toBeVisible();
  await page.getByRole("combobox", { name: "Sample size" }).selectOption("1000000");
  await expect(page.getByRole("grid")).toHaveAttribute("aria-rowcount", "1000001");
  await page.getByRole("grid").press("ControlOrMeta+End");
  await expect(cells(page, 1_000_000)).toHaveText(["1000000"]);
  await expect(cells(page, 1_000_000)).toBeInViewport();

  await designer.step("Wide").click();
  await page.getByRole("grid", { name: "Rows of Wide" }).press("End");
  await expect(cells(page, 1).last()).toHaveText("500");
  expect(await page.getByRole("gridcell").count()).toBeLessThan(30);
});
