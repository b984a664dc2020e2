import { asText, columnOf } from "../../../data/column.ts";
import { describeTable } from "../../../connectors/databases/connections/catalog.ts";
import { dialectOf } from "../../../connectors/databases/connections/connect.ts";
import { sessionOf } from "../../../connectors/databases/sessions/step-session.ts";
import { qualified } from "../../../connectors/databases/drivers/sql-text.ts";
import { SettingError } from "../../../base/errors.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineStep } from "../../../sdk/step.ts";

export default defineStep({
  label: "Table exists",
  icon: "table-properties",
  help: "Adds whether a database has the table or view that a field names.",
  keywords: ["database", "check"],
  settings: setting.object({
    connection: setting.connection(),
    tableField: setting.field("Field with the table's name"),
    schema: setting.text("Schema", { placeholder: "The default one" }).optional(),
    field: setting.newField("Field for the answer").default("exists"),
  }),
  caption: ({ tableField }) => tableField,
  plan({ connection, tableField, schema, field }, context) {
    dialectOf(connection, context.environment);
    const index = context.field(tableField, "tableField");
    if (context.input[index].type !== "text") throw new SettingError("tableField", `"${tableField}" is not text`);
    return {
      kind: "ordered",
      independentRows: true,
      fields: [...context.input, { name: field, type: "boolean" }],
      async open(run) {
        const session = await sessionOf(connection, context, run);
        return {
          async process(batch) {
            const names = asText(batch.column(index)).strings;
            const found = new Set<string | null>();
            for (const name of new Set(names)) {
              if (name && (await session.use((database) => describeTable(database, qualified(schema, name)))))
                found.add(name);
            }
            return batch.append([
              columnOf(
                "boolean",
                names.map((name) => found.has(name)),
              ),
            ]);
          },
        };
      },
    };
  },
  examples: [
    {
      title: "Check two names",
      sql: "CREATE TABLE orders (id INTEGER)",
      settings: { connection: "db", tableField: "name" },
      input: { fields: { name: "text" }, rows: [["ORDERS"], ["refunds"]] },
      output: {
        fields: { name: "text", exists: "boolean" },
        rows: [
          ["ORDERS", true],
          ["refunds", false],
        ],
      },
    },
  ],
});
