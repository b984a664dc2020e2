import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ktr } from "../engine/testing/kettle.ts";
import { expect, test } from "./fixture.ts";
import { button } from "./orders.ts";

test.skip(process.platform !== "linux", "Elsewhere these would write to the system keychain");

const filesHolding = (folder, text) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name))
    .filter((file) => readFileSync(file).includes(text));

const ask = { name: "Ask", type: "table-input", connection: "db", sql: "SELECT 42 AS answer" };
const branches = ["A", "B"].map((name) => ({ name, type: "transformation", file: "ask.transform.yaml" }));

test("with no keychain, passwords are held for runs and services, and can be changed", async ({
  page,
  designer,
  servers,
}) => {
  const {
    DB_HOST: host,
    DB_PORT: port,
    DB_NAME: database,
    DB_USER: user,
    DB_PASSWORD,
  } = (await servers("postgres")).variables;
  const db = { type: "postgres", host, port: Number(port), database, user };
  const old = {
    name: "shop",
    type: "POSTGRESQL",
    server: host,
    port,
    database,
    username: user,
    password: "out-of-date",
  };
  designer.env = { SECOND_PASSWORD: DB_PASSWORD };
  await designer.open({
    "samovar.yaml": JSON.stringify({ samovar: 1, connections: { db, second: db } }),
    "ask.transform.yaml": JSON.stringify({ samovar: 1, steps: [ask] }),
    "both.job.yaml": JSON.stringify({
      samovar: 1,
      entries: [{ name: "Start", type: "start", parallel: true }, ...branches],
      hops: branches.map(({ name }) => ({ from: "Start", to: name })),
    }),
    "old/ask.ktr": ktr([{ ...ask, type: "TableInput", connection: "shop" }], { connection: old }),
  });
  const editor = page.getByRole("dialog");
  const box = editor.getByLabel("Password", { exact: true });
  async function edit(name, work) {
    await button(page, `Edit the connection ${name}`).click();
    await work();
    await button(editor, "Save").click();
    await expect(editor).toBeHidden();
  }
  async function tryIt(outcome) {
    await button(editor, "Test").click();
    await expect(editor.getByRole("alert")).toContainText(outcome);
  }
  async function run() {
    await button(page, "Run").click();
    await expect(page.getByRole("status")).toContainText("Finished");
  }

  await page.getByRole("tab", { name: "Project" }).click();
  await edit("db", async () => {
    await expect(editor).toContainText("held in memory until Samovar closes");
    await box.fill(DB_PASSWORD);
  });
  await edit("second", () => box.fill("mistyped"));
  await designer.step("Ask").click();
  await expect(page.getByRole("gridcell")).toHaveText("42");
  await edit("db", async () => {
    await editor.getByLabel("Name", { exact: true }).fill("sales");
    await tryIt("Connected to PostgreSQL");
  });
  await page.getByRole("navigation", { name: "Flows of the project" }).getByRole("button", { name: "both" }).click();
  await expect(designer.step("A")).toBeVisible();
  await run();
  await edit("second", async () => {
    await box.fill("${SECOND_PASSWORD}");
    await expect(editor).toContainText("taken from the variable ${SECOND_PASSWORD}");
    await tryIt("Connected to PostgreSQL");
  });
  expect(readFileSync(designer.path("samovar.yaml"), "utf8")).toContain("${SECOND_PASSWORD}");

  await designer.command("Import from Kettle or Hop…");
  await page.getByLabel("Folder, file or repository export").fill(designer.path("old"));
  await button(page, "Import").click();
  const report = page.getByRole("dialog", { name: "Import report" });
  await expect(report.getByLabel("SHOP_PASSWORD")).toHaveAttribute("placeholder", /One is kept/);
  await button(report, "Close").click();
  await button(page, "Trust").click();
  await edit("shop", async () => {
    await tryIt("password authentication failed");
    await box.fill(DB_PASSWORD);
  });
  await run();
  expect(filesHolding(dirname(designer.folder), DB_PASSWORD)).toEqual([]);
});
