import { join } from "node:path";
import { describe, onTestFinished } from "vitest";
import { emptyFlow } from "../../shared/flow.ts";
import { describeTable } from "../connectors/databases/connections/catalog.ts";
import { withDatabase } from "../connectors/databases/connections/connect.ts";
import { createEnvironment } from "../sdk/environment/environment.ts";
import { runStep, runTestFlow } from "./run.ts";
import { scratch } from "./scratch.ts";
import { canStart, variablesOf } from "./servers.mjs";

const addressOf = (type: string) => process.env[`SAMOVAR_TEST_${type.toUpperCase()}`];

async function serverOf(type: string): Promise<{ variables: Record<string, string>; certificate?: string }> {
  if (type === "sqlite") return { variables: {} };
  if (type === "oracle" || type === "sqlserver") return { variables: variablesOf(addressOf(type)) };
  const server = await (await fetch(`${process.env.SAMOVAR_TEST_SERVERS}/${type}`)).json();
  if (server.error) throw new Error(server.error);
  return server;
}

let tables = 0;

/** A database for one test. `table` is a name of its own, and that table is dropped afterwards. */
export async function testDatabase(type: string, overrides = {}) {
  const { variables, certificate } = await serverOf(type);
  const folder = scratch();
  const server = {
    host: "${DB_HOST}",
    port: "${DB_PORT}",
    database: "${DB_NAME}",
    user: "${DB_USER}",
    password: "${DB_PASSWORD}",
  };
  const connections = { db: { type, ...(type === "sqlite" ? { file: "db.sqlite" } : server), ...overrides } };
  const flow = { ...emptyFlow("transformation", "test"), connections };
  const environment = createEnvironment({ flow, file: join(folder, "test.transform.yaml") }, { variables });
  const connected = (work, options = {}) => withDatabase("db", environment, options, work);
  const table = `t${process.pid}_${++tables}`;
  const common = { folder, variables, connections };
  onTestFinished(() =>
    connected(
      async (database) => (await describeTable(database, table)) && database.execute(`DROP TABLE ${table}`),
    ).catch(() => {}),
  );
  return {
    table,
    certificate,
    environment,
    variables,
    folder,
    connections,
    connected,
    /** Runs statements, and then gives the rows of the last if it is a query. */
    sql: (...statements: string[]) =>
      connected(async (database) => {
        const query = statements.at(-1).startsWith("SELECT") ? statements.pop() : undefined;
        for (const statement of statements) await database.execute(statement);
        return query && (await database.table(query)).rows;
      }),
    /** Runs one step, whose connection is this database. */
    step: (step: string, settings, options = {}) =>
      runStep(step, { connection: "db", ...settings }, { ...common, ...options }),
    run: (given, options = {}) =>
      runTestFlow(typeof given === "string" ? given : { ...given, connections }, { ...common, ...options }),
  };
}

const usable = new Map<string, boolean>([["sqlite", true]]);

/** The same tests on each kind of database. Oracle and SQL Server take part only when given an address. */
export function onDatabases(
  define: (type: string) => void,
  types = ["sqlite", "postgres", "mysql", "oracle", "sqlserver"],
) {
  for (const type of types) {
    const isRemote = type === "oracle" || type === "sqlserver";
    if (isRemote && !addressOf(type)) continue;
    if (!usable.has(type)) usable.set(type, isRemote || canStart(type));
    describe.runIf(usable.get(type))(type, () => define(type));
  }
}
