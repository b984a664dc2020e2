import { existsSync } from "node:fs";
import type { ColumnSummary, DatabaseApi, Draft } from "../../../../shared/api/design.ts";
import { demandTable, describeTable, listTables } from "../../../connectors/databases/connections/catalog.ts";
import { resolveConnection } from "../../../connectors/databases/connections/connection-settings.ts";
import type { OpenOptions } from "../../../connectors/databases/connections/connect.ts";
import type { Database } from "../../../connectors/databases/connections/database.ts";
import { withDatabase } from "../../../connectors/databases/connections/connect.ts";
import { savePassword } from "../../../connectors/databases/connections/keychain.ts";
import { nameParts } from "../../../connectors/databases/drivers/sql-text.ts";
import { environmentOf } from "../../design/analyse.ts";
import { keepSecret } from "../../../base/secrets.ts";
import { loadPlugins } from "../../plugins/load.ts";
import { runAndReport } from "../../design/run-script.ts";

const looking: OpenOptions = { readOnly: true, mayBeMissing: true };

/** A plugin may add the connection's type. */
async function environmentWithPlugins(draft: Draft) {
  const environment = await environmentOf(draft);
  await loadPlugins(environment.data.project);
  return environment;
}

async function using<Result>(
  draft: Draft,
  name: string,
  work: (database: Database) => Promise<Result>,
  options: OpenOptions = looking,
): Promise<Result> {
  return withDatabase(name, await environmentWithPlugins(draft), options, work);
}

const summaryOf = ({ name, type, declared, required }: ColumnSummary) => ({ name, type, declared, required });

export default function databaseService(): DatabaseApi {
  return {
    async testConnection(draft, name, connection, password) {
      const options = { ...looking, connection, password: password ? keepSecret(password) : undefined };
      const version = await using(draft, name, (database) => database.version(), options);
      const { file } = resolveConnection(name, await environmentWithPlugins(draft), connection);
      return file && !existsSync(file) ? `${version}. The file does not exist yet: the first write makes it` : version;
    },
    keepPassword: async (draft, name, connection, password) =>
      savePassword(resolveConnection(name, await environmentWithPlugins(draft), connection), password),
    listTables: (draft, name) => using(draft, name, listTables),
    listColumns: (draft, name, table) =>
      using(draft, name, async (database) => ((await describeTable(database, table))?.columns ?? []).map(summaryOf)),
    previewTable: (draft, name, table, rows) =>
      using(draft, name, async (database) =>
        database.table(`SELECT * FROM ${(await demandTable(database, table)).quoted}`, rows),
      ),
    tableQuery: (draft, name, reference) =>
      using(draft, name, async (database) => {
        const table = await demandTable(database, reference);
        const from = nameParts(table.reference).map(database.dialect.quote).join(".");
        return `SELECT\n${table.columns.map(({ quoted }) => `  ${quoted}`).join(",\n")}\nFROM ${from}`;
      }),
    runSql: (draft, { connection, text }) =>
      using(draft, connection, (database) => runAndReport(database, text), { readOnly: false }),
  };
}
