import type { z } from "zod";
import { withUniqueNames } from "../../../../shared/fields.ts";
import { messageOf, SettingError } from "../../../base/errors.ts";
import { dialectOf } from "../../../connectors/databases/connections/connect.ts";
import { nameParts, quotedNewName } from "../../../connectors/databases/drivers/sql-text.ts";
import { builtInDatabase, builtInDatabases } from "../../../connectors/databases/kinds/index.ts";
import { createTableSql } from "../../../connectors/databases/tables/table-sql.ts";
import { encodingOf, encodingSetting } from "../../../connectors/files/encoding.ts";
import { chosenFields, planSink, sinkSettings } from "../../../connectors/files/file-sink.ts";
import { outputCaption, outputNameSettings } from "../../../connectors/files/output-names.ts";
import { framedFile } from "../../../connectors/formats/documents/document-output.ts";
import { isTemporal } from "../../../../shared/fields.ts";
import { valueConverter } from "../../../data/convert.ts";
import { TextColumn } from "../../../data/text-column.ts";
import type { Value } from "../../../data/value.ts";
import { onSetting } from "../../../sdk/field-settings.ts";
import { setting } from "../../../sdk/settings.ts";
import type { ExampleTable, PlanContext } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";

const advanced = true;

const sqlFileSettings = setting.object({
  file: outputNameSettings.file,
  table: setting.text("Table", { description: "The name that the statements insert into, or `schema.table`." }).min(1),
  database: setting
    .choice("For the database", Object.fromEntries([...builtInDatabases].map(([type, { label }]) => [type, label])))
    .optional(),
  connection: setting.connection("Or that of connection", { description: "Nothing connects to it." }).optional(),
  fields: setting
    .list(
      "Fields",
      setting.object({
        name: setting.field(),
        column: setting.text("Column", { placeholder: "Same name" }).optional(),
      }),
      { placeholder: "All" },
    )
    .default([]),
  create: setting
    .flag("Start by creating the table", {
      description: "Writes a CREATE TABLE statement for the fields before the first insert.",
    })
    .default(false),
  empty: setting
    .flag("Start by emptying the table", {
      description: "Writes a DELETE statement for all its rows before the first insert.",
    })
    .default(false),
  append: setting
    .flag("Add to the file", { advanced, description: "Otherwise the statements replace what the file holds." })
    .default(false),
  dateMask: setting.mask("Write dates as text", { advanced, placeholder: "As the database reads them" }).optional(),
  encoding: encodingSetting,
  ...sinkSettings,
});

function chosenDialect({ database, connection }: z.output<typeof sqlFileSettings>, { environment }: PlanContext) {
  if (database && !connection) return builtInDatabase(database).dialect;
  if (connection && !database) return dialectOf(connection, environment);
  throw new SettingError("database", "Choose either a database or a connection, as each quotes text in its own way");
}

const notes: ExampleTable = {
  fields: { id: "integer", note: "text" },
  rows: [
    [1, "it's'); --"],
    [2, null],
  ],
};
const days: ExampleTable = { fields: { day: "date" }, rows: [["2024-01-31"]] };

export default defineStep({
  label: "SQL file output",
  icon: "file-terminal",
  help: "Writes an INSERT statement for each row to a file, with names and values quoted as the chosen database needs.",
  keywords: ["script", "dump", "insert", "export", "write"],
  settings: sqlFileSettings,
  caption: outputCaption,

  async plan(settings, context) {
    const { dateMask, append } = settings;
    const dialect = chosenDialect(settings, context);
    const encoding = await encodingOf(settings.encoding, context.environment);
    const chosen = chosenFields(settings.fields, context);
    if (chosen.length === 0) throw new SettingError("fields", "No fields arrive, and an INSERT needs one");
    const fields = withUniqueNames(
      chosen.map(({ field, choice }) => ({ ...field, name: choice?.column || field.name })),
    );
    const quoteNew = (...parts: string[]) => quotedNewName(dialect, parts);
    const table = quoteNew(...nameParts(settings.table));
    const insert = `INSERT INTO ${table} (${fields.map(({ name }) => quoteNew(name)).join(", ")}) VALUES (`;
    const first = [
      ...(settings.create ? createTableSql({ dialect, quoteNew }, settings.table, { fields }) : []),
      ...(settings.empty ? [`DELETE FROM ${table}`] : []),
    ];
    const preamble = first.map((statement) => `${statement};\n`).join("");
    if (!encoding.holds(Buffer.from(preamble + insert)))
      throw new SettingError("encoding", `The table or a column has a name that ${encoding.name} cannot hold`);
    const spellers = fields.map((field): ((value: NonNullable<Value>) => string) => {
      if (!dateMask || !isTemporal(field.type)) return (value) => dialect.literal(value, field.type);
      const toText = onSetting("dateMask", () =>
        valueConverter({ ...field, mask: dateMask }, { name: field.name, type: "text" }, context.conventions),
      );
      return (value) => dialect.literal(toText(value)!, "text");
    });
    let hasBegun = false;

    return planSink(
      settings,
      {
        existing: append ? "append" : "replace",
        encode(batch, reject) {
          const columns = chosen.map(({ position }) => batch.column(position));
          function literal(index: number, row: number): string {
            const value = columns[index].get(row);
            try {
              const text = value === null ? "NULL" : spellers[index](value);
              if (encoding.holds(Buffer.from(text))) return text;
              throw new Error(`${encoding.name} cannot hold it`);
            } catch (error) {
              const reason = "cannot be written as SQL";
              reject(row, { field: chosen[index].field.name, code: "NOT_FOR_SQL", reason, detail: messageOf(error) });
              return "NULL";
            }
          }
          const statement = (row: number) => `${insert}${fields.map((_, index) => literal(index, row)).join(", ")});\n`;
          return [TextColumn.fromStrings(Array.from({ length: batch.length }, (_, row) => statement(row)))];
        },
        begin(path, run) {
          // Emptying the table again in a later file would lose the rows of those before.
          const opening = hasBegun ? "" : preamble;
          hasBegun = true;
          return framedFile(path, { opening, between: "", closing: "", empty: opening }, encoding, run, { append });
        },
      },
      context,
    );
  },

  examples: [
    {
      title: "Fill a table again",
      settings: { file: "notes.sql", table: "notes", database: "sqlite", empty: true },
      input: notes,
      output: notes,
      writes: {
        "notes.sql": `DELETE FROM "notes";
INSERT INTO "notes" ("id", "note") VALUES (1, 'it''s''); --');
INSERT INTO "notes" ("id", "note") VALUES (2, NULL);
`,
      },
    },
    {
      title: "A new table, after what the file holds",
      settings: {
        file: "days.sql",
        table: "days",
        database: "postgres",
        fields: [{ name: "day", column: "since" }],
        create: true,
        append: true,
        dateMask: "yyyyMMdd",
      },
      files: { "days.sql": "-- Days\n" },
      input: days,
      output: days,
      writes: {
        "days.sql": `-- Days\nCREATE TABLE "days" (\n  "since" date\n);\nINSERT INTO "days" ("since") VALUES ('20240131');\n`,
      },
    },
  ],
});
