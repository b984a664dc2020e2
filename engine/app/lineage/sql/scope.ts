import { findField } from "../../../../shared/fields.ts";
import { sameName } from "../../../../shared/names.ts";
import type { Column, Origin } from "../columns.ts";
import { candidates, find, isAmbiguous, isOpen, unknown } from "../columns.ts";
import type { SqlDialect } from "./parser.ts";

/** What SQL is traced against, and is told what that finds. */
export interface SqlWorld {
  dialect: SqlDialect;
  /** The columns of a table that is read. */
  read(table: string[]): Column[];
  /** All the columns of a table, in their order, if they are known. */
  columnsOf(table: string[]): string[] | undefined;
  write(table: string[], columns: Column[]): void;
  /** Whether the column that this was read from is known to exist. */
  exists(column: Column): boolean;
  /** What fills a `?`, from 0. */
  parameter(index: number): Origin;
  /** The statement looks at these. */
  use(columns: Origin[]): void;
  /** A part of the statement cannot be traced. */
  gap(reason: string): void;
}

/** A table, subquery or function in a FROM. */
export interface Relation {
  /** Its alias, or the parts of its name. */
  name: string[];
  isAliased?: boolean;
  /** A bare name never means one of its columns. */
  needsName?: boolean;
  columns: Column[];
}

/** What the names in one SELECT mean. */
export interface Scope {
  world: SqlWorld;
  outer?: Scope;
  /** The queries of WITH, by their names in lower case. */
  named: Map<string, Column[]>;
  relations: Relation[];
  /** The columns of USING and NATURAL joins, which several relations share. */
  shared: Column[];
  /** What the SELECT gives so far, which its later clauses may name. */
  results: Column[];
}

export const scopeIn = (world: SqlWorld, outer?: Scope): Scope => ({
  world,
  outer,
  named: new Map(outer?.named),
  relations: [],
  shared: [],
  results: [],
});

export function relationCalled(scope: Scope | undefined, parts: string[]): Relation | undefined {
  const fits = ({ name }: Relation) =>
    name.length > 0 && parts.slice(-name.length).every((part, at, all) => sameName(part, name.at(at - all.length)));
  return scope && (scope.relations.find(fits) ?? relationCalled(scope.outer, parts));
}

/** The columns that a bare name may mean. A query is taken to be valid, so no two relations have the one that it names. */
function meanings(scope: Scope | undefined, name: string): Column[] {
  if (!scope) return [];
  const { shared, results, world, outer } = scope;
  const relations = scope.relations.filter(({ needsName }) => !needsName);
  if (findField(shared, name) >= 0) return [find(shared, name)];
  const certain = relations.filter(({ columns }) => findField(columns, name) >= 0);
  if (certain.length > 0) return certain.map(({ columns }) => find(columns, name));
  const hidden = relations.flatMap(({ columns }) => candidates(columns, name));
  const others = findField(results, name) >= 0 ? [] : meanings(outer, name);
  const existing = hidden.length + others.length > 1 ? hidden.filter((column) => world.exists(column)) : [];
  if (existing.length > 0) return existing;
  if (findField(results, name) >= 0) return [find(results, name)];
  return [...hidden, ...others];
}

export function columnCalled(scope: Scope, parts: string[]): Column {
  const name = parts.at(-1)!;
  if (parts.length > 1) {
    const relation = relationCalled(scope, parts.slice(0, -1));
    return relation ? find(relation.columns, name) : unknown(name, `The SQL has no table ${parts.at(-2)}`);
  }
  const found = meanings(scope, name);
  const row = relationCalled(scope, parts);
  if (row?.isAliased && findField(row.columns, name) < 0 && (found.length === 0 || isOpen(row.columns)))
    return unknown(name, `${name} may be a whole row`, ...found, ...row.columns);
  if (found.length === 1) return found[0];
  return unknown(name, found.length > 1 ? isAmbiguous(name) : `No table of the SQL has a column ${name}`, ...found);
}
