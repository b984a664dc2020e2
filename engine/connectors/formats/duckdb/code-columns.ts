/*
 * A decimal that was only detected may be a code, and DuckDB's decimals make `1.1` and `1.10` one. So such a field goes in as
 * text, unless the query takes it for a number. Columns are followed by name, through aliases and comparisons.
 */
import type { Field } from "../../../../shared/fields.ts";
import { isCode } from "../../../data/codes.ts";
import { statementsOf } from "./query-tree.ts";
import type { Session } from "./session.ts";
import { sqlName } from "./session.ts";

/** A part of the tree that `json_serialize_sql` gives. */
interface Node {
  class?: string;
  type?: string;
  alias?: string;
  column_names?: string[];
  function_name?: string;
  children?: Node[];
  child?: Node;
  left?: Node;
  right?: Node;
  select_list?: Node[];
  subquery?: { node: Node };
  subquery_type?: string;
  comparison_type?: string;
  expression?: Node;
  cast_type?: { id: string };
  value?: { type?: { id: string } };
  columns?: boolean;
  distinct?: boolean;
  node?: Node;
}

const words = (list: string) => new Set(list.split(" "));
const PICKS = words("min max first last any_value first_value last_value lag lead");
const JOINS_TEXT = words("|| concat concat_ws string_agg group_concat listagg");
const MATCHES = /^COMPARE_(EQUAL|NOTEQUAL|(NOT_)?DISTINCT_FROM|(NOT_)?IN)$/;
/** Parts that reach or rename columns without naming them. */
const UNNAMED = words("aliases column_name_alias replace_list rename_list pivots show_type");
const ALL = "*";

const givesText = ({ function_name: called = "", cast_type: to }: Node) =>
  JOINS_TEXT.has(called) || to?.id === "VARCHAR";

/** How a query uses names. `ALL` stands for any column. */
class Uses {
  readonly numbers = new Set<string>();
  readonly sorted = new Set<string>();
  /** Names whose values are grouped or made text. */
  readonly toldApart = new Set<string>();
  /** Each has names that are tested for being equal. */
  readonly matched: string[][] = [];
  /** Names of fields and aliases. Others, such as the column of `range(9)`, may hold anything. */
  readonly known = new Set([ALL]);
  /** Columns that no name pairs may differ in type, and then do not sort as numbers. */
  hasUnnamedUnion = false;
  /** Each has names whose values meet. */
  readonly groups: string[][] = [];

  /** Looks at all that a part holds. `take` is given the column of each expression, with the key that it is under. */
  within(part: object, take: (name: string, key: string) => void = (name) => this.numbers.add(name)): void {
    for (const [key, value] of Object.entries(part)) {
      if (UNNAMED.has(key) || (key === "class" && value === "POSITIONAL_REFERENCE")) this.numbers.add(ALL);
      for (const node of [value as Node].flat()) {
        if (typeof node !== "object" || node === null) continue;
        if (key === "orders") this.#order(node.expression!);
        else if (node.class) {
          const name = this.#column(node);
          if (key === "select_list" && node.alias) this.#alias(node.alias.toLowerCase(), node, name);
          if (name && /^(group_expressions|partitions|distinct_on_targets)$/.test(key)) this.toldApart.add(name);
          if (name && !/^(select_list|group_expressions|partitions|distinct_on_targets)$/.test(key)) take(name, key);
        } else {
          if (node.type === "SET_OPERATION_NODE" || node.type === "RECURSIVE_CTE_NODE") this.#union(node);
          this.within(node);
        }
      }
    }
  }

  #alias(alias: string, node: Node, column: string | undefined): void {
    this.known.add(alias);
    if (!givesText(node)) this.#meet([alias, column]);
  }

  #order(expression: Node): void {
    const name = /^(STAR|CONSTANT)$/.test(expression.class!) ? ALL : this.#column(expression);
    if (name) this.sorted.add(name);
  }

  /** A value that is no column's may be a number, which makes the others numbers. */
  #meet(names: (string | undefined)[]): void {
    const known = names.filter((name) => name !== undefined);
    if (known.length < names.length || new Set(known.map((name) => name === ALL)).size > 1)
      for (const name of known) this.numbers.add(name);
    else this.groups.push(known);
  }

  selected(query: Node): (string | undefined)[][] {
    if (query.select_list) return [query.select_list.map((item) => this.#column(item))];
    return (query.children ?? [query.left, query.right]).flatMap((side) => (side ? this.selected(side) : [[]]));
  }

  #union(query: Node): void {
    const lists = this.selected(query);
    this.hasUnnamedUnion ||= lists.flat().includes(ALL);
    for (const place of lists[0].keys()) this.#meet(lists.map((list) => list[place]));
  }

  /** The column whose values an expression gives as they are, if there is one. */
  #column(node: Node): string | undefined {
    const { type = "", function_name: called = "", subquery } = node;
    if (node.class === "COLUMN_REF") return node.column_names!.at(-1)!.toLowerCase();
    if (node.columns) this.numbers.add(ALL);
    const operands: string[] = [];
    this.within(node, (name, key) => (/^(child|left|right)/.test(key) ? operands.push(name) : this.numbers.add(name)));
    if (node.class === "STAR") return ALL;
    if (PICKS.has(called) && node.children?.length === 1) {
      if (/^m/.test(called) && operands[0]) this.sorted.add(operands[0]);
      return operands[0];
    }
    const isText = givesText(node) || called === "count" || /_IS_(NOT_)?NULL$/.test(type);
    if (givesText(node) || node.distinct) for (const name of operands) this.toldApart.add(name);
    if (MATCHES.test(type) && operands.length > 1) this.matched.push(operands);
    if (isText || node.subquery_type === "EXISTS") return undefined;
    const selected = subquery ? this.selected(subquery.node).flat() : [];
    if (MATCHES.test(type)) {
      const sides = (node.children ?? [node.left!, node.right!]).filter(({ value }) => value?.type?.id !== "VARCHAR");
      this.#meet(sides.map((_, at) => operands[at]));
    } else {
      const matches = node.subquery_type === "ANY" && MATCHES.test(node.comparison_type ?? "");
      this.#meet([...(operands.length > 0 ? operands : [undefined]), ...selected, ...(matches ? [] : [undefined])]);
    }
    return undefined;
  }

  /** A name and all that it meets. */
  around(name: string): string[] {
    const found = new Set([name]);
    for (const each of found)
      for (const group of this.groups) if (group.includes(each)) for (const other of group) found.add(other);
    return [...found, ALL];
  }
}

/**
 * By lower-case name, the fields whose values the query keeps or tells apart, and whether it sorts by each. They go in as
 * text, unless it also takes them for numbers.
 */
export type Codes = Map<string, { sorted: boolean; isNumber: boolean }>;

async function usesIn(session: Session, sql: string) {
  const statements: Node[] | undefined = await statementsOf(session, sql);
  const uses = new Uses();
  if (statements) uses.within(statements);
  return { uses, statements };
}

/** For text that holds numbers: the lower-case names under which the query has it, and those of the fields that it may order. */
export async function longNumbersIn(session: Session, sql: string, fields: Field[]) {
  const own = fields.filter(({ mayBeNumber }) => mayBeNumber).map(({ name }) => name.toLowerCase());
  if (own.length === 0) return { names: [], ordered: [] };
  const { uses } = await usesIn(session, sql);
  const mayOrder = (name: string) => uses.sorted.has(name) || uses.numbers.has(name);
  return {
    names: own.flatMap((name) => uses.around(name)),
    ordered: own.filter((name) => uses.around(name).some(mayOrder)),
  };
}

export async function codesIn(session: Session, sql: string, fields: Field[]): Promise<Codes> {
  const codes: Codes = new Map();
  if (!fields.some(isCode)) return codes;
  const { uses, statements } = await usesIn(session, sql);
  if (!statements) return codes;
  for (const name of uses.selected(statements[0].node!).flat()) if (name) uses.toldApart.add(name);
  for (const field of fields) if (field.type !== "text" && !isCode(field)) uses.numbers.add(field.name.toLowerCase());
  for (const { name } of fields) uses.known.add(name.toLowerCase());
  for (const names of uses.matched)
    if (names.every((name) => uses.known.has(name))) for (const name of names) uses.toldApart.add(name);
  for (const name of fields.filter(isCode).map((field) => field.name.toLowerCase())) {
    const names = uses.around(name);
    const sorted = names.some((each) => uses.sorted.has(each));
    const isNumber =
      names.some((each) => uses.numbers.has(each) || !uses.known.has(each)) || (sorted && uses.hasUnnamedUnion);
    if (!isNumber || names.some((each) => uses.toldApart.has(each))) codes.set(name, { sorted, isNumber });
  }
  return codes;
}

/** Makes columns of codes sort as their numbers do. They share one type, so that they still do after a UNION. */
export async function sortAsNumbers(session: Session, columns: [table: string, column: string][]): Promise<void> {
  if (columns.length === 0) return;
  const quoted = columns.map((names) => names.map(sqlName));
  const all = quoted.map(([table, column]) => `SELECT ${column} AS code FROM ${table}`).join(" UNION ALL ");
  await session.run(
    `CREATE TYPE samovar_code AS ENUM (SELECT code FROM (${all}) WHERE code IS NOT NULL GROUP BY code 
      ORDER BY TRY_CAST(replace(code, ',', '.') AS DOUBLE), TRY_CAST(code AS HUGEINT), code)`,
  );
  for (const [table, column] of quoted) await session.run(`ALTER TABLE ${table} ALTER ${column} TYPE samovar_code`);
}
