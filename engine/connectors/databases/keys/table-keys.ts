import type { FieldType } from "../../../../shared/fields.ts";
import { isNumeric } from "../../../../shared/fields.ts";
import type { Failure } from "../../../../shared/run.ts";
import type { Batch } from "../../../data/batch.ts";
import type { Column } from "../../../data/column.ts";
import { hasNull } from "../../../data/column.ts";
import { NumberColumn } from "../../../data/number-column.ts";
import type { Reject } from "../../../data/value.ts";
import type { StepRun } from "../../../sdk/step.ts";
import type { TableColumn, TableDescription } from "../connections/catalog.ts";
import { columnNamed, listIndexes } from "../connections/catalog.ts";
import { RefusedError } from "../connections/database-error.ts";
import type { Database } from "../connections/database.ts";
import { plainText } from "../drivers/standard.ts";
import type { AskCatalog, EqualTexts, Refusal } from "../drivers/dialect.ts";
import type { Parameter } from "../drivers/driver.ts";
import { clockChangeChecks } from "../values/clock-changes.ts";
import type { Stage } from "../values/fit-checks.ts";
import { TOO_LONG } from "../values/fit-checks.ts";
import { asMilliseconds, conversionFor, storedType } from "../values/fit.ts";
import { isSentUntyped } from "../values/jdbc-values.ts";
import type { Comparison, PlannedKey } from "./key-settings.ts";
import { isEquality } from "./key-settings.ts";
import { lostZerosCheck } from "./lost-zeros.ts";
import { outgoing, parametersOf } from "../values/mapping.ts";
import type { Session } from "../sessions/session.ts";
import { asWidenedSingles, bindAsStored } from "../values/stored-values.ts";
import { createIndexSql } from "../tables/table-sql.ts";
import { keySpellingChecks, textNumberChecks } from "../values/text-numbers.ts";

/** Fewer keys are looked up in an index in any case, unless the table is quick to read. */
const MANY_KEYS = 100;

/** One value that a column is compared with. */
export interface Operand {
  target: TableColumn;
  comparison: Comparison;
  /** The name and position of its field. */
  name: string;
  index: number;
  type: FieldType;
}

export const readsAsNumber = ({ target, type }: Operand) =>
  target.type === "text" && !target.untyped && isNumeric(type);

/** Rows that are null in the same operands, and so need the same SQL. */
export interface KeyGroup {
  rows: number[];
  /** The positions of the operands that are not null. */
  given: number[];
}

interface Condition {
  text: string;
  parameters: Parameter[];
}

/** Values are compared as the column's type, unless that would change them: 1.5 does not equal 2. */
function comparedType(own: FieldType, stored: FieldType, isUntyped: boolean): FieldType {
  if (isUntyped) return stored;
  if (stored === "integer" && isNumeric(own) && own !== "integer") return "decimal";
  return stored === "date" && own !== "date" && own !== "text" ? "datetime" : stored;
}

/** The condition that a column compares so with null, where that is less than any value. */
const againstLeast = (column: string, operator: string) =>
  ({ "<": "1 = 0", "<=": `${column} IS NULL`, ">=": "1 = 1" })[operator] ?? `${column} IS NOT NULL`;

/** A server uses an integer column's index only for integers. */
function wholeIfPossible(column: Column): Column {
  if (!(column instanceof NumberColumn) || column.wide) return column;
  const whole = column.values.every((value) => Number.isNaN(value) || Number.isSafeInteger(value));
  return whole ? new NumberColumn("integer", column.values) : column;
}

/** How incoming rows are matched with those of one table. */
export class TableKeys {
  readonly table: TableDescription;
  readonly operands: Operand[];
  readonly conditions: { target: TableColumn; comparison: Comparison; first: number; nullIsLeast: boolean }[] = [];
  readonly #session: Session;
  readonly #names: string;
  readonly #readers: ((batch: Batch, reject: Reject) => Column)[] = [];
  readonly #guards: ((batch: Batch, reject: Reject) => void)[] = [];
  readonly #mergeChecks: ((batch: Batch, doubt: Reject) => void)[] = [];
  /** For each operand, whether a null can match anything. */
  readonly #takesNull: boolean[] = [];
  /** The operands that are integers in the flow. */
  readonly #integers: number[];
  readonly #zeroChecks: (Stage | undefined)[] = [];
  #isIndexed: boolean | undefined;
  #equalValues: (EqualTexts | undefined)[] | undefined;

  /** With loose casts, a number matches any text that spells it if the database says so, unless `spellsNumbers`. */
  constructor(keys: PlannedKey[], table: TableDescription, session: Session, spellsNumbers = false) {
    const { conventions, dialect } = session.database;
    const readsNumbers = !spellsNumbers && conventions.databaseCasts === "loose" && dialect.textAsNumber;
    this.#session = session;
    this.table = table;
    this.operands = keys.flatMap(({ column, comparison, operands, rounded, asInMemory = false }) => {
      const target = columnNamed(table, column);
      const nullIsLeast = asInMemory && !isEquality(comparison) && comparison !== "like";
      this.conditions.push({ target, comparison, first: this.#readers.length, nullIsLeast });
      this.#takesNull.push(...operands.map(() => nullIsLeast || comparison === "same"));
      return operands.map(({ index, field }) => {
        const use = isEquality(comparison) ? "matched" : "compared";
        for (const guard of comparison === "like" ? [] : textNumberChecks(field, target, conventions, use))
          this.#guards.push((batch, reject) => guard(batch.column(index), reject));
        const merges = [
          ...clockChangeChecks({ field, target }, conventions),
          ...keySpellingChecks(field, target, conventions),
        ];
        for (const check of isEquality(comparison) ? merges : [])
          this.#mergeChecks.push((batch, doubt) => check(batch.column(index), doubt));
        const isPlainText = target.type === "text" && !target.content && comparison !== "like";
        if (readsNumbers && isPlainText && isNumeric(field.type)) {
          this.#readers.push((batch) => outgoing(batch, { index, field }, conventions));
          return { target, comparison, name: field.name, index, type: field.type };
        }
        if (rounded) {
          // A null is only looked for, so no column replaces it.
          const searched = { ...table, columns: [{ ...target, replacesNull: false }] };
          const binding = bindAsStored([{ index, field, column }], searched, session.database, true, searched.columns);
          // Text that is too long stays as it is, and matches nothing.
          const unlessTooLong =
            (reject: Reject): Reject =>
            (row, failure) => {
              if (failure.code !== TOO_LONG) reject(row, failure);
            };
          this.#readers.push((batch, reject) => binding.fit(batch, unlessTooLong(reject))[0]);
          return { target, comparison, name: field.name, index, type: binding.fields[0].type };
        }
        const to = (type: FieldType) => conversionFor(field, target, type, conventions);
        const isUntyped = !asInMemory && isSentUntyped(field.type, conventions);
        const compared =
          comparison === "like" ? "text" : comparedType(field.type, storedType(field, target), isUntyped);
        const type = target.milliseconds ? "integer" : compared;
        const convert = target.milliseconds
          ? asMilliseconds(field, target, () => to(target.type), conventions)
          : to(type);
        this.#readers.push((batch, reject) => convert(outgoing(batch, { index, field }, conventions), reject));
        return { target, comparison, name: field.name, index, type };
      });
    });
    this.#integers = keys
      .flatMap(({ operands }) => operands)
      .flatMap(({ field }, at) => (field.type === "integer" ? [at] : []));
    this.#names = this.operands.map(({ name }) => name).join(", ");
  }

  get targets(): TableColumn[] {
    return this.conditions.map(({ target }) => target);
  }

  /** Whether two rows match either the same rows of the table, or none in common. */
  get areEqualities(): boolean {
    return this.operands.every(({ comparison }) => isEquality(comparison));
  }

  /** A column for each operand. `doubt` hears of values that fit their columns, and yet may be other keys. */
  values(batch: Batch, reject: Reject, doubt = reject): Column[] {
    for (const guard of this.#guards) guard(batch, reject);
    const values = this.#readers.map((read) => read(batch, reject));
    for (const check of this.#mergeChecks) check(batch, doubt);
    this.doubtZeros(values, doubt);
    return values;
  }

  /** Tells of the values that `refuseLostZeros` is about. */
  doubtZeros(values: Column[], doubt: Reject): void {
    this.#zeroChecks.forEach((check, at) => check?.(values[at], doubt));
  }

  /** The values as they are best sent. */
  sent(values: Column[]): Column[] {
    return values.map((column, at) => {
      const { target } = this.operands[at];
      if (column.type === "float" && target.single) return asWidenedSingles(column);
      return column.type === "decimal" && target.type === "integer" ? wholeIfPossible(column) : column;
    });
  }

  /** Leaves out the rows that match nothing for being null. */
  groups(values: Column[], rows: Iterable<number>): KeyGroup[] {
    const groups = new Map<string, KeyGroup | undefined>();
    const all = [...values.keys()];
    if (!values.some(hasNull)) return [{ rows: [...rows], given: all }].filter((group) => group.rows.length > 0);
    for (const row of rows) {
      let nulls = "";
      for (let at = 0; at < values.length; at++) if (values[at].isNull(row)) nulls += `${at},`;
      if (!groups.has(nulls)) {
        const possible = all.every((at) => !values[at].isNull(row) || this.#takesNull[at]);
        groups.set(nulls, possible ? { rows: [], given: all.filter((at) => !values[at].isNull(row)) } : undefined);
      }
      groups.get(nulls)?.rows.push(row);
    }
    return [...groups.values()].filter((group) => group !== undefined);
  }

  /** The SQL that the operand at a position is compared with: its column, or the number that this spells. */
  compared(at: number, alias = ""): string {
    const column = alias + this.operands[at].target.quoted;
    return readsAsNumber(this.operands[at]) ? this.#session.database.dialect.textAsNumber!(column) : column;
  }

  /** The condition for a group. `operand` gives the SQL of the value at a position. */
  where({ given }: Pick<KeyGroup, "given">, operand: (at: number) => string, alias = ""): string {
    const parts = this.conditions.map(({ target, comparison, first, nullIsLeast }) => {
      const column = alias + target.quoted;
      if (comparison === "not-null") return `${column} IS NOT NULL`;
      if (comparison === "null" || !(nullIsLeast || given.includes(first))) return `${column} IS NULL`;
      if (comparison === "like") return `${column} LIKE ${operand(first)}`;
      const compare = (operator: string, at: number) => {
        if (nullIsLeast && !given.includes(at)) return againstLeast(column, operator);
        const value = () => operand(at);
        const name = this.compared(at, alias);
        const comparing = { name, column: target, operator, value, type: this.operands[at].type };
        const test = this.#session.database.dialect.compare?.(comparing) ?? `${name} ${operator} ${value()}`;
        return nullIsLeast && operator.startsWith("<") ? `(${column} IS NULL OR ${test})` : test;
      };
      if (comparison === "between") return `${compare(">=", first)} AND ${compare("<=", first + 1)}`;
      return compare(comparison === "same" ? "=" : comparison, first);
    });
    return parts.join(" AND ");
  }

  /** The condition that a row of the table meets if any key could match it. */
  canMatch(): string {
    const tests = this.conditions.map(({ target, comparison }) =>
      comparison === "same" ? "1 = 1" : `${target.quoted} IS ${comparison === "null" ? "NULL" : "NOT NULL"}`,
    );
    return tests.join(" AND ");
  }

  /** The condition of each row that can match, with its parameters. */
  rowConditions(values: Column[], rows: Iterable<number>): Map<number, Condition> {
    const sent = this.sent(values);
    const conditions = new Map<number, Condition>();
    for (const group of this.groups(values, rows)) {
      const columns: Column[] = [];
      const text = this.where(group, (at) => {
        columns.push(sent[at]);
        return "?";
      });
      for (const row of group.rows) conditions.set(row, { text, parameters: parametersOf(columns, row) });
    }
    return conditions;
  }

  /**
   * Runs a search for some rows' keys. Gives undefined if there is one, with a character that its column cannot hold,
   * as that matches nothing. Among several it is refused, so that they are narrowed down to it.
   */
  async search<Result>(values: Column[], rows: number[], work: () => Promise<Result>): Promise<Result | undefined> {
    const isDoubtful = (column: Column) => column.type === "text" && /[^\t-~]/.test(String(column.get(rows[0])));
    if (rows.length !== 1 || !values.some(isDoubtful)) return work();
    const outcome = await this.#session.attempt(work);
    if ("result" in outcome) return outcome.result;
    const { code, detail = "" } = outcome.failure;
    if (code === "UNKNOWN_CHARACTER") return undefined;
    throw new RefusedError(code as Refusal, detail);
  }

  /** A failure that shows a row's key. The table's name follows `reason`. */
  failure(values: Column[], row: number, code: string, reason: string): Failure {
    const shown = (column: Column) => (column.isNull(row) ? "null" : plainText(column.get(row)!, column.type));
    const ending = `${reason} ${this.table.reference}`;
    if (values.every((column) => column.isNull(row)))
      return { code, field: this.#names, reason: `is null, and ${ending}` };
    return { code, field: this.#names, value: values.map(shown).join(", "), reason: ending };
  }

  missing(values: Column[], row: number): Failure {
    return this.failure(values, row, "NOT_FOUND", "is not in the table");
  }

  /** A query of so many keys, which have the `given` operands, as it is best joined with the table. */
  async forJoin(database: Database, query: string, given: number[], count: number): Promise<string> {
    const { asProbes } = database.dialect;
    if (!asProbes || count < MANY_KEYS || !this.areEqualities || given.length < this.operands.length) return query;
    return (await this.isIndexed(database)) ? asProbes(query) : query;
  }

  /** Whether an index starts with the whole key. One on only some of it may give many rows for each key. */
  async isIndexed(database: Database): Promise<boolean> {
    const names = new Set(this.targets.map(({ name }) => name));
    const startsWithKey = (index: string[]) => [...names].every((name) => index.slice(0, names.size).includes(name));
    return (this.#isIndexed ??= (await listIndexes(database, this.table)).some(startsWithKey));
  }

  /** For each operand, which of its values the table takes for equal, where that is certain. */
  async equalValues(database: Database): Promise<(EqualTexts | undefined)[]> {
    if (this.#equalValues) return this.#equalValues;
    const { equalTexts } = database.dialect.catalog;
    const ask: AskCatalog = (...query) => database.texts(...query);
    const found: (EqualTexts | undefined)[] = [];
    for (const { type, target } of this.operands)
      found.push(type === "text" ? await equalTexts?.(this.table, target, ask) : "identical");
    return (this.#equalValues = found);
  }

  /** From now on, a number fails its row if it may be one of the table's codes without its leading zeros. */
  async refuseLostZeros(database: Database): Promise<void> {
    for (const at of this.#integers) {
      const { target, comparison, type, name } = this.operands[at];
      if (type !== "text" || !isEquality(comparison)) continue;
      this.#zeroChecks[at] = await lostZerosCheck(database, this.table, target, name);
    }
  }

  /** Without an index that starts with a key, the database reads the whole table for every batch, or every row. */
  async adviseIndex(database: Database, run: StepRun): Promise<void> {
    const { table, operands } = this;
    if (run.copy > 0 || table.view || operands.length === 0) return;
    const isEqual = ({ comparison }: Operand) => Number(isEquality(comparison));
    const targets = [...new Set(operands.toSorted((a, b) => isEqual(b) - isEqual(a)).map(({ target }) => target))];
    const names = targets.map(({ name }) => name);
    if ((await listIndexes(database, table)).some(([first]) => names.includes(first))) return;
    const text = createIndexSql(
      database,
      table.quoted,
      targets.map(({ quoted, declared }) => database.dialect.indexed?.(quoted, declared) ?? quoted),
    );
    run.advise({
      message: `The table ${table.reference} has no index on ${names.join(", ")}, so each search reads all of it`,
      sql: { connection: database.name, text },
    });
  }
}
