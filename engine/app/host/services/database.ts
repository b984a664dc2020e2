import type { ColumnSummary, DatabaseApi, Draft } from "../../../../shared/api/design.ts";
import { demandTable, describeTable, listTables } from "../../../connectors/databases/connections/catalog.ts";
import type { OpenOptions } from "../../../connectors/databases/connections/connect.ts";
import type { Database } from "../../../connectors/databases/connections/database.ts";
import { withDatabase } from "../../../connectors/databases/connections/connect.ts";
import { firstRowsOf } from "../../../connectors/databases/tables/first-rows.ts";
import { nameParts } from "../../../connectors/databases/drivers/sql-text.ts";
import { listPaths } from "../../../connectors/databases/related/paths.ts";
import { Relations } from "../../../connectors/databases/connections/relations.ts";
import { environmentOf } from "../../design/analyse.ts";
import { runAndReport } from "../../design/run-script.ts";
import { loadDocument } from "../../flows/load-flow.ts";
import { changeState, listState } from "../../state/source-state.ts";

const looking: OpenOptions = { readOnly: true, mayBeMissing: true };

async function using<Result>(
  draft: Draft,
  name: string,
  work: (database: Database) => Promise<Result>,
  options: OpenOptions = looking,
): Promise<Result> {
  return withDatabase(name, await environmentOf(draft), options, work);
}

const summaryOf = ({ name, type, declared, required }: ColumnSummary) => ({ name, type, declared, required });

export default function databaseService(): DatabaseApi {
  return {
    listTables: (draft, name) => using(draft, name, listTables),
    listColumns: (draft, name, table) =>
      using(draft, name, async (database) => ((await describeTable(database, table))?.columns ?? []).map(summaryOf)),
    listRecordPaths: (draft, name, table) =>
      using(draft, name, (database) => listPaths(new Relations(database), table)),
    previewTable: (draft, name, table, rows) => using(draft, name, (database) => firstRowsOf(database, table, rows)),
    tableQuery: (draft, name, reference) =>
      using(draft, name, async (database) => {
        const table = await demandTable(database, reference);
        const from = nameParts(table.reference).map(database.dialect.quote).join(".");
        return `SELECT\n${table.columns.map(({ quoted }) => `  ${quoted}`).join(",\n")}\nFROM ${from}`;
      }),
    listState: async (draft) => listState(await loadDocument(draft), draft.inputs),
    changeState: async (draft, change) => changeState(await loadDocument(draft), change, draft.inputs),
    runSql: (draft, { connection, text }) =>
      using(draft, connection, (database) => runAndReport(database, text), { readOnly: false }),
  };
}
