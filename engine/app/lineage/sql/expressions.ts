import type { Column, Origin } from "../columns.ts";
import { ALL, copied, derived, made, unknown } from "../columns.ts";
import type { SqlNode } from "./parser.ts";
import { itemsOf, kindOf, partsOf, wordOf } from "./parser.ts";
import type { Scope } from "./scope.ts";
import { columnCalled, relationCalled } from "./scope.ts";

/** Traces a query within an expression. */
export type Subquery = (query: SqlNode, scope: Scope) => Column[];

const KEYWORD = /^(default|current_(user|role|schema|catalog)|session_user|system_user|utc_(date|time|timestamp))$/i;
const ORACLE_KEYWORD = /^(sysdate|systimestamp|rownum|rowid|level|user|uid|connect_by_\w+)$/i;
/** Their first argument is a word such as `day`. */
const TAKES_UNIT = /^(dateadd|datediff(_big)?|datepart|datename|datetrunc|date_bucket|timestampadd|timestampdiff)$/i;
/** These hold names, but not those of columns. */
const NOT_COLUMNS = new Set(["name", "data_type", "collation", "charset", "span"]);

function ofName(idents: SqlNode[], scope: Scope): Origin[] {
  const parts = idents.map(wordOf);
  const name = parts.at(-1)!;
  const isOracle = scope.world.dialect === "plsql";
  if (parts.some((part) => part.includes("${")))
    return [unknown(name, "The SQL has a variable whose value is not known")];
  if (!idents.at(-1)!.quote_style) {
    if (name.startsWith("@")) return [unknown(name, `It comes from the SQL variable ${name}`)];
    const isKeyword = KEYWORD.test(name) || (isOracle && ORACLE_KEYWORD.test(name));
    if (parts.length === 1 ? isKeyword : isOracle && /^(next|curr)val$/i.test(name)) return [];
  }
  return [columnCalled(scope, parts)];
}

/** The columns that an expression, or any part of the tree, is worked out from. */
export function originsIn(node: SqlNode | undefined, scope: Scope, subquery: Subquery): Origin[] {
  const within = (inner?: SqlNode): Origin[] => originsIn(inner, scope, subquery);

  function ofKind(kind: string, content: SqlNode): Origin[] {
    switch (kind) {
      case "Identifier":
        return ofName([content], scope);
      case "CompoundIdentifier":
        return ofName(itemsOf(content), scope);
      case "CompoundFieldAccess": {
        const chain = itemsOf(content.access_chain);
        const [root, member] = [content.root.Identifier, chain[0].Dot?.Identifier];
        const isQualified = root && member && relationCalled(scope, [wordOf(root)]);
        const start = isQualified ? ofName([root, member], scope) : within(content.root);
        return [...start, ...chain.flatMap(({ Subscript }) => within(Subscript))];
      }
      case "Placeholder": {
        const index = /^:p(\d+)$/.exec(content as unknown as string)?.[1];
        return [index ? scope.world.parameter(Number(index)) : unknown("", "It comes from a parameter of the SQL")];
      }
      case "Lambda": {
        const names = itemsOf(content.params.Many ?? [content.params.One]).map(({ name }) => wordOf(name));
        return originsIn(content.body, { ...scope, shared: [...names.map(made), ...scope.shared] }, subquery);
      }
      case "QualifiedWildcard":
        return [derived(ALL, ...(relationCalled(scope, partsOf(content))?.columns ?? []))];
      case "Function":
        return ofCall(content);
      case "Exists":
        return usedBy(content.subquery);
      default:
        return NOT_COLUMNS.has(kind) ? [] : within(content);
    }
  }

  /** Whether a query has rows depends on all that it looks at. */
  function usedBy(query: SqlNode): Origin[] {
    const used: Origin[] = [];
    function use(columns: Origin[]): void {
      used.push(...columns);
      scope.world.use(columns);
    }
    subquery(query, { ...scope, world: { ...scope.world, use } });
    return used;
  }

  function ofCall(call: SqlNode): Origin[] {
    const name = partsOf(call.name).join(".");
    const given = itemsOf(call.args.List?.args);
    const { dialect } = scope.world;
    const all = () => scope.relations.flatMap(({ columns }) => columns);
    if (dialect === "duckdb" && /^columns$/i.test(name)) return [unknown(ALL, "The SQL has COLUMNS(…)", ...all())];
    if (!/^count(_big)?$/i.test(name) && given.some(({ Unnamed }) => Unnamed && kindOf(Unnamed)[0] === "Wildcard"))
      return all();
    const hasUnit = TAKES_UNIT.test(name) && given[0]?.Unnamed?.Expr?.Identifier && dialect !== "duckdb";
    if (!hasUnit) return within({ ...call });
    return given.slice(1).flatMap(within);
  }

  if (typeof node !== "object" || node === null) return [];
  if (Array.isArray(node)) return itemsOf(node).flatMap(within);
  if (node.body && "order_by" in node) return subquery(node, scope);
  return Object.entries(node).flatMap(([kind, content]) => (content ? ofKind(kind, content) : []));
}

const bare = (expression: SqlNode): SqlNode => (expression.Nested ? bare(expression.Nested) : expression);

/** The name that a SELECT gives an expression with no alias, where all databases agree on it. */
export function nameOf(expression: SqlNode): string | undefined {
  const { Identifier, CompoundIdentifier } = bare(expression);
  const last = Identifier ?? itemsOf(CompoundIdentifier).at(-1);
  return last && wordOf(last);
}

export function columnOf(name: string, expression: SqlNode, scope: Scope, subquery: Subquery): Column {
  const origins = originsIn(expression, scope, subquery);
  scope.world.use(origins);
  const { Subquery: query, Value } = bare(expression);
  const isCopy = nameOf(expression) !== undefined || query || Value;
  return (isCopy ? copied : derived)(name, ...origins);
}
