import { findField } from "../../../../shared/fields.ts";
import type { Column } from "../columns.ts";
import { ALL, derived, find, isOpen, isRest, merged, replacing, unknown, unknownRows, without } from "../columns.ts";
import { columnOf, nameOf, originsIn } from "./expressions.ts";
import type { SqlNode } from "./parser.ts";
import { itemsOf, kindOf, partsOf, wordOf } from "./parser.ts";
import type { Scope } from "./scope.ts";
import { columnCalled, relationCalled, scopeIn } from "./scope.ts";

/** Traces a statement that changes a table from within a query. */
export type Change = (statement: SqlNode, scope: Scope) => void;

const BY_POSITION = "The SQL matches columns by position, and those of a * are not known yet";
const CLAUSES = ["selection", "group_by", "having", "qualify", "distinct", "connect_by", "named_window"];

export const isUnnamed = ({ name }: Column) => /^column \d+$/.test(name);

/** The columns under these names, by position. Those past the last name keep their own. */
export function renamed(columns: Column[], names: string[]): Column[] {
  if (names.length === 0) return columns;
  const known = isOpen(columns) ? columns.findIndex(isRest) : columns.length;
  const hidden = columns.slice(known);
  const first = names.map((name, at) =>
    at < known ? { ...columns[at], name } : unknown(name, BY_POSITION, ...hidden),
  );
  return [
    ...first,
    ...(names.length > known && hidden.length > 0 ? unknownRows(BY_POSITION, ...hidden) : columns.slice(names.length)),
  ];
}

function united(left: Column[], right: Column[], byName: boolean): Column[] {
  if (!isOpen(left) && !isOpen(right)) {
    if (!byName) return left.map((column, at) => merged(column.name, [column, ...right.slice(at, at + 1)]));
    const both = [...left, ...right.filter(({ name }) => findField(left, name) < 0)];
    return both.map(({ name }) =>
      merged(
        name,
        [left, right].flatMap((side) => side[findField(side, name)] ?? []),
      ),
    );
  }
  const other = unknown(ALL, BY_POSITION, ...right.map((column) => derived(column.name, column)));
  return left.map((column) => ({ ...column, ...merged(column.name, [column, other]) }));
}

/** Traces queries. */
export class Queries {
  readonly #change: Change;

  constructor(change: Change) {
    this.#change = change;
  }

  readonly query = (query: SqlNode, outer: Scope): Column[] => {
    const scope = scopeIn(outer.world, outer);
    for (const { alias, query: inner } of itemsOf(query.with?.cte_tables))
      this.#name(alias, inner, Boolean(query.with.recursive), scope);
    return this.#body(query.body, scope, query.order_by);
  };

  column = (name: string, expression: SqlNode, scope: Scope) => columnOf(name, expression, scope, this.query);

  /** Notes the columns of a condition, an order or the like. */
  look(node: SqlNode | undefined, scope: Scope): void {
    scope.world.use(originsIn(node, scope, this.query));
  }

  /** Adds tables to a scope, and gives what `*` then stands for. */
  from(tables: SqlNode[], scope: Scope): Column[] {
    return tables.flatMap(({ relation, joins }) =>
      itemsOf(joins).reduce((left, join) => this.#join(left, join, scope), this.#relation(relation, scope)),
    );
  }

  /** A query of WITH may read itself. It is traced again until nothing is added. */
  #name(alias: SqlNode, query: SqlNode, isRecursive: boolean, scope: Scope): void {
    const name = wordOf(alias.name).toLowerCase();
    const names = itemsOf(alias.columns).map((column) => wordOf(column.name));
    const size = (columns: Column[]) => columns.flatMap(({ sources, maybe }) => [...sources, ...maybe]).length;
    const start = query.body.SetOperation?.left;
    let columns = renamed(this.query(start ? { ...query, body: start } : query, scope), names);
    const { dialect } = scope.world;
    const mayRecur = isRecursive || !["postgresql", "mysql", "duckdb"].includes(dialect);
    for (let before = -1; start && size(columns) > before;) {
      before = size(columns);
      if (mayRecur) scope.named.set(name, columns);
      columns = renamed(this.query(query, scope), names);
    }
    scope.named.set(name, columns);
  }

  #body(body: SqlNode, scope: Scope, order?: SqlNode): Column[] {
    const [kind, content] = kindOf(body);
    switch (kind) {
      case "Select":
        return this.#select(content, scopeIn(scope.world, scope), order);
      case "Query":
        return this.query(content, scope);
      case "SetOperation": {
        const [left, right] = [content.left, content.right].map((side) => this.#body(side, scope));
        if (kindOf(content.op)[0] !== "Union") return left;
        return united(left, right, kindOf(content.set_quantifier)[0].endsWith("ByName"));
      }
      case "Values":
        return itemsOf(content.rows)
          .map((row) => itemsOf(row.content).map((cell, at) => this.column(`column${at + 1}`, cell, scope)))
          .reduce((all, row) => united(all, row, false));
      default:
        this.#change(content, scope);
        return unknownRows("They are what a change of a table returns");
    }
  }

  #select(select: SqlNode, scope: Scope, order?: SqlNode): Column[] {
    const { world } = scope;
    const all = this.from(itemsOf(select.from), scope);
    const items = itemsOf(select.projection);
    const windows = originsIn(select.named_window, scope, this.query);
    const results: Column[] = items.length === 0 ? all : [];
    for (const [at, item] of items.entries()) {
      const [kind, content] = kindOf(item);
      if (kind.endsWith("Wildcard")) {
        results.push(...this.#star(item, all, scope));
        continue;
      }
      const expression = content.expr && content.alias ? content.expr : content;
      const name = expression === content ? (nameOf(content) ?? `column ${at + 1}`) : wordOf(content.alias);
      const column = this.column(name, expression, scope);
      const hasWindow = windows.length > 0 && JSON.stringify(expression).includes('"NamedWindow"');
      const isMany = column.doubt?.includes("COLUMNS(");
      results.push(
        isMany ? { ...column, name: ALL, except: [] } : hasWindow ? derived(name, column, ...windows) : column,
      );
      if (world.dialect === "duckdb") scope.results = [...results];
    }
    world.use(results);
    scope.results = results;
    for (const clause of [...CLAUSES.map((key) => select[key]), order]) this.look(clause, scope);
    for (const { Identifier, CompoundIdentifier } of itemsOf(select.into?.targets)) {
      const table = Identifier ? [wordOf(Identifier)] : partsOf(CompoundIdentifier);
      if (!table[0].startsWith("@")) world.write(table, results);
    }
    return results;
  }

  #star({ Wildcard, QualifiedWildcard }: SqlNode, all: Column[], scope: Scope): Column[] {
    const [qualifier, options = Wildcard] = itemsOf(QualifiedWildcard);
    const own = qualifier ? relationCalled(scope, partsOf(qualifier.ObjectName))?.columns : all;
    const { opt_exclude: excluded, opt_replace: replaced, opt_except, opt_rename, opt_ilike } = options;
    if (!own || opt_except || opt_rename || opt_ilike) return unknownRows("This kind of * is not understood", ...all);
    const gone = itemsOf(excluded?.Multiple ?? (excluded && [excluded.Single])).map((name) => partsOf(name).at(-1)!);
    const others = itemsOf(replaced?.items).map(({ column_name, expr }) =>
      this.column(wordOf(column_name), expr, scope),
    );
    return replacing(without(own, gone), others);
  }

  #join(left: Column[], { relation, join_operator }: SqlNode, scope: Scope): Column[] {
    const [kind, constraint] = kindOf(join_operator);
    const before = { ...scope, relations: [...scope.relations], outer: undefined };
    const right = this.#relation(relation, scope, kind.endsWith("Apply"));
    const isNatural = kindOf(constraint)?.[0] === "Natural";
    if (!constraint.Using) this.look(constraint, scope);
    if (/Semi|Anti/.test(kind)) return kind.startsWith("Right") ? right : left;
    if (isNatural && (isOpen(left) || isOpen(right))) {
      const columns = unknownRows("The columns of a NATURAL JOIN are not known yet", ...left, ...right);
      scope.world.use(columns);
      return columns;
    }
    const names = isNatural
      ? left.map(({ name }) => name).filter((name) => findField(right, name) >= 0)
      : itemsOf(constraint.Using).map((name) => partsOf(name).at(-1)!);
    const shared = names.map((name) => {
      const sides = [columnCalled(before, [name]), find(right, name)];
      scope.world.use(sides);
      return kind.startsWith("Full") ? merged(name, sides) : sides[Number(kind.startsWith("Right"))];
    });
    scope.shared = replacing(scope.shared, shared);
    // SQLite alone leaves the shared columns where the left table has them.
    if (scope.world.dialect === "sqlite") return [...replacing(left, shared), ...without(right, names)];
    return [...shared, ...without(left, names), ...without(right, names)];
  }

  #relation(factor: SqlNode, scope: Scope, isApplied = false): Column[] {
    const [kind, content] = kindOf(factor);
    const { alias } = content;
    if (kind === "NestedJoin" && !alias) return this.from([content.table_with_joins], scope);
    const names = itemsOf(alias?.columns).map(({ name }) => wordOf(name));
    const columns = renamed(this.#rowsOf(kind, content, scope, isApplied), names);
    const name = alias ? [wordOf(alias.name)] : kind === "Table" ? partsOf(content.name) : [];
    scope.relations.push({ name, isAliased: Boolean(alias), columns });
    return columns;
  }

  #rowsOf(kind: string, content: SqlNode, scope: Scope, isApplied: boolean): Column[] {
    const { world } = scope;
    const apart = { ...scope, relations: [], shared: [] };
    if (kind === "Derived") return this.query(content.subquery, content.lateral || isApplied ? scope : apart);
    if (kind === "NestedJoin") return this.from([content.table_with_joins], apart);
    if (kind === "Table" && !content.args) {
      const parts = partsOf(content.name);
      const only = parts.length === 1 ? parts[0].toLowerCase() : "";
      return scope.named.get(only) ?? (only === "dual" && /plsql|mysql/.test(world.dialect) ? [] : world.read(parts));
    }
    const used = content.table
      ? this.#relation(content.table, apart)
      : originsIn({ ...content, alias: {} }, scope, this.query);
    world.use(used);
    const what = kind === "Table" ? `the function ${partsOf(content.name).join(".")}` : kind.toUpperCase();
    return unknownRows(`It comes from ${what} in the SQL`, ...used.map((origin) => derived(ALL, origin)));
  }
}
