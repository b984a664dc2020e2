import { joinName } from "../../../connectors/databases/drivers/sql-text.ts";
import { sameName } from "../../../../shared/names.ts";
import { Batch } from "../../../data/batch.ts";
import { columnOf } from "../../../data/column.ts";
import type { TableEntry } from "../../../connectors/databases/connections/catalog.ts";
import { listTables } from "../../../connectors/databases/connections/catalog.ts";
import { dialectOf } from "../../../connectors/databases/connections/connect.ts";
import { sessionOf } from "../../../connectors/databases/sessions/step-session.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineStep } from "../../../sdk/step.ts";

const facts = {
  schema: ({ schema }: TableEntry) => schema,
  table: ({ name }: TableEntry) => name,
  kind: ({ view }: TableEntry) => (view ? "view" : "table"),
};

export default defineStep({
  label: "List tables",
  icon: "table-of-contents",
  help: "Gives a row for each table and view of a schema, with its `schema`, its name as `table`, and its `kind`.",
  keywords: ["get table names", "database", "catalog", "views"],
  settings: setting.object({
    connection: setting.connection(),
    schema: setting.text("Schema", { placeholder: "The default one" }).optional(),
    kinds: setting.choice("List", { all: "Tables and views", table: "Tables", view: "Views" }).default("all"),
  }),
  inputs: [],
  caption: ({ connection, schema }) => schema ?? connection,
  plan({ connection, schema, kinds }, context) {
    dialectOf(connection, context.environment);
    const isWanted = (entry: TableEntry) =>
      (schema ? sameName(entry.schema, schema) : entry.reference === joinName(entry.name)) &&
      (kinds === "all" || kinds === facts.kind(entry));
    return {
      kind: "source",
      fields: Object.keys(facts).map((name) => ({ name, type: "text" })),
      async open(run) {
        const session = await sessionOf(connection, context, run);
        return {
          async read() {
            const entries = (await session.use(listTables)).filter(isWanted);
            const first = run.source() + 1;
            return Batch.of(
              Object.values(facts).map((fact) => columnOf("text", entries.map(fact))),
              Float64Array.from(entries.keys(), (row) => first + row),
            );
          },
        };
      },
    };
  },
  examples: [
    {
      title: "The tables, without the views",
      sql: "CREATE TABLE orders (id INTEGER); CREATE VIEW recent AS SELECT id FROM orders",
      settings: { connection: "db", kinds: "table" },
      output: { fields: { schema: "text", table: "text", kind: "text" }, rows: [["main", "orders", "table"]] },
    },
  ],
});
