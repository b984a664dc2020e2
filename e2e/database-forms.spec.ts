import { columnTypes, openWithServer, sql } from "./databases.ts";
import { expect, test } from "./fixture.ts";
import { button } from "./orders.ts";

/** A flow in which each step has one hop, from the step that `from` names. */
function flowOf(steps) {
  const hops = steps.flatMap(({ name, from }) => (from ? { from, to: name } : []));
  const own = steps.map((step) => ({ connection: "db", ...step, from: undefined }));
  const layout = Object.fromEntries(steps.map(({ name }, at) => [name, [(at % 4) * 230, Math.floor(at / 4) * 100]]));
  return JSON.stringify({ samovar: 1, steps: own, hops, layout });
}

async function run(page, outcome) {
  await button(page, "Run").click();
  await expect(page.getByRole("status")).toContainText(outcome);
}

async function executeSql(page, pattern) {
  const dialog = page.getByRole("dialog", { name: "SQL for db" });
  await expect(dialog).toContainText(pattern);
  await button(dialog, "Execute").click();
  await expect(dialog).toBeHidden();
}

const dialects = {
  postgres: {
    asText: (name) => `${name}::text`,
    twice: "CREATE FUNCTION twice(n bigint) RETURNS bigint AS 'SELECT n * 2' LANGUAGE sql",
    oddDate: "0044-03-15 BC",
    sleep: "pg_sleep(600)",
    sleepers: "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'",
  },
  mysql: {
    asText: (name) => `HEX(CONCAT(${name}))`,
    twice: "CREATE FUNCTION twice(n bigint) RETURNS bigint DETERMINISTIC RETURN n * 2",
    oddDate: "0000-00-00",
    sleep: "SLEEP(600)",
    sleepers: "SELECT 1 FROM information_schema.processlist WHERE state = 'User sleep'",
  },
};

for (const [kind, types] of Object.entries(columnTypes)) {
  const { asText, twice, oddDate, sleep, sleepers } = dialects[kind];

  test(`every ${kind} column type goes through every database form`, async ({ designer, page, servers }) => {
    const server = await servers(kind);
    const names = Object.keys(types).map((_, index) => `c${index}`);
    const columns = Object.keys(types).map((type, index) => `${names[index]} ${type}`);
    const [, ...others] = names;
    const copies = ["upserted", "updated", "synced", "looked_up", "joined", "executed"];
    await sql(
      server,
      ...["source", "deleted", ...copies].map((table) => `CREATE TABLE ${table} (${columns.join()})`),
      `CREATE TABLE versions (id bigint, version int, date_from date, date_to date, ${columns.join()})`,
      `INSERT INTO source VALUES (${Object.values(types).join()}), (1, ${others.map(() => "NULL").join()})`,
      "INSERT INTO deleted SELECT * FROM source",
      "INSERT INTO updated (c0) SELECT c0 FROM source",
      "CREATE SEQUENCE tickets START WITH 100",
      twice,
    );
    const keys = [{ column: "c0" }];
    const steps = [
      { name: "Read", type: "table-input", sql: "SELECT * FROM source" },
      { name: "Upsert", from: "Read", type: "insert-update", table: "upserted", keys },
      { name: "Update", from: "Read", type: "update", table: "updated", keys },
      { name: "Delete", from: "Read", type: "delete", table: "deleted", keys },
      { name: "Changes", type: "table-input", sql: "SELECT source.*, 'new' AS flag FROM source" },
      { name: "Sync", from: "Changes", type: "synchronize-table", table: "synced", keys, flagField: "flag" },
      {
        name: "Execute",
        from: "Read",
        type: "execute-sql",
        run: "each-row",
        sql: `INSERT INTO executed VALUES (${names.map(() => "?").join()})`,
      },
      {
        name: "Dimension",
        from: "Read",
        type: "dimension",
        table: "versions",
        keyColumn: "id",
        keys: [{ field: "c0" }],
        columns: others.map((field) => ({ field })),
      },
      { name: "Keys", type: "table-input", sql: "SELECT c0 FROM source" },
      {
        name: "Look up",
        from: "Keys",
        type: "database-lookup",
        table: "source",
        keys,
        values: others.map((column) => ({ column })),
      },
      { name: "Keep found", from: "Look up", type: "table-output", table: "looked_up" },
      { name: "Join", from: "Keys", type: "database-join", sql: `SELECT ${others.join()} FROM source WHERE c0 = ?` },
      { name: "Keep joined", from: "Join", type: "table-output", table: "joined" },
      { name: "Create", from: "Read", type: "table-output", table: "created" },
      { name: "Names", type: "table-input", sql: "SELECT 'source' AS name" },
      { name: "Exists", from: "Names", type: "table-exists", tableField: "name", field: "found" },
      { name: "Next", from: "Exists", type: "database-sequence", sequence: "tickets", field: "ticket" },
      {
        name: "Call",
        from: "Next",
        type: "call-procedure",
        procedure: "twice",
        arguments: [{ field: "ticket" }],
        resultField: "doubled",
        resultType: "integer",
      },
      {
        name: "Number",
        from: "Call",
        type: "surrogate-key",
        table: "numbered",
        createTable: true,
        keyColumn: "id",
        keys: [{ field: "found" }, { field: "doubled" }],
      },
    ];
    await openWithServer(designer, server, { "all.transform.yaml": flowOf(steps) });
    const inspector = page.locator(".inspector");
    const mapped = inspector.getByRole("region", { name: "Columns", exact: true });
    for (const { name } of steps) {
      await designer.step(name).click();
      await expect(inspector.getByRole("textbox", { name: "Step name" })).toHaveValue(name);
      if (["Upsert", "Update", "Sync"].includes(name)) {
        await button(mapped, "Match by name").click();
        await expect(mapped.locator("samp").last()).toContainText(kind === "mysql" ? "point" : "oid");
      }
      if (name === "Create") {
        await button(inspector, "Generate SQL").click();
        await executeSql(page, /CREATE TABLE/);
      }
    }
    await page.getByRole("tab", { name: "Problems" }).click();
    await expect(page.getByRole("tabpanel", { name: "Problems" })).toContainText("No problems");

    await run(page, /Finished(?! with)/);
    await page.getByRole("tab", { name: "Performance" }).click();
    const advice = page.getByRole("region", { name: "Verdict" });
    await button(advice.locator(".run-bar", { hasText: "upserted has no index" }), "Create the index…").click();
    await executeSql(page, /CREATE INDEX/);
    await run(page, /Finished(?! with)/);
    await expect(advice).toContainText("updated has no index");
    await expect(advice).not.toContainText("upserted has no index");

    const read = (table) =>
      sql(server, `SELECT DISTINCT ${names.map(asText).join()} FROM ${table} WHERE c0 > 0 ORDER BY 1`);
    const count = async (table) => Number((await sql(server, `SELECT COUNT(*) FROM ${table}`))[0][0]);
    for (const table of [...copies, "versions"]) expect.soft(await read(table), table).toEqual(await read("source"));
    const counts = [
      "upserted",
      "synced",
      "versions WHERE c0 > 0",
      "deleted",
      "created",
      "numbered WHERE found AND doubled >= 200",
    ];
    expect(await Promise.all(counts.map(count))).toEqual([2, 2, 2, 0, 4, 2]);
  });

  test(`on ${kind} an odd value is marked, a refused row retried and a query stopped`, async ({
    designer,
    page,
    servers,
  }) => {
    const server = await servers(kind);
    await sql(
      server,
      "CREATE TABLE a_births (id int, name text, born date)",
      "CREATE TABLE a_names (id int, name varchar(3))",
      ...(kind === "mysql" ? ["SET sql_mode = ''"] : []),
      `INSERT INTO a_births VALUES (1, 'Ana', '2001-02-03'), (2, 'Bonnie', '${oddDate}')`,
    );
    const write = { name: "Write", from: "Read", type: "table-output", table: "a_names" };
    await openWithServer(designer, server, {
      "names.transform.yaml": flowOf([
        { name: "Read", type: "table-input", sql: "SELECT id, name FROM a_births" },
        write,
      ]),
      "slow.transform.yaml": flowOf([
        { name: "One", type: "table-input", sql: "SELECT 1 AS n" },
        { name: "Wait", from: "One", type: "execute-sql", sql: `DELETE FROM a_names; SELECT ${sleep}`, run: "last" },
      ]),
    });
    await designer.step("Write").click();
    await button(page, "Explore the database").click();
    const browser = page.getByRole("dialog");
    await browser.getByRole("button", { name: /a_births$/ }).click();
    await expect(browser.getByRole("gridcell")).toHaveText(["1", "Ana", "2001-02-03", "2", "Bonnie", oddDate]);
    await expect(browser.locator("[aria-invalid]")).toHaveText(oddDate);
    await expect(browser).toContainText(`Row 2: born "${oddDate}"`);
    await page.keyboard.press("Escape");
    await expect(page.getByRole("gridcell", { name: "Ana" })).toBeVisible();

    await run(page, "Failed");
    await page.getByRole("tab", { name: "Errors" }).click();
    await button(page, "Set such rows aside").click();
    await run(page, "Finished with 1 rejected row");
    const errors = page.getByRole("tabpanel", { name: "Errors" });
    await errors.getByRole("gridcell", { name: "Bonnie" }).dblclick();
    await page.getByLabel("Value of name").fill("Bo");
    await button(page.getByRole("dialog"), "Apply").click();
    await button(page, "Retry rows").click();
    await expect(errors).toContainText("Every retried row went through");
    const names = async () => (await sql(server, "SELECT name FROM a_names ORDER BY id")).flat();
    expect(await names()).toEqual(["Ana", "Bo"]);

    await page.getByRole("tab", { name: "Project" }).click();
    await button(page, "slow").click();
    await expect(designer.step("Wait")).toBeVisible();
    await button(page, "Run").click();
    await expect.poll(() => sql(server, sleepers), { timeout: 20_000 }).toHaveLength(1);
    await button(page, "Stop").click();
    await expect(page.getByRole("status")).toContainText("Stopped");
    await expect.poll(() => sql(server, sleepers), { timeout: 20_000 }).toEqual([]);
    expect(await names()).toEqual(["Ana", "Bo"]);
  });
}
