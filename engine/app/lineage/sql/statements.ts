import type { Column } from "../columns.ts";
import { ALL, derived, isOpen, unknown, unknownRows } from "../columns.ts";
import type { SqlNode } from "./parser.ts";
import { itemsOf, kindOf, partsOf, wordOf } from "./parser.ts";
import { Queries, renamed } from "./queries.ts";
import type { Scope, SqlWorld } from "./scope.ts";
import { scopeIn } from "./scope.ts";

/** These move no values. */
const HARMLESS =
  /^(Set|StartTransaction|Commit|Rollback|(Release)?Savepoint|Create(Index|Schema|Sequence|Database|Role|User|Extension|Type)|Analyze|Vacuum|Grant|Revoke|Comment|Pragma|Lock(Tables)?|UnlockTables|Optimize\w*|Print)$/;

const queries = new Queries((statement, scope) => void traceIn(statement, scope));
const lastPart = (name: SqlNode) => partsOf(name).at(-1)!;

/** Values under the names of the columns that they go to. */
function placed(values: Column[], listed: SqlNode | undefined, table: string[], { world }: Scope): Column[] {
  const own = itemsOf(listed).map(lastPart);
  const names = own.length > 0 ? own : world.columnsOf(table);
  const doubt = "The INSERT lists no columns, and those of its table are not known yet";
  if (!names) return unknownRows(doubt, ...values.map((column) => derived(ALL, column)));
  return renamed(values, names).slice(0, isOpen(values) ? names.length : values.length);
}

function assigned(assignments: SqlNode | undefined, scope: Scope): { parts: string[]; column: Column }[] {
  return itemsOf(assignments).flatMap(({ target, value }) => {
    const targets = itemsOf(target.Tuple ?? [target.ColumnName]).map(partsOf);
    const names = targets.map((parts) => parts.at(-1)!);
    const values = target.Tuple ? itemsOf(value.Tuple) : [value];
    const columns =
      values.length === names.length
        ? values.map((each, at) => queries.column(names[at], each, scope))
        : value.Subquery
          ? renamed(queries.query(value.Subquery, scope), names)
          : names.map((name) => unknown(name, "This kind of SET is not understood"));
    return targets.map((parts, at) => ({ parts, column: columns[at] }));
  });
}

const columnsOf = (assignments: SqlNode | undefined, scope: Scope) =>
  assigned(assignments, scope).map(({ column }) => column);

function insert(node: SqlNode, scope: Scope): void {
  const table = partsOf(node.table.TableName);
  const added = node.source
    ? placed(queries.query(node.source, scope), node.columns, table, scope)
    : columnsOf(node.assignments, scope);
  const { OnConflict, DuplicateKeyUpdate } = node.on ?? {};
  const updates = DuplicateKeyUpdate ?? OnConflict?.action.DoUpdate?.assignments;
  if (!updates) return scope.world.write(table, added);
  // MySQL says VALUES(name) where others say excluded.name.
  const asExcluded = (_: string, value: SqlNode) =>
    value?.Function && /^values?$/i.test(partsOf(value.Function.name).join())
      ? {
          CompoundIdentifier: [
            { value: "excluded" },
            itemsOf(value.Function.args.List.args)[0].Unnamed.Expr.Identifier,
          ],
        }
      : value;
  const own = {
    name: node.table_alias ? [wordOf(node.table_alias.alias ?? node.table_alias)] : table,
    columns: scope.world.read(table),
  };
  const inner = { ...scope, relations: [own, { name: ["excluded"], columns: added, needsName: true }] };
  const changed = columnsOf(JSON.parse(JSON.stringify(updates, asExcluded)) as SqlNode, inner);
  scope.world.write(table, [...added, ...changed]);
}

/** The tables in a FROM, by what the statement calls them. */
function tablesIn(from: SqlNode[]): { alias: string; table: string[] }[] {
  return from
    .flatMap(({ relation, joins }) => [relation, ...itemsOf(joins).map((join) => join.relation)])
    .flatMap(({ Table }) => (Table ? [Table] : []))
    .map(({ name, alias }) => ({
      alias: (alias ? wordOf(alias.name) : lastPart(name)).toLowerCase(),
      table: partsOf(name),
    }));
}

/** SQL Server and MySQL may name the table to change by its alias. */
const tableCalled = (parts: string[], from: SqlNode[]) =>
  (parts.length === 1 && tablesIn(from).find(({ alias }) => alias === parts[0].toLowerCase())?.table) || parts;

function update(node: SqlNode, scope: Scope): void {
  const more = itemsOf(node.from && kindOf(node.from)[1]);
  const own = tablesIn([node.table]);
  if (own.length === 0) return scope.world.gap("An UPDATE of a subquery is not understood");
  const isRepeated = tablesIn(more).some(({ alias }) => alias === own[0].alias);
  queries.from(isRepeated ? more : [node.table, ...more], scope);
  queries.look(node.selection, scope);
  for (const { parts, column } of assigned(node.assignments, scope)) {
    const target = parts.length > 1 ? tableCalled(parts.slice(0, -1), [node.table, ...more]) : undefined;
    if (!target && own.length > 1) scope.world.gap(`The UPDATE does not say which table ${column.name} is in`);
    else scope.world.write(target ?? (isRepeated ? tableCalled([own[0].alias], more) : own[0].table), [column]);
  }
}

function remove(node: SqlNode, scope: Scope): void {
  const from = itemsOf(kindOf(node.from)[1]);
  const all = [...from, ...itemsOf(node.using)];
  queries.from(all, scope);
  queries.look(node.selection, scope);
  const named = itemsOf(node.tables).map((name) => tableCalled(partsOf(name), all));
  for (const table of named.length > 0 ? named : tablesIn(from).map((each) => each.table)) scope.world.write(table, []);
}

function merge(node: SqlNode, scope: Scope): void {
  const table = partsOf(node.table.Table.name);
  queries.from([{ relation: node.table }, { relation: node.source }], scope);
  queries.look(node.on, scope);
  const ofSource = { ...scope, relations: scope.relations.slice(1) };
  const columns = itemsOf(node.clauses).flatMap(({ action, predicate }) => {
    queries.look(predicate, scope);
    const { Update, Insert } = action;
    if (!Update && !Insert) return [];
    if (Update?.kind.Set) return columnsOf(Update.kind.Set, scope);
    if (!Insert?.kind.Values) return unknownRows("This kind of MERGE is not understood");
    const query = { body: { Values: Insert.kind.Values } };
    return placed(queries.query(query, ofSource), Insert.columns, table, scope);
  });
  scope.world.write(table, columns);
}

function create({ name, columns, query }: SqlNode, scope: Scope): void {
  const names = itemsOf(columns).map((column) => wordOf(column.name));
  const values = query ? queries.query(query, scope) : [];
  // MySQL matches the columns that are listed by name.
  scope.world.write(partsOf(name), query && scope.world.dialect !== "mysql" ? renamed(values, names) : values);
}

function alter({ name, operations }: SqlNode, { world }: Scope): void {
  const to = itemsOf(operations).find(({ RenameTable }) => RenameTable)?.RenameTable.table_name;
  if (to) rename(partsOf(name), partsOf(kindOf(to)[1]), world);
  else world.write(partsOf(name), []);
}

function rename(from: string[], to: string[], world: SqlWorld): void {
  const columns = world.read(from);
  world.use(columns);
  world.write([...from.slice(0, -to.length), ...to], columns);
}

function traceIn(statement: SqlNode, outer: Scope): Column[] | undefined {
  const { world } = outer;
  const scope = scopeIn(world, outer);
  const [kind, node] = kindOf(statement);
  const emptied = (names: SqlNode[]) => names.forEach((name) => world.write(partsOf(name), []));
  const changes: Record<string, (node: SqlNode, scope: Scope) => void> = {
    Insert: insert,
    Update: update,
    Delete: remove,
    Merge: merge,
    CreateTable: create,
    CreateView: create,
    AlterTable: alter,
    RenameTable: () => itemsOf(node).forEach((each) => rename(partsOf(each.old_name), partsOf(each.new_name), world)),
    Truncate: () => emptied(itemsOf(node.table_names).map(({ name }) => name)),
    Drop: () => emptied(/^(Table|View)$/.test(kindOf(node.object_type)[0]) ? itemsOf(node.names) : []),
  };
  if (kind === "Query") return queries.query(node, scope);
  if (Object.hasOwn(changes, kind)) changes[kind](node, scope);
  else if (/^(Call|Execute)$/.test(kind)) world.gap("The SQL calls a procedure, which may read and write any table");
  else if (!HARMLESS.test(kind)) world.gap(`A statement of the kind ${kind} is not traced`);
  return undefined;
}

/** Tells the world what a statement reads and writes. A query gives its columns. */
export const traceStatement = (statement: SqlNode, world: SqlWorld) => traceIn(statement, scopeIn(world));
