import { readFileSync } from "node:fs";
import { kjb, ktr, readCsv, writeText, xml } from "../engine/testing/kettle.ts";
import { expect, test } from "./fixture.ts";

const files = {
  "load.ktr": ktr([readCsv("C:\\etl\\in\\words.csv"), writeText("${TO}")]),
  "other.ktr": ktr([readCsv("in/words.csv"), { name: "Call", type: "SapInput" }]),
  "whole.kjb": kjb([{ name: "Load", type: "TRANS", filename: "C:\\etl\\load.ktr" }]),
  "sub/lost.kjb": kjb([{ name: "Lost", type: "TRANS", filename: "${Internal.Entry.Current.Directory}/gone.ktr" }]),
  "sub/unread.ktr": ktr([readCsv("in/gone.csv")]),
  "in/words.csv": "word\ntea\n",
};

test("a tree is imported, given its paths and variables, and run", async ({ page, designer }) => {
  await designer.open(files, { trusted: false });
  await designer.command("Import from Kettle or Hop…");
  await page.getByRole("button", { name: "Import", exact: true }).click();
  const report = page.getByRole("dialog", { name: "Import report" });
  await expect(report).toContainText("5 files: 4 complete, 1 with steps that run in Kettle.");
  await expect(report.getByRole("region", { name: "Runs in your own Kettle" })).toContainText("SapInput");
  await report.getByRole("textbox", { name: "Kettle's folder" }).fill("no-kettle-here");
  await report.getByRole("button", { name: "Use it" }).click();
  await report.getByRole("textbox", { name: "TO", exact: true }).fill("copy");
  await expect(report.getByRole("region", { name: "Missing flows" })).toContainText("sub/gone.ktr");
  await expect(report.getByRole("region", { name: "Missing data files" })).toContainText("in/gone.csv");
  await report.getByText("SapInput").first().click();
  await report.getByRole("button", { name: "other: Call" }).click();
  await expect(designer.step("Call")).toBeVisible();
  await page.getByRole("button", { name: "Back to the report" }).click();
  await expect(report.getByRole("button", { name: "other: Call" })).toBeVisible();
  await expect(report.getByRole("textbox", { name: "TO", exact: true })).toHaveValue("copy");
  await report.getByRole("button", { name: "Save" }).click();
  await expect(report).toBeHidden();
  await page.getByRole("button", { name: "load", exact: true }).first().click();
  await page.getByRole("button", { name: "Trust", exact: true }).click();
  await page.getByRole("button", { name: "Run", exact: true }).click();
  await expect(page.getByRole("status").filter({ hasText: "Finished" })).toBeVisible();
  expect(designer.read("copy.txt")).toBe("tea\n");
  expect(readFileSync(`${designer.folder}-samovar/load.transform.yaml`, "utf8")).toContain("from: ../project/load.ktr");
  expect(readFileSync(`${designer.folder}-samovar/samovar.yaml`, "utf8")).toContain("kettle: no-kettle-here");
});

test("a Kettle file shows its report, takes steps from Spoon, and records a test", async ({ page, designer }) => {
  await designer.open(files, { path: "other.ktr" });
  const notice = page.getByRole("region", { name: "Import report of this file" });
  await expect(notice).toContainText("1 step will run in your own Kettle.");
  await notice.getByRole("button", { name: "Details" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Read", exact: true }).click();
  await page.getByRole("button", { name: "Save as a test" }).click();
  await expect(page.getByText('Saved the test "Read" in other.test.yaml')).toBeVisible();
  expect(designer.read("other.test.yaml")).toContain("tea");

  await designer.step("Read").click();
  const copied = xml({ "transformation-steps": { steps: { step: { name: "From Spoon", type: "Dummy" } } } });
  await page.evaluate((text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    document.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
  }, copied);
  await expect(designer.step("From Spoon")).toBeVisible();
});
