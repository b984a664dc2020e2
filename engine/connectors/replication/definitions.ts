import { hash } from "node:crypto";
import type { Field } from "../../../shared/fields.ts";
import { isTemporal } from "../../../shared/fields.ts";
import { sameName } from "../../../shared/names.ts";
import { columnOf } from "../../data/column.ts";
import type { Database } from "../databases/connections/database.ts";
import { rowReader } from "../databases/connections/results.ts";
import type { ForeignKeySql } from "../databases/drivers/replication-dialect.ts";
import { literalOf, nameParts } from "../databases/drivers/sql-text.ts";
import { shortened } from "../databases/drivers/long-names.ts";
import { columnDefinition, fittedToIndex, USUAL_KEY_LENGTH } from "../databases/tables/table-sql.ts";
import { copyName } from "./choose-tables.ts";
import type { Ends, SourceColumn, SourceTable } from "./source-table.ts";
import { sameColumns } from "./structure.ts";

/** The SQL that defines a copy. */

export const keyNames = ({ key }: SourceTable) => key.map(({ field }) => field.name);

export const listOf = (target: Database, names: string[]) => names.map((name) => target.quoteNew(name)).join(", ");

/** The name of an index or foreign key that Replicate makes. By it, they are told from the user's own. */
export function ownName(table: SourceTable, columns: string[], kind: string): string {
  const parts = [nameParts(table.target).at(-1)!, ...columns].map((part) => part.toLowerCase());
  const words = parts.join().match(/[\p{L}\p{N}]+/gu) ?? [];
  return `${shortened(words.join("_"), 45)}_${kind}_${hash("sha256", JSON.stringify(parts)).slice(0, 6)}`;
}

const NOW = /^(now|current_timestamp|localtimestamp|transaction_timestamp)(\(\d?\))?$|^datetime\('now'\)$/i;
const PLAIN = /^(?:b?'((?:[^'\\]|'')*)'|([-+]?[\d.]+(?:e[-+]?\d+)?|true|false))(?:::[\w\s".]+(?:\([\d,]+\))?)?$/i;

/** A column's default in the target's SQL, if it is a plain value or the present time. */
export function defaultOf(
  { source, target }: Pick<Ends, "source" | "target">,
  { usual, field }: SourceColumn,
  declared: string,
): string | undefined {
  const bare = usual.replace(/^\((.*)\)$/s, "$1");
  if (NOW.test(bare) && isTemporal(field.type) && field.type !== "date")
    return target.dialect.replication!.now(declared);
  const [isPlain, quoted, word] = PLAIN.exec(bare) ?? [];
  const isRespelt = field.content?.endsWith("array") || (field.content === "bits" && field.type !== "boolean");
  if (!isPlain || isRespelt || field.type === "binary") return undefined;
  const raw = { columns: [columnOf("text", [word ?? quoted.replaceAll("''", "'")])], statements: new Int32Array(1) };
  const { columns, failures } = rowReader([field], source.conventions)(raw);
  const value = columns[0].get(0);
  if (failures.length > 0 || (field.type !== "text" && /inf|nan/i.test(bare))) return undefined;
  const literal = literalOf(target.dialect, { type: field.type, value });
  // MySQL takes a default for a large column only as an expression.
  return /^(\w+text|json)\b/i.test(declared) ? `(${literal})` : literal;
}

/** Between databases of one kind, a column keeps its declaration. */
function ownDeclaration({ source, target }: Ends, { column, field }: SourceColumn): string | undefined {
  const { typeOf, replication } = target.dialect;
  if (source.dialect !== target.dialect || replication!.isBuiltIn?.(column.declared) === false) return undefined;
  const { type, content } = typeOf(column.declared, target.conventions.zone);
  const isWhole = type === column.type && content === field.content && content !== "enum" && !column.grows;
  return isWhole ? column.declared : undefined;
}

export interface Link extends ForeignKeySql {
  columns: string[];
  /** As in `the foreign key from (customer_id) to customers`. */
  what: string;
}

/** The foreign keys of a table whose parents are copied too. The others are noted as not carried. */
export function linksOf(target: Database, table: SourceTable, all: SourceTable[], removes: boolean): Link[] {
  const { checkForeignKeys, foreignKeys } = target.dialect.replication!;
  return table.foreignKeys.flatMap((key) => {
    const candidates = all.filter(({ description }) => description.schema === key.parent.schema);
    const parent = candidates.find(({ description }) => sameName(description.name, key.parent.name));
    const columns = key.columns.map(copyName);
    const what = `the foreign key from (${key.columns.join(", ")}) to ${key.parent.name}`;
    if (!parent) return (table.notCarried.add(`${what}, which is not copied`), []);
    const spelt = (name: string) =>
      parent.columns.find(({ column }) => sameName(column.name, name))?.field.name ?? name;
    const referred = key.parentColumns.length > 0 ? key.parentColumns.map(spelt) : keyNames(parent);
    if (!removes && !sameColumns(referred, keyNames(parent))) return (table.notCarried.add(what), []);
    // A cascade that cannot be turned off would delete rows that the source has given to another parent.
    const actions = checkForeignKeys ? [] : key.actions;
    if (actions !== key.actions) for (const action of key.actions) table.notCarried.add(`${action} of ${what}`);
    const path = nameParts(parent.target).slice(foreignKeys ? 0 : -1);
    const references = `REFERENCES ${target.quoteNew(...path)} (${listOf(target, referred)})`;
    return {
      name: ownName(table, [...columns, key.parent.name], "fk"),
      definition: [`FOREIGN KEY (${listOf(target, columns)})`, references, ...actions].join(" "),
      columns,
      what,
    };
  });
}

/** Whether a column numbers its rows in the copy too. */
export const isIdentity = (table: SourceTable, column: SourceColumn) =>
  column.kind === "identity" && column.field.type === "integer" && table.key[0] === column;

/** A text that is declared too long for an index starts short, and is widened as far as its values need. */
const withoutGreatLength = (field: Field): Field =>
  field.type === "text" && (field.length ?? 0) > USUAL_KEY_LENGTH ? { ...field, length: undefined } : field;

export interface Making {
  links: Link[];
  mark?: string;
  /** Texts outside the keys get no length, for a table whose row would otherwise be too large. */
  unsized?: boolean;
}

/** The statements that make a copy. Its indexes, and its keys where they can, follow once its rows are in. */
export function createCopySql(ends: Ends, table: SourceTable, { links, mark, unsized }: Making): string[] {
  const { target } = ends;
  const { identityClause, addsKeyLater, foreignKeys } = target.dialect.replication!;
  const keyFields = table.key.map(({ field }) => field);
  const fitted =
    fittedToIndex(target, keyFields) ?? fittedToIndex(target, keyFields.map(withoutGreatLength)) ?? keyFields;
  const linked = links.flatMap(({ columns }) => columns);
  const before: string[] = [];

  function define(column: SourceColumn): string {
    const inKey = table.key.indexOf(column);
    const isKey = inKey >= 0 || linked.includes(column.field.name);
    const isLoose = unsized && !isKey && column.field.type === "text" && column.field.length !== undefined;
    const field: Field = isLoose ? { ...column.field, length: undefined } : (fitted[inKey] ?? column.field);
    const name = target.quoteNew(field.name);
    const own =
      isLoose || (isKey && /text|blob/.test(column.column.declared)) ? undefined : ownDeclaration(ends, column);
    const made = columnDefinition(target, table.target, field, { isKey, grows: true });
    if (!own) before.push(...made.before);
    const declared = own ?? made.definition.slice(name.length + 1);
    const usual = column.kind === "" ? defaultOf(ends, column, declared) : undefined;
    const rules = [
      (column.required || inKey >= 0) && "NOT NULL",
      usual && `DEFAULT ${usual}`,
      isIdentity(table, column) && identityClause,
    ];
    return [name, declared, ...rules].filter(Boolean).join(" ");
  }

  const lines = table.columns.map(define);
  if (mark) lines.push(columnDefinition(target, table.target, { name: mark, type: "instant" }).definition);
  if (table.key.length > 0 && !(addsKeyLater && table.enforcesKey))
    lines.push(`PRIMARY KEY (${listOf(target, keyNames(table))})`);
  if (!foreignKeys) lines.push(...links.map(({ definition }) => definition));
  const quoted = target.quoteNew(...nameParts(table.target));
  return [...before, `CREATE TABLE ${quoted} (\n  ${lines.join(",\n  ")}\n) ${target.dialect.tableOptions ?? ""}`];
}

/** Notes what a copy's columns lack of the source's. */
export function noteLostRules(ends: Ends, table: SourceTable): void {
  for (const column of table.columns) {
    const { kind, usual, field } = column;
    if (column.column.untyped && field.type === "text" && !field.content)
      table.notes.add(`Its column ${field.name} has no known type, and is copied as text.`);
    if (kind === "computed") table.notCarried.add(`the formula of ${field.name}, whose values are copied`);
    else if (kind === "identity") {
      if (!isIdentity(table, column)) table.notCarried.add(`the numbering of ${field.name}`);
    } else if (usual && !/^NULL\b/i.test(usual) && !defaultOf(ends, column, "")) {
      table.notCarried.add(`the default of ${field.name}, ${usual}`);
    }
  }
}
