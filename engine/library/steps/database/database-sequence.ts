import { dialectOf } from "../../../connectors/databases/connections/connect.ts";
import { sessionOf } from "../../../connectors/databases/sessions/step-session.ts";
import { nextValues } from "../../../connectors/databases/changes/surrogate-keys.ts";
import { SettingError } from "../../../base/errors.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineStep } from "../../../sdk/step.ts";

export default defineStep({
  label: "Database sequence",
  icon: "list-ordered",
  help: "Adds the next value of a database's sequence to each row, as in `sales.order_numbers`. SQLite and MySQL have none; MariaDB has.",
  keywords: ["nextval", "id", "number", "key"],
  settings: setting.object({
    connection: setting.connection(),
    sequence: setting
      .text("Sequence", { description: "Its name in the database, with its schema if it needs one." })
      .min(1),
    field: setting.newField("Field").default("id"),
  }),
  caption: ({ sequence }) => sequence,
  plan({ connection, sequence, field }, context) {
    if (!dialectOf(connection, context.environment).nextValues) {
      throw new SettingError("connection", `The database "${connection}" has no sequences`);
    }
    return {
      kind: "ordered",
      independentRows: true,
      actsAtOnce: false,
      effects: true,
      fields: [...context.input, { name: field, type: "integer" }],
      async open(run) {
        const session = await sessionOf(connection, context, run);
        return {
          process: async (batch) =>
            batch.append([await session.use((database) => nextValues(database, sequence, batch.length))]),
        };
      },
    };
  },
  examples: [
    {
      title: "Number the rows",
      server: "postgres",
      sql: "CREATE SEQUENCE tickets START 100",
      settings: { connection: "db", sequence: "tickets" },
      input: { fields: { name: "text" }, rows: [["Ana"], ["Bo"]] },
      output: {
        fields: { name: "text", id: "integer" },
        rows: [
          ["Ana", 100],
          ["Bo", 101],
        ],
      },
    },
  ],
});
