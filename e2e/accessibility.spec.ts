import { AxeBuilder } from "@axe-core/playwright";
import { expect, test } from "./fixture.ts";
import { button, ordersProject } from "./orders.ts";

const job = `samovar: 1
entries: [{ name: Start, type: start }, { name: Load, type: transformation, file: orders.transform.yaml }]
hops: [{ from: Start, to: Load }]
`;

test.use({ reducedMotion: "reduce" });

test("no main state has a serious fault of accessibility, in either theme", async ({ page, designer }) => {
  const faults = new Set();
  const tab = (name) => page.getByRole("tab", { name, exact: true }).click();
  /** Only colours differ in the dark. */
  async function check(state) {
    for (const colorScheme of ["light", "dark"] as const) {
      await page.emulateMedia({ colorScheme });
      await expect(page.locator("html")).toHaveAttribute("data-theme", colorScheme);
      const axe = new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ["violations"] });
      const { violations } = await (
        colorScheme === "dark"
          ? axe.withRules("color-contrast")
          : axe.withTags(["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"])
      ).analyze();
      for (const { id, impact, nodes } of violations)
        if (impact === "serious" || impact === "critical")
          for (const { html } of nodes) faults.add(`${state}, ${colorScheme}: ${id} in ${html.slice(0, 160)}`);
    }
  }
  await designer.open({ ...ordersProject(), "load.job.yaml": job }, { path: "orders.transform.yaml", trusted: false });
  await designer.step("Load orders").waitFor();
  await check("untrusted");
  await button(page, "Trust").click();
  await tab("Steps");
  await designer.step("Read orders").click();
  await page.getByRole("button", { name: /^Profile of id/ }).click();
  await page.getByRole("toolbar", { name: "Histogram" }).waitFor();
  await check("preview");
  await button(page, "Run").click();
  await expect(page.getByRole("status")).toContainText("Failed");
  await tab("Errors");
  await tab("Runs");
  await designer.step("Load orders").click();
  await button(page, "Set such rows aside").waitFor();
  await check("errors");
  await tab("Performance");
  await check("performance");
  await tab("Log");
  await check("log");
  await button(page, "Search commands").click();
  await check("commands");
  await page.keyboard.press("Escape");
  await designer.command("New connection…");
  await check("dialog");
  await page.keyboard.press("Escape");
  await designer.command("Open load");
  await designer.step("Load").click();
  await button(page, "Run").click();
  await expect(designer.step("Load")).toContainText("Failed");
  await tab("Performance");
  await check("job");
  await designer.command("Welcome page");
  await check("welcome");
  expect([...faults]).toEqual([]);
});
