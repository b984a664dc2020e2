import { logLevelOf } from "../mapping/log-level.ts";
import type { Mappings, StepMapping } from "../mapping/mapping.ts";
import { declaredField, numberOrVariable } from "../mapping/values.ts";

const scopes: Record<string, string> = {
  PARENT_JOB: "parent",
  PARENT_WORKFLOW: "parent",
  CURRENT_WORKFLOW: "parent",
  GP_JOB: "grandparent",
  GP_WORKFLOW: "grandparent",
};

const Abort: StepMapping = (node, context) => {
  const option = node.text("abort_option") ?? (node.flag("abort_with_error", true) ? "ABORT_WITH_ERROR" : "ABORT");
  const fails = option === "ABORT_WITH_ERROR";
  if (!fails) context.differs("The steps before it stop, and other branches run to their end");
  const settings = { message: node.text("message"), allowedRows: numberOrVariable(node, "row_threshold") };
  return { type: "abort", settings: { ...settings, ending: fails ? "fail" : "finish" } };
};

const WriteToLog: StepMapping = (node) => {
  const level = logLevelOf(node.text("loglevel"));
  if (level === "nothing") return { type: "dummy", settings: {} };
  const settings = {
    message: node.text("logmessage"),
    fields: node.all("fields/field").flatMap((field) => field.text("name") ?? []),
    level,
    mostRows: node.flag("limitRows") ? Math.max(1, node.number("limitRowsNumber") ?? 1) : undefined,
    fieldNames: node.flag("displayHeader"),
  };
  return { type: "write-to-log", settings };
};

const SetVariable: StepMapping = (node) => {
  const variables = node.all("fields/field").map((field) => ({
    field: field.text("field_name"),
    name: field.text("variable_name"),
    scope: scopes[field.text("variable_type")?.toUpperCase() ?? ""] ?? "root",
    default: field.text("default_value"),
  }));
  return { type: "set-variables", settings: { variables, useMasks: node.flag("use_formatting") } };
};

export default {
  Abort,
  WriteToLog,
  SetVariable,
  RowsToResult: () => ({ type: "rows-to-result", settings: {} }),
  RowsFromResult: (node) => ({
    type: "rows-from-result",
    settings: { fields: node.all("fields/field").map(declaredField), mayHaveMore: true },
  }),
  FilesToResult: (node) => ({ type: "files-to-result", settings: { field: node.text("filename_field") } }),
  FilesFromResult: () => ({ type: "files-from-result", settings: { kettleFields: true } }),
} satisfies Mappings;
