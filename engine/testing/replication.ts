import { join } from "node:path";
import { emptyFlow } from "../../shared/flow.ts";
import { Run } from "../app/runs/run-flow.ts";
import { withDatabase } from "../connectors/databases/connections/connect.ts";
import { createEnvironment } from "../sdk/environment/environment.ts";
import { testDatabase } from "./databases.ts";
import { jobAround } from "./jobs.ts";
import { scratch } from "./scratch.ts";

const made = new Set<string>();

/** The settings of a connection to an empty database. PostgreSQL makes one slowly, so tests of one process reuse theirs. */
async function emptyDatabase(type: string, role: string) {
  if (type === "sqlite") return { settings: { type, file: `${role}.sqlite` }, variables: {}, clear: [] };
  const { variables, sql } = await testDatabase(type);
  const database = `${role}_${process.pid}`;
  if (type === "mysql")
    await sql(`DROP DATABASE IF EXISTS ${database}`, `CREATE DATABASE ${database} CHARACTER SET utf8mb4`);
  else if (!made.has(database)) await sql(`CREATE DATABASE ${database}`);
  if (type === "postgres") made.add(database);
  const password = `${type}_PASSWORD`;
  const { DB_HOST: host, DB_PORT: port, DB_USER: user, DB_PASSWORD } = variables;
  return {
    settings: { type, host, port: Number(port), user, database, password: `\${${password}}` },
    variables: { [password]: DB_PASSWORD },
    clear: type === "postgres" ? ["DROP SCHEMA public CASCADE; CREATE SCHEMA public"] : [],
  };
}

/** Two empty databases, `shop` and `warehouse`, and a job that replicates the one to the other. */
export async function replicationPair(fromType: string, toType: string, sourceSettings = {}) {
  const folder = scratch();
  const ends = { shop: await emptyDatabase(fromType, "shop"), warehouse: await emptyDatabase(toType, "warehouse") };
  const connections = { shop: { ...ends.shop.settings, ...sourceSettings }, warehouse: ends.warehouse.settings };
  const variables = { ...ends.shop.variables, ...ends.warehouse.variables };
  const file = (name: string) => join(folder, `${name}.job.yaml`);
  const environment = createEnvironment(
    { flow: { ...emptyFlow("job", "test"), connections }, file: file("test") },
    { variables },
  );
  const connected = (name: string, work) => withDatabase(name, environment, {}, work);

  /** Runs statements, in which double quotes are around names, and gives the rows of the last if it is a query. */
  const sqlOn =
    (name: string, type: string) =>
    (...statements: string[]): Promise<unknown[][]> =>
      connected(name, async (database) => {
        if (type === "mysql") await database.execute("SET sql_mode = 'ANSI_QUOTES,NO_AUTO_VALUE_ON_ZERO'");
        const query = statements.at(-1)?.startsWith("SELECT") ? statements.pop() : undefined;
        for (const statement of statements) await database.runScript(statement);
        return query && (await database.table(query)).rows;
      });
  const [source, target] = [sqlOn("shop", fromType), sqlOn("warehouse", toType)];
  await source(...ends.shop.clear);
  await target(...ends.warehouse.clear);

  const flowOf = (settings) => ({
    ...jobAround("replicate", { from: "shop", to: "warehouse", tables: [{ name: "*" }], ...settings }),
    connections,
  });
  async function run(settings = {}, { name = "test", ...options } = {}) {
    const { result, record } = await new Run({ flow: flowOf(settings), file: file(name) }, { variables, ...options })
      .finished;
    const report = result.reports?.Entry;
    /** By table: the method, and the rows of the source, inserted, updated, deleted, set aside and of the copy. */
    const counts = Object.fromEntries(report?.rows.map(([table, ...rest]) => [table, rest.slice(0, -1)]) ?? []);
    return { ...result, error: record.error?.message, counts, notes: report?.notes.join("\n") };
  }
  return { folder, variables, connected, source, target, flowOf, run };
}
