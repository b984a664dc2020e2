import type { Settings } from "../../../../shared/flow.ts";
import { counted } from "../../../../shared/run-words.ts";
import { SettingError } from "../../../base/errors.ts";
import { describeTable } from "../../../connectors/databases/connections/catalog.ts";
import { withDatabase } from "../../../connectors/databases/connections/connect.ts";
import type { Database } from "../../../connectors/databases/connections/database.ts";
import { fieldOfColumn } from "../../../connectors/databases/connections/database.ts";
import { MOST_KEYS } from "../../../connectors/databases/keys/matching.ts";
import { askDatabase } from "../../../connectors/databases/queries/queries.ts";
import { IdLogs } from "../../../connectors/databases/related/id-logs.ts";
import { listPaths, parsePath, pathForField } from "../../../connectors/databases/related/paths.ts";
import { nodesOf, recordsOf, recordTree } from "../../../connectors/databases/related/record-tree.ts";
import { RelatedLoader } from "../../../connectors/databases/related/related-loader.ts";
import type { RelatedSettings } from "../../../connectors/databases/related/related-settings.ts";
import { planPaths, relatedSettings } from "../../../connectors/databases/related/related-settings.ts";
import { Relations } from "../../../connectors/databases/connections/relations.ts";
import { Faults, pick, RowWorker } from "../../../connectors/databases/sessions/row-worker.ts";
import type { Session } from "../../../connectors/databases/sessions/session.ts";
import { tableWrite } from "../../../connectors/databases/sessions/table-writes.ts";
import { takeTurns } from "../../../connectors/databases/sessions/turns.ts";
import { tableCaption } from "../../../connectors/databases/tables/table-settings.ts";
import { executionOf, isRetry } from "../../../runtime/transformations/execution.ts";
import type { ActionResult, PlanContext, StepRun } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";

function keyFieldOf({ connection, table }: RelatedSettings, name: string, context: PlanContext) {
  return askDatabase(connection, context, "table", async (database) => {
    const { primaryKey } = await new Relations(database).table(table);
    if (primaryKey.length === 1) return fieldOfColumn(name, primaryKey[0]);
    throw new SettingError("keyField", `The table ${table} has no primary key of one column`);
  });
}

async function matchByName(
  { connection, table, legacyId, paths }: RelatedSettings,
  context: PlanContext,
  written: Settings,
): Promise<ActionResult> {
  const offered = await askDatabase(connection, context, "table", (database) =>
    listPaths(new Relations(database), table),
  );
  const matched = [...((written.paths ?? []) as { field?: string; path: string }[])];
  const ownColumns = offered.filter(({ path, byLegacyId }) => parsePath(path).length === 2 && !byLegacyId);
  const left: string[] = [];
  for (const { name } of context.input) {
    if (paths.some(({ field }) => field === name)) continue;
    // The legacy id need go nowhere, and says nothing of other records.
    const path = pathForField(name, name === legacyId ? ownColumns : offered);
    if (path && !matched.some((each) => each.path === path)) matched.push({ field: name, path });
    else if (name !== legacyId) left.push(name);
  }
  return { settings: { paths: matched }, message: left.length > 0 ? `No path matches ${left.join(", ")}` : undefined };
}

/** Other runs must see the log, and MySQL would commit in making it, so that is done on a connection of its own. */
async function openLogs(
  logs: IdLogs,
  connection: string,
  session: Session,
  isShared: boolean,
  context: PlanContext,
  run: StepRun,
) {
  const prepare = (database: Database) => logs.prepare(database, isShared);
  if (session.database.dialect.locksWholeFile) await session.change(prepare);
  else await withDatabase(connection, context.environment, { signal: run.signal }, prepare);
  await session.use((database) => logs.open(database));
}

export default defineStep({
  label: "Load related records",
  icon: "network",
  help:
    "Makes a record and its children of each row, by the database's foreign keys, and logs its legacy id with its new one. " +
    "A row's records go in whole or not at all, and a rerun skips the rows that are loaded.",
  keywords: ["migration", "legacy", "parent", "child", "foreign key", "openvpms", "database"],
  settings: relatedSettings,
  caption: tableCaption,
  actions: { match: { label: "Match by name", at: "paths", run: matchByName } },

  async plan(settings, context) {
    const { connection, table, keyField, logTable, commitRows, round, changedRows, similarIds } = settings;
    const planned = planPaths(settings, context);
    const treeOf = (database: Database) => recordTree(settings, planned, new Relations(database));
    const writeOf = (name: string, how: "adds" | "changes") => tableWrite({ ...settings, table: name }, context, how);
    return {
      kind: "sink",
      writes: [writeOf(table, "adds")],
      whyNoResume:
        "goes on by its own log, and needs all the rows to tell a repeated legacy id. Give it a commit size instead",
      fields: keyField ? [...context.input, await keyFieldOf(settings, keyField, context)] : context.input,
      check: () =>
        withDatabase(connection, context.environment, { readOnly: true, mayBeMissing: true }, async (database) => {
          if (await describeTable(database, table)) await treeOf(database);
        }),
      async open(run) {
        const worker = await RowWorker.open({ ...settings, changes: `rows of table ${table}` }, context, run);
        worker.mostRows = MOST_KEYS;
        const { session } = worker;
        const root = await session.use(treeOf);
        const nodes = nodesOf(root);
        context.environment.touch(context.name).records = recordsOf(nodes, context.input);
        // A record that one run creates for a lookup is hidden from the others until it commits.
        const creates = nodes.some((node) => node.creates);
        const sharesLookups = creates && commitRows !== undefined && !session.database.dialect.locksWholeFile;
        const written = new Set(nodes.filter((node) => node.isNew || node.creates).map((node) => node.table.reference));
        const logs = new IdLogs(logTable, nodes);
        const logWrites = logs.written.map((name) => writeOf(name, creates && !sharesLookups ? "changes" : "adds"));
        await takeTurns([...logWrites, ...Array.from(written, (name) => writeOf(name, "adds"))], run);
        await openLogs(logs, connection, session, sharesLookups, context, run);
        const options = { width: context.input.length, ...planned, changedRows, similarIds, round, sharesLookups };
        const loader = new RelatedLoader(root, session, logs, { ...options, isRetry: isRetry(executionOf(run)) });
        await session.use(() => loader.adviseIndexes(run));
        return {
          process(batch, reject) {
            const faults = new Faults();
            const ids = loader.legacyIds(batch, faults.add);
            return worker.process(batch, reject, faults, async (rows) => {
              const { records, ...done } = await loader.load(batch, ids, rows);
              return {
                ...done,
                batch: keyField ? pick(batch, rows).append([loader.keysOf(records, rows)]) : undefined,
              };
            });
          },
          finish() {
            if (worker.unchanged > 0)
              run.log.basic(`Skipped ${counted(worker.unchanged, "row")} that ${logTable} lists as loaded`);
          },
        };
      },
    };
  },

  examples: [
    {
      title: "Customers with their phones and their town",
      sql: `CREATE TABLE town (id INTEGER PRIMARY KEY, name TEXT UNIQUE);
CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT, town_id INTEGER REFERENCES town);
CREATE TABLE contacts (customer_id INTEGER REFERENCES customer, kind TEXT, phone TEXT)`,
      settings: {
        connection: "db",
        table: "customer",
        legacyId: "number",
        paths: [
          { field: "name", path: "customer.name" },
          { field: "town", path: "customer.town.name", lookup: "create" },
          { field: "phone", path: "customer.contacts[0].phone" },
          { value: "home", path: "customer.contacts[0].kind" },
        ],
        keyField: "id",
      },
      input: {
        fields: { number: "text", name: "text", town: "text", phone: "text" },
        rows: [
          ["C7", "Ana", "Faro", "555 0101"],
          ["C9", "Bo", "Faro", null],
        ],
      },
      output: {
        fields: { number: "text", name: "text", town: "text", phone: "text", id: "integer" },
        rows: [
          ["C7", "Ana", "Faro", "555 0101", 1],
          ["C9", "Bo", "Faro", null, 2],
        ],
      },
      queries: {
        "SELECT * FROM town": [[1, "Faro"]],
        "SELECT * FROM contacts": [[1, "home", "555 0101"]],
        "SELECT legacy_id, new_id FROM samovar_legacy_ids": [
          ["C7", "1"],
          ["C9", "2"],
        ],
      },
    },
  ],
});
