import { sameName } from "../../../shared/names.ts";
import { filePath } from "../mapping/files.ts";
import type { MappingContext, Mappings } from "../mapping/mapping.ts";
import { keysOf, positive, sqlOf, tableOf } from "../mapping/tables.ts";
import { fieldType } from "../mapping/values.ts";
import type { XmlNode } from "../mapping/xml.ts";

const names = (node: XmlNode, path: string) => node.all(path).flatMap((each) => each.text("name") ?? []);

const countFields = (node: XmlNode) => ({
  insertedField: node.text("insert_field"),
  updatedField: node.text("update_field"),
  deletedField: node.text("delete_field"),
  readField: node.text("read_field"),
});

const joined = (node: XmlNode) => ({
  connection: node.text("connection"),
  keepUnmatched: node.flag("outer_join"),
  limit: positive(node, "rowlimit"),
  kettleTypes: true,
});

/** Kettle commits after each statement. Plain changes can go many at a time, with the same rows in the end. */
const committing = (sql = "") =>
  /^\s*(insert|update|delete)\b[^;]*;?\s*$/i.test(sql) ? { commitRows: 1000 } : { commitEach: true };

const TEXT_OR_NAME = /'[^']*'|"[^"]*"|--.*|\/\*[^]*?\*\/|\$\{[^}]*\}|\{([^}]+)\}/g;

/** Hop's query may be in a file, and may name its parameters, as in `{field}`. */
function queryOf(node: XmlNode, context: MappingContext) {
  const sql = sqlOf(node, "variables_active", context);
  const sqlFile = filePath(node.text("sql_from_file"), context);
  if (sqlFile) return { sqlFile };
  if (!node.flag("use_named_parameters")) return { sql };
  const parameters: string[] = [];
  const marked = sql?.replace(TEXT_OR_NAME, (written, name?: string) => {
    if (name) parameters.push(name.trim());
    return name ? "?" : written;
  });
  return { sql: marked, parameters };
}

/** Kettle takes a query's parameters from the step that it names. Current Hop takes them from every hop. */
function parameterSteps(node: XmlNode, { previous, dialect }: MappingContext): string[] {
  const named = node.text("lookup");
  const readsAll = dialect === "hop" && node.child("use_named_parameters") !== undefined;
  return previous.filter((step) => readsAll || sameName(step, named));
}

export default {
  TableInput(node, context) {
    const feeding = parameterSteps(node, context);
    const settings = {
      connection: node.text("connection"),
      ...queryOf(node, context),
      run: node.flag("execute_each_row") && feeding.length > 0 ? "each-row" : "once",
      limit: positive(node, "limit"),
      kettleTypes: true,
    };
    return { type: "table-input", settings, unread: context.previous.filter((step) => !feeding.includes(step)) };
  },
  DBJoin: (node, context) => ({
    type: "database-join",
    settings: {
      ...joined(node),
      sql: sqlOf(node, "replace_vars", context),
      parameters: names(node, "parameter/field"),
    },
  }),
  DynamicSQLRow(node, context) {
    if (node.flag("replace_vars")) context.unsupported("Variables in the SQL that comes from a field");
    return {
      type: "database-join",
      settings: { ...joined(node), sql: node.text("sql"), sqlField: node.text("sql_fieldname") },
    };
  },
  DBLookup(node, context) {
    const whole = node.flag("cache") && node.flag("cache_load_all");
    const keys = keysOf(node, context);
    if (whole && keys.some(({ comparison }) => /^[<>]|^between/i.test(comparison)))
      context.differs("The database's collation compares its text keys, where Kettle goes by character codes");
    if (whole && !node.text("lookup/orderby")?.trim() && keys.some(({ comparison }) => comparison !== "="))
      context.differs("It has no order, so of several matching rows it may take another than Kettle");
    const values = node.all("lookup/value").map((value) => ({
      column: value.text("name"),
      name: value.text("rename"),
      type: fieldType(value.text("type")),
      default: value.text("default"),
    }));
    return {
      type: "database-lookup",
      settings: {
        ...tableOf(node),
        similarKeys: "same",
        convertKeys: true,
        columnTypes: true,
        // Where Kettle compares keys itself, null equals null.
        keys: keys.map((key) => (whole && key.comparison === "=" ? { ...key, comparison: "same" } : key)),
        values,
        whenMissing: node.flag("lookup/eat_row_on_failure") ? "drop" : context.routesErrors ? "fail" : "default",
        whenSeveral: node.flag("lookup/fail_on_multiple") && !whole ? "fail" : "first",
        orderBy: node.text("lookup/orderby")?.trim() || undefined,
        cache: whole ? "table" : node.flag("cache") ? "keys" : "none",
      },
    };
  },
  ExecSQL(node, context) {
    const sql = sqlOf(node, "replace_variables", context);
    const pasted = node.flag("quoteString")
      ? { parametersAre: "quoted-text", quoteNulls: true }
      : { parametersAre: "sql" };
    const forEachRow = node.flag("execute_each_row") && {
      run: "each-row",
      // Arguments beyond the last ? are not used.
      parameters: names(node, "arguments/argument").slice(
        0,
        sql?.includes("${") ? undefined : (sql ?? "").split("?").length - 1,
      ),
      ...(node.flag("set_params") ? { parametersAre: "values" } : pasted),
      ...committing(sql),
    };
    return {
      type: "execute-sql",
      settings: {
        connection: node.text("connection"),
        sql,
        singleStatement: node.flag("single_statement"),
        ...countFields(node),
        ...(forEachRow || { commitEach: true }),
      },
    };
  },
  ExecSQLRow: (node) => ({
    type: "execute-sql",
    settings: {
      connection: node.text("connection"),
      run: "each-row",
      sqlField: node.text("sql_field"),
      fieldNamesFile: node.flag("sqlFromfile"),
      singleStatement: node.flag("sendOneStatement", true),
      ...countFields(node),
      ...((node.number("commit") ?? 0) > 1 ? { commitRows: node.number("commit") } : { commitEach: true }),
    },
  }),
  DBProc: (node) => ({
    type: "call-procedure",
    settings: {
      connection: node.text("connection"),
      procedure: node.text("procedure"),
      arguments: node.all("lookup/arg").map((argument) => ({
        direction: argument.text("direction")?.toLowerCase(),
        field: argument.text("name"),
        type: fieldType(argument.text("type")),
      })),
      resultField: node.text("result/name"),
      resultType: fieldType(node.text("result/type")),
      commitEach: node.flag("auto_commit", true),
    },
  }),
  TableExists: (node) => ({
    type: "table-exists",
    settings: {
      connection: node.text("connection"),
      tableField: node.text("tablenamefield"),
      schema: node.text("schemaname"),
      field: node.text("resultfieldname"),
    },
  }),
} satisfies Mappings;
