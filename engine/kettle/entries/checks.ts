import { JOB_OBJECTS } from "../script/job-objects.ts";
import { parseScript } from "../../compute/script/syntax.ts";
import { carriedScripts } from "../settings/script-text.ts";
import { quoteField, quoteTemplate, quoteText } from "../../compute/expression/references.ts";
import { chosenFiles, tableOf } from "../settings/entry-parts.ts";
import { filePath } from "../mapping/files.ts";
import type { MappingContext, Mappings, StepMapping } from "../mapping/mapping.ts";
import { numberOrVariable } from "../mapping/values.ts";
import type { XmlNode } from "../mapping/xml.ts";

const operators: Record<string, string> = {
  equal: "=",
  different: "<>",
  smaller: "<",
  smallequal: "<=",
  smallerequal: "<=",
  greater: ">",
  greaterequal: ">=",
};
const textTests: Record<string, string> = {
  contains: "contains",
  startswith: "starts_with",
  endswith: "ends_with",
  // As they are spelt after `not`.
  statwith: "starts_with",
  endwith: "ends_with",
  regexp: "matches",
};

/** `subject` against the node's value, range or list. `read` gives a value the subject's type. */
function comparison(
  node: XmlNode,
  subject: string,
  test: string,
  read: (text: string) => string,
  context: MappingContext,
): string {
  const value = (tag: string) => read(quoteTemplate(node.text(tag) ?? ""));
  const plain = test.replace(/^not/, "");
  const negated = (code: string) => (plain === test ? code : `not (${code})`);
  if (operators[test]) return `${subject} ${operators[test]} ${value("comparevalue")}`;
  if (textTests[plain]) return negated(`coalesce(${textTests[plain]}(${subject}, ${value("comparevalue")}), false)`);
  if (test === "between") return `${subject} >= ${value("minvalue")} and ${subject} <= ${value("maxvalue")}`;
  if (plain !== "inlist") context.unsupported(`The condition "${test}" is not known`);
  const list = node.text("comparevalue") ?? "";
  if (list.includes("${"))
    return negated(
      `contains(regex_replace(concat(',', ${quoteTemplate(list)}, ','), '\\s*,\\s*', ','), concat(',', ${subject}, ','))`,
    );
  return negated(
    `${subject} in (${list
      .split(",")
      .map((item) => read(quoteTemplate(item.trim())))
      .join(", ")})`,
  );
}

const asNumber = (text: string) => /^'\s*(-?\d+(?:\.\d+)?)\s*'$/.exec(text)?.[1] ?? `to_float(${text})`;

const SIMPLE_EVAL: StepMapping = (node, context) => {
  const lower = (tag: string, otherwise: string) => node.text(tag)?.trim().toLowerCase() ?? otherwise;
  const written = node.text("variablename")?.trim() ?? "";
  const isVariable = lower("valuetype", "field") === "variable";
  const evaluate = (condition: string) => ({ type: "evaluate", settings: { condition } });
  const variable = `variable(${quoteText(written.replace(/^\$\{(.*)\}$/, "$1"))})`;
  if (isVariable && node.flag("successwhenvarset")) return evaluate(`${variable} is not null`);

  const subject = isVariable
    ? quoteTemplate(written.includes("${") ? written : `\${${written}}`)
    : quoteField(node.text("fieldname") ?? "");
  const asText = isVariable ? subject : `to_text(${subject})`;
  const type = lower("fieldtype", "string");
  if (type === "string") {
    const test = lower("successcondition", "equal");
    const condition = comparison(node, asText, test, (text) => text, context);
    // An undefined variable equals empty text, though it differs from it too.
    const unsetCounts =
      isVariable && test === "equal" && !node.text("comparevalue") && /^(\$\{[^{}]+\}|[^{}]+)$/.test(written);
    return evaluate(unsetCounts ? `${variable} is null or ${condition}` : condition);
  }
  if (type === "boolean") {
    const isTrue = `upper(${asText}) in ('Y', 'YES', 'TRUE', '1')`;
    return evaluate(lower("successbooleancondition", "true") === "true" ? isTrue : `not (${isTrue})`);
  }
  const mask = node.text("mask");
  const read =
    type === "number" ? asNumber : (text: string) => `to_datetime(${text}${mask ? `, ${quoteTemplate(mask)}` : ""})`;
  return evaluate(comparison(node, read(subject), lower("successnumbercondition", "equal"), read, context));
};

const EVAL_TABLE_CONTENT: StepMapping = (node, context) => {
  const test = (node.text("success_condition") ?? "equal").replace(/^rows_count_|_/g, "");
  if (!operators[test]) context.unsupported(`The condition "${test}" is not known`);
  const query = node.flag("is_custom_sql") ? node.text("custom_sql") : undefined;
  if (query?.includes("${") && !node.flag("is_usevars")) context.differs("Variables in the query are replaced");
  const keepRows = query !== undefined && node.flag("add_rows_result");
  if (keepRows && !node.flag("clear_result_rows", true)) context.differs("The query's rows replace the result rows");
  const settings = {
    of: "table",
    connection: node.text("connection"),
    ...(query ? { query } : { table: tableOf(node, "tablename") }),
    condition: `row_count ${operators[test]} ${asNumber(quoteTemplate(node.text("limit") ?? "0"))}`,
    keepRows,
  };
  return { type: "evaluate", settings };
};

const EVAL_FILES_METRICS: StepMapping = (node, context) => {
  const source = node.text("source_files") ?? "files";
  if (source === "previousresult") context.unsupported("Files that the result rows name are not supported");
  const files = node.all("fields/field").map((field) => ({
    ...chosenFiles(field, context, ["source_filefolder"], ["wildcard"]),
    subfolders: field.flag("include_subFolders"),
    optional: true,
  }));
  const power = ["bytes", "kbytes", "mbytes", "gbytes"].indexOf(node.text("scale") ?? "bytes");
  const subject =
    node.text("evaluation_type") === "count"
      ? "file_count"
      : power > 0
        ? `total_bytes / ${1024 ** power}`
        : "total_bytes";
  const settings = {
    of: "files",
    ...(source === "files" ? { files } : { fromResult: true, resultMatch: node.text("result_filenames_wildcard") }),
    condition: comparison(node, subject, node.text("successnumbercondition") ?? "equal", asNumber, context),
  };
  return { type: "evaluate", settings };
};

const names = (node: XmlNode, path = "fields/field") => node.all(path).flatMap((field) => field.text("name") ?? []);

const tableExists = (node: XmlNode) => ({
  type: "table-exists",
  settings: { connection: node.text("connection"), table: tableOf(node, "tablename"), columns: names(node) },
});

export default {
  SIMPLE_EVAL,
  EVAL_TABLE_CONTENT,
  EVAL_FILES_METRICS,
  TABLE_EXISTS: tableExists,
  COLUMNS_EXIST: tableExists,
  EVAL(node, context) {
    const [script = "false"] = carriedScripts(
      [{ name: "Script", text: node.text("script") ?? "" }],
      { beside: [parseScript(JOB_OBJECTS)], fields: "none" },
      context,
    );
    if (script.includes("getRows") && /\.(remove|clear)\(/.test(script))
      context.unsupported("A script cannot change the result rows");
    return { type: "javascript", settings: { script, dialect: "kettle" } };
  },
  FILE_EXISTS: (node, context) => ({
    type: "files-exist",
    settings: { files: [filePath(node.text("filename"), context) ?? ""] },
  }),
  FILES_EXIST: (node, context) => ({
    type: "files-exist",
    settings: { files: names(node).map((name) => filePath(name, context)) },
  }),
  FOLDER_IS_EMPTY: (node, context) => ({
    type: "folder-is-empty",
    settings: {
      folder: filePath(node.text("foldername"), context),
      match: node.flag("specify_wildcard") ? node.text("wildcard") : undefined,
      subfolders: node.flag("include_subfolders"),
    },
  }),
  WAIT_FOR_FILE: (node, context) => ({
    type: "wait-for-file",
    settings: {
      file: filePath(node.text("filename"), context),
      mostSeconds: numberOrVariable(node, "maximum_timeout", "maximumTimeout") || undefined,
      checkSeconds: numberOrVariable(node, "check_cycle_time", "checkCycleTime") || undefined,
      untilSteady: node.flag(["file_size_check", "fileSizeCheck"]),
      goOnAnyway: node.flag(["success_on_timeout", "successOnTimeout"]),
      addToResult: node.flag(["add_filename_result", "addFilenameToResult"]),
    },
  }),
  CHECK_DB_CONNECTIONS(node, context) {
    if (node.all("connections/connection").some((each) => each.number("waitfor")))
      context.differs("It does not hold each connection open for a while");
    return { type: "check-connections", settings: { connections: names(node, "connections/connection") } };
  },
  SQL(node, context) {
    const source = node.flag("sqlfromfile")
      ? { file: filePath(node.text("sqlfilename"), context), encoding: node.text("sqlfilename_encoding") }
      : { sql: node.text("sql") };
    if ("sql" in source && !source.sql?.trim()) return { type: "success", settings: {} };
    const options = { expand: node.flag("useVariableSubstitution"), oneStatement: node.flag("sendOneStatement") };
    return { type: "sql", settings: { connection: node.text("connection"), ...source, ...options } };
  },
  TRUNCATE_TABLES(node) {
    const fromRows = node.flag("arg_from_previous");
    const tables = fromRows ? [] : node.all("fields/field").map((field) => tableOf(field, "name"));
    return { type: "truncate-tables", settings: { connection: node.text("connection"), tables, fromRows } };
  },
} satisfies Mappings;
