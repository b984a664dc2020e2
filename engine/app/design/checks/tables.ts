import type { Problem } from "../../../../shared/analysis.ts";
import { reachable } from "../../../../shared/graph.ts";
import { sameName } from "../../../../shared/names.ts";
import { schemaAt, valueAt } from "../../../../shared/setting-paths.ts";
import type { SettingPath } from "../../../../shared/settings.ts";
import { messageOf, SettingError, withFixes } from "../../../base/errors.ts";
import type { TableDescription } from "../../../connectors/databases/connections/catalog.ts";
import { columnNamed, describeTable } from "../../../connectors/databases/connections/catalog.ts";
import { withDatabase } from "../../../connectors/databases/connections/connect.ts";
import { ALTER_FIX } from "../../../connectors/databases/tables/drift.ts";
import { CREATE_ADVICE } from "../../../connectors/databases/tables/target-table.ts";
import { Unanswered } from "../../../runtime/planning/plan-step.ts";
import type { CheckedStep, Checking } from "./checked-step.ts";
import { CHECK_QUESTION, problemOf, shownValue, textsOf } from "./checked-step.ts";

/** Whether something else in the flow may make or alter the table before the step gets to it. */
function mayBePrepared(current: CheckedStep, table: string, { flow, steps }: Checking): boolean {
  const earlier = reachable(flow.hops, current.step.name, "upstream");
  return steps.some((other) => {
    if (other === current) return false;
    if (shownValue(other, "createTable") || shownValue(other, "alterTable"))
      return textsOf(other, "table").some(({ text }) => sameName(text, table));
    const runsCode = textsOf(other, "sql", "flow").length > 0;
    return flow.kind === "job"
      ? earlier.has(other.step.name) && (runsCode || other.step.type === "shell")
      : runsCode && other.plan?.effects;
  });
}

/** The columns that the settings name. An empty one may mean the name of its field. */
function namedColumns(current: CheckedStep): { text: string; setting: SettingPath }[] {
  const byField = textsOf(current, "field").filter(({ setting }) => {
    const column = [...setting.slice(0, -1), "column"];
    return schemaAt(current.schema, column)?.sameAs === setting.at(-1) && !valueAt(current.settings, column);
  });
  return [...textsOf(current, "column"), ...byField];
}

function missingColumns(current: CheckedStep, table: TableDescription): SettingError[] {
  return namedColumns(current).flatMap(({ text, setting }) => {
    try {
      columnNamed(table, text);
      return [];
    } catch (error) {
      const isListed = valueAt(current.step.settings, setting) !== undefined;
      const fault = new SettingError(isListed ? setting : setting.slice(0, 1), messageOf(error));
      const mayAdd = setting[0] === "columns" && shownValue(current, "alterTable") === false;
      return withFixes(fault, mayAdd ? [ALTER_FIX] : undefined);
    }
  });
}

async function faultsOf(current: CheckedStep, table: string, setting: SettingPath, checking: Checking) {
  const { environment, ask } = checking;
  const createTable = shownValue(current, "createTable");
  const connection = String(current.settings.connection);
  // The question is only of the table, so that an edit of another setting does not connect again.
  const settings = { connection, table };
  const look = () =>
    withDatabase(connection, environment, { readOnly: true, mayBeMissing: true }, (database) =>
      describeTable(database, table),
    );
  let found;
  try {
    found = await ask({ step: { name: "", type: "", settings }, settings, inputs: {}, index: CHECK_QUESTION }, look);
  } catch (error) {
    if (error instanceof Unanswered) return [];
    return [new SettingError("connection", `The table ${table} cannot be checked. ${messageOf(error)}`)];
  }
  if (found) return shownValue(current, "alterTable") ? [] : missingColumns(current, found as TableDescription);
  if (createTable) return [];
  if (createTable === undefined) return [new SettingError(setting, `There is no table ${table} in "${connection}"`)];
  const error = new SettingError(setting, `There is no table ${table} yet. ${CREATE_ADVICE}`);
  return [withFixes(error, [{ label: "Create the table", settings: { createTable: true } }])];
}

/** Tables and columns that the database lacks. Only warnings, as another flow may yet make them. */
export async function tableProblems(current: CheckedStep, checking: Checking): Promise<Problem[]> {
  const { step, settings } = current;
  const asksIfThere = step.type === "table-exists";
  const rowsNameTables = settings.tableField !== undefined;
  if (asksIfThere || rowsNameTables || typeof settings.connection !== "string") return [];
  const faults = await Promise.all(
    textsOf(current, "table")
      .filter(({ text }) => !mayBePrepared(current, text, checking))
      .map(({ text, setting }) => faultsOf(current, text, setting, checking)),
  );
  return faults.flat().map((error) => problemOf(step, "warning", error));
}
