import type { z } from "zod";
import { setting } from "../../sdk/settings.ts";

const table = setting.object({
  name: setting.table("Table or pattern", { connectionIn: "from", placeholder: "orders or ref_*" }),
  cursor: setting
    .column("Cursor", {
      connectionIn: "from",
      tableIn: "name",
      placeholder: "Compare rows",
      description: "A column that rises with every insert and update, such as updated_at.",
    })
    .optional(),
  key: setting
    .list("Key", setting.text("Column").min(1), {
      advanced: true,
      description: "The columns that tell its rows apart, for a table or view with no primary key.",
    })
    .optional(),
  as: setting.text("Name of the copy", { advanced: true, placeholder: "The same" }).min(1).optional(),
});

export const replicateSettings = setting.object({
  from: setting.connection("From"),
  to: setting.connection("To"),
  schema: setting
    .text("Into the schema", { placeholder: "The connection's own", description: "It is made if it is missing." })
    .optional(),
  tables: setting
    .list("Tables", table, {
      ticksTablesOf: "from",
      description: "In a pattern, * stands for any text and ? for one character.",
    })
    .min(1),
  deletes: setting
    .choice("Rows deleted from the source", { remove: "Remove", mark: "Mark with the time", keep: "Keep" })
    .default("remove"),
  deletedColumn: setting
    .text("Column for that time", {
      when: { deletes: ["mark"] },
      description: "The column of each copy that says when its row was found to be deleted.",
    })
    .min(1)
    .default("_deleted_at"),
  badRows: setting
    .choice("Rows that the target cannot hold", { "set-aside": "Set aside", fail: "Fail the run" })
    .default("set-aside"),
  except: setting
    .list("Leave out", setting.text("Table or pattern").min(1), {
      advanced: true,
      description: "Tables that a pattern would otherwise take.",
    })
    .default([]),
  alterTable: setting
    .flag("Add and widen columns as needed", {
      advanced: true,
      description: "Otherwise a new or wider column in the source fails the run.",
    })
    .default(true),
  missingFields: setting
    .choice("If the source loses a column", { fail: "Fail", allow: "Leave it in the copy" }, { advanced: true })
    .default("fail"),
  compareAll: setting
    .flag("Compare all rows, in spite of cursors", {
      advanced: true,
      description: "Finds changes that did not move a cursor, and changes that were made in the copy.",
    })
    .default(false),
  lookBackMinutes: setting
    .count("Minutes to look back", {
      advanced: true,
      description:
        "How much earlier than a cursor's latest time a late row may be. By default 1 hour, 2 with no zone, 24 for dates.",
    })
    .optional(),
  takeOver: setting
    .flag("Take over tables that hold other rows", {
      advanced: true,
      description: "A table that was not filled from this source is otherwise refused, as its rows would be lost.",
    })
    .default(false),
  atOnce: setting
    .count("Ranges at once", {
      advanced: true,
      minimum: 1,
      description: "Each may use a connection to both databases.",
    })
    .max(16)
    .default(3),
  rangeRows: setting
    .count("Rows in a range", { advanced: true, minimum: 1, description: "A first copy commits after each range." })
    .default(100_000),
});

export type ReplicateSettings = z.output<typeof replicateSettings>;

export type TableSetting = ReplicateSettings["tables"][number];
