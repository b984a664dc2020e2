import type { Session } from "./session.ts";
import { sqlText } from "./session.ts";

/** The statements of a query as DuckDB parses them. Undefined if it cannot. */
export async function statementsOf(session: Session, sql: string): Promise<object[] | undefined> {
  const asTree = `SELECT json_serialize_sql(${sqlText(sql)}, skip_null := true, skip_empty := true)`;
  const result = await session.attend((connection) => connection.runAndReadAll(asTree));
  return (JSON.parse(result.getRows()[0][0] as string) as { statements?: object[] }).statements;
}

export type Part = Partial<Record<string, unknown>>;

export const partsOf = (tree: unknown): Part[] =>
  typeof tree === "object" && tree !== null ? [tree as Part, ...Object.values(tree).flatMap(partsOf)] : [];

const lower = (name: unknown) => String(name).toLowerCase();

/** Whether it reaches columns without naming them, as `*`, `#1`, a natural join, `t(a, b)` and the catalog do. */
const isUnnaming = (part: Part) =>
  /^(STAR|POSITIONAL_REFERENCE|TABLE_FUNCTION|PIVOT|SHOW_REF)$/.test(String(part.type)) ||
  part.ref_type === "NATURAL" ||
  Boolean(part.column_name_alias ?? part.schema_name);

/** The lower-case words of a query, among which is every column that it reads. Undefined if it may read others too. */
export async function namesIn(session: Session, sql: string, tables: string[]): Promise<string[] | undefined> {
  const parts = partsOf(await statementsOf(session, sql));
  if (parts.length === 0 || parts.some(isUnnaming)) return undefined;
  const read = parts.filter(({ type }) => type === "BASE_TABLE");
  const known = [...tables, ...parts.flatMap(({ key }) => key ?? [])].map(lower);
  if (read.some(({ table_name: name }) => !known.includes(lower(name)))) return undefined;
  // A table's name or alias in place of a column's stands for its whole row.
  const rows = read.flatMap(({ table_name: name, alias = name }) => [name, alias]).map(lower);
  if (parts.some(({ column_names: names }) => Array.isArray(names) && rows.includes(lower(names.at(-1)))))
    return undefined;
  return parts.flatMap((part) =>
    Object.values(part).flatMap((value) => (typeof value === "string" ? lower(value) : [])),
  );
}

/** These pick a group's newest row, which is among the new ones. */
const PICKS_NEWEST = /^(last|last_value|arg_?max|max_by|row_number|rank|dense_rank)$/;

/** Whether a query works out values from several rows. */
export async function summarises(session: Session, sql: string): Promise<boolean> {
  const parts = partsOf(await statementsOf(session, sql));
  const called = parts.filter(
    ({ function_name: name, is_operator: isOperator }) => name && !isOperator && !PICKS_NEWEST.test(lower(name)),
  );
  if (parts.some(({ type }) => type === "PIVOT") || called.some((part) => part.class === "WINDOW")) return true;
  if (called.length === 0) return false;
  // DuckDB takes some 40 ms to list its functions.
  if (called.some(({ function_name: name }) => /^(sum|count|count_star|avg)$/.test(lower(name)))) return true;
  const names = called.map(({ function_name: name }) => sqlText(lower(name))).join();
  const query = `FROM duckdb_functions() SELECT 1 WHERE function_type = 'aggregate' AND function_name IN (${names})`;
  return (await session.attend((connection) => connection.runAndReadAll(query))).getRows().length > 0;
}
