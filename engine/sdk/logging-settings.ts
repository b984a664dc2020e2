import type { z } from "zod";
import { levelLabels } from "../../shared/run-words.ts";
import { setting } from "./settings.ts";
import { logColumns } from "../base/log-columns.ts";

function logTable(title: string, description: string, columns: object) {
  const values = Object.fromEntries(Object.keys(columns).map((name) => [name, name]));
  const column = setting.object({
    value: setting.choice("Value", values),
    column: setting.text("Column", { placeholder: "As the value" }).optional(),
    step: setting
      .step("Of step", { description: "In the transformation or job table, the step whose count this is." })
      .optional(),
  });
  const shape = {
    connection: setting.connection().optional(),
    table: setting.text("Table", { placeholder: "None" }).optional(),
    keepDays: setting.number("Days to keep", { placeholder: "For ever", advanced: true }).positive().optional(),
    columns: setting.list("Columns", column, { advanced: true, description: "With none, the usual ones." }).optional(),
  };
  return setting.group(title, shape, { description }).optional();
}

/** A flow's `logging`. */
export const loggingSettings = setting.object({
  level: setting
    .choice("Log level", levelLabels, { description: "For runs that name none. Otherwise its job's, or Basic." })
    .optional(),
  file: setting
    .outputFile("Log file", { local: true, description: "Each line is written at once, so a crash loses none." })
    .optional(),
  append: setting.flag("Add to the log file", { description: "Otherwise each run replaces it." }).default(true),
  snapshotSeconds: setting.number("Seconds between snapshots").min(0.05).max(86_400).default(1),
  runTable: logTable("Transformation log table", "One row for each run.", logColumns.runTable),
  jobTable: logTable("Job log table", "One row for each run.", logColumns.jobTable),
  checkpointTable: logTable(
    "Checkpoint log table",
    "One row for each attempt, with its last checkpoint and where it failed.",
    logColumns.checkpointTable,
  ),
  stepTable: logTable(
    "Step log table",
    "One row for each step copy or job entry, when the run ends.",
    logColumns.stepTable,
  ),
  performanceTable: logTable(
    "Step performance log table",
    "One row for each step copy and snapshot, with the counts of that interval.",
    logColumns.performanceTable,
  ),
});

export type Logging = z.output<typeof loggingSettings>;
