import { expect, test } from "./fixture.ts";

const file = "old.transform.yaml";
const flow = (conventions) => `samovar: 1
conventions: ${conventions}
steps:
  - { name: Rows, type: sql, sql: "SELECT 'NaN'::DOUBLE AS price, 'infinity'::DATE AS valid_to" }
  - { name: Script, type: javascript, script: var seen = String(price), fields: [{ name: seen }] }
hops: [{ from: Rows, to: Script }]
`;

test("a flow's rules show as its preset has them, and one can be overridden", async ({ page, designer }) => {
  await designer.open({ [file]: flow("{ defaultMasks: kettle }") });
  await page.getByText(/^Conventions/).click();
  await expect(page.getByLabel("Conversion rules").getByRole("radio", { name: "As in Kettle" })).toBeChecked();
  await page.getByText(/^Advanced/).click();
  const rule = page.getByLabel("Text after a date");
  await expect(rule.getByRole("radio", { name: "Is ignored" })).toBeChecked();
  await rule.getByRole("radio", { name: "Fails the row" }).click();
  await designer.command("Save");
  await expect.poll(() => designer.read(file)).toBe(flow("{ trailingText: error, defaultMasks: kettle }"));
});

for (const [conventions, shown] of [
  ["{ defaultMasks: kettle }", 1],
  ["{}", 0],
]) {
  test(`a setting for imported flows is in the form only while it is set: ${conventions}`, async ({
    page,
    designer,
  }) => {
    await designer.open({ [file]: flow(conventions) });
    await designer.step("Script").click();
    await page.getByText(/^Advanced/).click();
    await expect(page.getByText("Other scripts", { exact: true })).toBeVisible();
    await expect(page.getByLabel("Dialect")).toHaveCount(shown);
    await expect(page.getByLabel("Fields are Value objects")).toHaveCount(0);
    await expect(page.getByRole("gridcell", { name: "infinity" })).toBeVisible();
  });
}
