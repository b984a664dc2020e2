import { expect, test } from "./fixture.ts";

test("the manual opens at its front page or the selected step, follows links and finds text", async ({
  page,
  designer,
}) => {
  const article = (name) => page.getByRole("article", { name, exact: true });
  const link = (name) => page.getByRole("link", { name, exact: true });
  const find = page.getByRole("combobox", { name: "Find in the manual" });
  const flow = "samovar: 1\nsteps:\n  - { name: Load, type: insert-update }\n";
  await designer.open({ "a.transform.yaml": flow }, { trusted: false });
  await expect(designer.step("Load")).toBeVisible();
  await page.keyboard.press("F1");
  await link("Find a bad row").click();
  await expect(article("Find a bad row").getByRole("img")).not.toHaveJSProperty("naturalWidth", 0);
  await link("Validate").click();
  await expect(article("Validate")).toContainText("rules[].condition");
  await page.getByRole("button", { name: "Back" }).click();
  await expect(link("Validate")).toBeInViewport();
  await find.fill("zeroDatesAreNull");
  await expect(article("Databases").getByRole("row", { name: /^zeroDatesAreNull/ })).toBeInViewport();
  await find.fill("every night");
  await link("Checkpoints").click();
  await expect(article("Jobs").getByRole("heading", { name: "Checkpoints" })).toBeInViewport();
  await expect(page.getByRole("option", { name: "Jobs", exact: true })).toHaveAttribute("aria-selected", "true");
  await page.getByRole("radio", { name: "Steps" }).click();
  await find.fill("Kettle");
  await expect(page.getByRole("option", { name: "Move from Kettle" })).toBeInViewport();
  await find.fill("duplicate rows");
  await expect(page.getByRole("option").first()).toContainText("Unique");
  await page.keyboard.press("Escape");

  await designer.step("Load").click();
  await page.keyboard.press("F1");
  await expect(article("Insert/update")).toContainText("createTable");
  await expect(page.getByRole("option", { name: "Insert/update" })).toBeInViewport();
  await link("Databases › Keys").click();
  await expect(page.getByRole("heading", { name: "Keys", exact: true })).toBeInViewport();
  await page.getByRole("radio", { name: "Steps" }).click();
  await find.fill("filter rows");
  await expect(article("Filter")).toContainText("Rows out");
  await page.getByRole("radio", { name: "Functions" }).click();
  await find.fill("upper");
  await page.getByRole("option", { name: "Functions", exact: true }).click();
  await expect(page.getByRole("row", { name: /^upper/ })).toBeInViewport();

  await page.getByRole("radio", { name: "Guides" }).click();
  await find.fill("tutorial");
  await page.getByRole("option", { name: "Tutorial" }).click();
  await page.getByRole("button", { name: "Keep open beside the work" }).click();
  await designer.step("Load").click();
  await page.keyboard.press("Delete");
  await expect(designer.step("Load")).toBeHidden();
  await expect(article("Tutorial")).toBeVisible();
  await page.keyboard.press("F1");
  await expect(page.getByRole("dialog")).toBeVisible();
  await expect(page.locator(".manual-beside")).toBeHidden();
});
