import { expect, onTestFinished, test } from "vitest";
import { connectionTypes } from "../../connectors/connections/connection-types.ts";
import { onDatabases, testDatabase } from "../../testing/databases.ts";
import { exampleIn } from "../../testing/manual.ts";
import { runStep } from "../../testing/run.ts";
import { ownHome } from "../../testing/runs.ts";
import { writeFiles } from "../../testing/scratch.ts";
import { loadPlugins } from "./load.ts";

function install(code) {
  writeFiles(ownHome(), {
    "plugins/own/package.json": '{ "type": "module", "samovar": 1 }',
    "plugins/own/index.js": code,
  });
  return loadPlugins(undefined);
}

onDatabases(() => {
  test("the database in the docs is written, and has a form", async () => {
    const { loaded } = await install(exampleIn("plugins.md", "defineDatabase"));
    const direct = await testDatabase("postgres");
    await direct.sql(`CREATE SCHEMA tenant_${direct.table}`);
    onTestFinished(() => direct.sql(`DROP SCHEMA tenant_${direct.table} CASCADE`));
    const db = await testDatabase("postgres", { type: "tenant", tenant: direct.table });
    await db.step(
      "table-output",
      { table: "a", createTable: true },
      { input: { fields: { n: "integer" }, rows: [[7]] } },
    );
    expect(await direct.sql(`SELECT n FROM tenant_${direct.table}.a`)).toEqual([[7]]);
    const isDatabase = ({ family }) => family === "database";
    const { label, schema } = connectionTypes(loaded).findLast(isDatabase);
    expect([label, schema.properties.tenant.title, schema.properties.type.enum.length]).toEqual([
      "Tenant's PostgreSQL",
      "Tenant",
      connectionTypes().length + 1,
    ]);
    expect(
      connectionTypes()
        .filter(isDatabase)
        .map(({ type }) => type),
    ).toEqual(["sqlite", "mysql", "oracle", "postgres", "sqlserver"]);
  });
}, ["postgres"]);

const echo = (type, settings) => `export default ({ asScript, builtInDatabase, RowCollector, setting }) => {
  const { dialect } = builtInDatabase("sqlite");
  const driver = ({ word }) => ({
    describe: async () => [{ name: "said", declared: "TEXT" }],
    async *query(statements, types, batchRows) {
      const rows = new RowCollector(types, batchRows);
      for (const [at, sql] of statements.entries()) rows.add([word + asScript([sql], dialect)], at);
      yield rows.take();
    },
    execute: async () => [0],
    load: async () => false,
    close: async () => {},
  });
  return { databases: { ${type}: { label: "Echo", settings: setting.object({ ${settings} }), dialect, driver } } };
}`;

test("a plugin's own driver gets its settings, and answers queries", async () => {
  await install(echo("echo", 'word: setting.text("Word")'));
  const ask = (db) =>
    runStep(
      "table-input",
      { connection: "db", sql: "SELECT ?" },
      { connections: { db }, variables: { A: "> " }, input: { fields: { a: "text" }, rows: [["it's"]] } },
    );
  expect((await ask({ type: "echo", word: "${A}" })).rows).toEqual([[expect.stringMatching(/^> SELECT +'it''s'/)]]);
  expect((await ask({ type: "echo" })).error.message).toBe('Connection "db": Word needs a value');
  expect((await ask({ type: "eco" })).error.message).toMatch(/Type must be one of .*echo.*, not "eco"/);
});

test.for([
  [echo("mysql", ""), 'The type "mysql" is taken by Samovar'],
  [echo("echo", "token: setting.password()"), 'must call its password "password"'],
  [echo("echo", "").replace("dialect, driver }", "driver }"), "databases.echo.dialect must be a dialect"],
])("a faulty database is skipped (%#)", async ([code, problem]) => {
  expect((await install(code)).problems).toEqual([expect.stringContaining(problem)]);
});
