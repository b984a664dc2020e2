import { readFileSync } from "node:fs";
import { expect, test } from "./fixture.ts";
import { button } from "./orders.ts";

const flow = `samovar: 1
steps:
  - { name: Read, type: text-file-input, file: sales.csv }
  - { name: Many, type: generate-rows, count: 1000000000000, numberField: n }
layout: { Read: [0, 0], Many: [240, 0] }
`;
const line = (id) => `${id},${id % 4 === 0 ? "north" : "south"},${id === 2900 ? 90_000 : id % 100}`;
const sales = ["id,shop,price", ...Array.from({ length: 3000 }, (_, row) => line(row + 1))].join("\n");

test("a column is profiled in the sample and in all rows, a bar shows its rows, and a chart is saved", async ({
  designer,
  page,
}) => {
  await designer.open({ "a.transform.yaml": flow, "sales.csv": sales });
  await designer.step("Read").click();
  await page.getByRole("button", { name: /^Profile of price/ }).click();
  const profile = page.getByRole("complementary", { name: "Profile" });
  await expect(profile).toContainText("A sample of 1,000 rows");
  await button(profile, "0 to 4: 50 rows").focus();
  await page.keyboard.press("ArrowRight");
  await expect(button(profile, "5 to 9: 50 rows")).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(page.getByText("50 of 1,000 rows match")).toBeVisible();
  await expect(page.getByRole("gridcell").first()).toHaveText("5");

  await button(profile, "Read all rows").click();
  await expect(profile).toContainText("All 3,000 rows");
  await profile.getByRole("button", { name: /^Above \d+: 1 row/ }).click();
  await expect(page.getByRole("gridcell")).toHaveText(["2900", "north", "90000"]);

  await designer.step("Many").click();
  await button(profile, "Read all rows").click();
  await expect(profile.locator(".coverage")).toContainText(/\d,\d{3} rows/);
  await button(profile, "Stop reading").click();
  await expect(profile).toContainText("A sample of 1,000 rows");

  await designer.step("Read").click();
  await button(page, "Chart the rows").click();
  await expect(page.getByRole("img", { name: "Rows by shop. A sample of 1,000 rows" })).toHaveText(
    "south: 750, north: 250",
  );
  await button(page, "Read all rows").click();
  await expect(page.getByRole("img", { name: "Rows by shop. All 3,000 rows" })).toHaveText("south: 2250, north: 750");
  await button(page, "Save the chart as a picture").click();
  await button(page.getByRole("dialog"), "Choose").click();
  await expect(page.getByText(/^Saved .*Read\.png/)).toBeVisible();
  expect(readFileSync(designer.path("Read.png")).readUInt32BE(16)).toBe(1920);
});
