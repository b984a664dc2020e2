import { columnTypes, openWithServer, sql } from "./databases.ts";
import { expect, test } from "./fixture.ts";

const copying = `samovar: 1
name: copy
steps:
  - { name: Read, type: table-input, connection: db, sql: SELECT * FROM every_type }
  - { name: Write, type: table-output, connection: db, table: every_type_copy }
hops:
  - { from: Read, to: Write }
`;

for (const [kind, types] of Object.entries(columnTypes)) {
  test(`a ${kind} table of every column type is browsed, mapped and copied`, async ({ designer, page, servers }) => {
    const server = await servers(kind);
    const names = Object.keys(types).map((_, index) => `c${index}`);
    const columns = Object.keys(types).map((type, index) => `${names[index]} ${type}`);
    await sql(
      server,
      `CREATE TABLE every_type (${columns.join()})`,
      `CREATE TABLE every_type_copy (${columns.join()})`,
      `INSERT INTO every_type VALUES (${Object.values(types).join()}), (${names.map(() => "NULL").join()})`,
    );
    await openWithServer(designer, server, { "copy.transform.yaml": copying });
    await designer.step("Write").click();
    await page.getByRole("button", { name: "Match by name" }).click();
    const mapped = page.getByRole("region", { name: "Columns", exact: true }).locator("samp");
    await expect(mapped).toHaveCount(names.length);
    await expect(mapped.first()).toContainText(/bigint/i);

    await page.getByRole("button", { name: "Explore the database" }).click();
    const browser = page.getByRole("dialog");
    await browser.getByRole("button", { name: /every_type$/ }).click();
    const rows = browser.getByRole("grid", { name: /^Rows of .*every_type$/ });
    await expect(rows).toHaveAttribute("aria-colcount", String(names.length + 1));
    await expect(rows.getByRole("gridcell").first()).toHaveText("9223372036854775807");
    await browser.getByRole("radio", { name: "Columns" }).click();
    const described = browser.getByRole("grid", { name: /^Columns of/ });
    await expect(described).toHaveAttribute("aria-rowcount", String(names.length + 1));
    await expect(described.getByRole("row").nth(1)).toContainText(/c0.*bigint.*integer/i);
    await page.keyboard.press("Escape");

    await page.getByRole("button", { name: "Run", exact: true }).click();
    await expect(page.getByRole("status")).toContainText("Finished");
    const asText = (name) => (kind === "postgres" ? `${name}::text` : `HEX(CONCAT(${name}))`);
    const read = (table) => sql(server, `SELECT ${names.map(asText).join()} FROM ${table} ORDER BY c0`);
    expect(await read("every_type_copy")).toEqual(await read("every_type"));
  });
}

test("a connection's form comes from its type, which a plugin may add", async ({ designer, page }) => {
  await designer.open({
    "samovar.yaml": "samovar: 1\nconnections: { db: { type: notebook, shelf: top } }",
    "plugins/notebook/package.json": '{ "type": "module", "samovar": 1 }',
    "plugins/notebook/index.js": `export default ({ builtInDatabase, setting }) => {
      const { dialect, driver } = builtInDatabase("sqlite");
      const settings = setting.object({ shelf: setting.text("Shelf") });
      return { databases: { notebook: { label: "Notebook", settings, dialect, driver: (given) => driver({ ...given, file: ":memory:" }) } } };
    }`,
    "copy.transform.yaml": copying,
  });
  await designer.step("Read").click();
  await page.getByRole("button", { name: "Edit db" }).click();
  const dialog = page.getByRole("dialog");
  await expect(dialog.getByLabel("Shelf")).toHaveValue("top");
  await dialog.getByRole("button", { name: "Test" }).click();
  await expect(dialog).toContainText("Connected to SQLite");
  await dialog.getByLabel("Type").selectOption({ label: "PostgreSQL" });
  await expect(dialog.getByLabel("Shelf")).toHaveCount(0);
  await expect(dialog.getByLabel("Host")).toBeVisible();
  await expect(dialog.getByLabel("Password", { exact: true })).toBeVisible();
});
