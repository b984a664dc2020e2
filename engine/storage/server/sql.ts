export type SqlValue = string | number | Buffer | null;

/**
 * The database that holds a server's state. Statements are written so that SQLite and PostgreSQL both take them, with `?`
 * for each value. Numbers come back as numbers.
 */
export interface Sql {
  /** The type of a column of bytes. */
  readonly bytesType: string;
  all(text: string, ...values: SqlValue[]): Promise<Record<string, unknown>[]>;
  /** Gives the number of rows that it changed. */
  run(text: string, ...values: SqlValue[]): Promise<number>;
  /**
   * Every statement that `work` makes is part of the transaction, as is a transaction inside it. Only one goes on at a
   * time, among all the processes that share the database, so what it has read still holds when it writes.
   */
  transaction<Result>(work: () => Promise<Result>): Promise<Result>;
  close(): Promise<void>;
}

const columnOf = (key: string) => `"${key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)}"`;
const keyOf = (column: string) => column.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());

/** A table whose rows are objects: `queuedAt` is the column `queued_at`, and null is left out. */
export class Table<Row extends object> {
  readonly #sql: Sql;
  readonly #name: string;
  readonly #json: string[];
  readonly #flags: string[];

  /** `json` and `flags` name the keys that are stored as JSON text, and as 0 or 1. */
  constructor(sql: Sql, name: string, kinds: { json?: (keyof Row & string)[]; flags?: (keyof Row & string)[] } = {}) {
    this.#sql = sql;
    this.#name = name;
    this.#json = kinds.json ?? [];
    this.#flags = kinds.flags ?? [];
  }

  /** `rest` follows the table's name, as in `WHERE id = ?`. */
  async select(rest = "", ...values: SqlValue[]): Promise<Row[]> {
    const rows = await this.#sql.all(`SELECT * FROM ${this.#name} ${rest}`, ...values);
    return rows.map((row) => this.#decode(row));
  }

  async first(rest: string, ...values: SqlValue[]): Promise<Row | undefined> {
    return (await this.select(`${rest} LIMIT 1`, ...values))[0];
  }

  async count(rest = "", ...values: SqlValue[]): Promise<number> {
    return Number((await this.#sql.all(`SELECT count(*) AS found FROM ${this.#name} ${rest}`, ...values))[0].found);
  }

  /** False if a row with its key was there already. */
  insert(row: Row): Promise<boolean> {
    return this.#insert(row, "ON CONFLICT DO NOTHING");
  }

  /** Adds the row, or changes the one that has the same `keys`. */
  async put(row: Row, ...keys: (keyof Row & string)[]): Promise<void> {
    const changes = Object.keys(row).map((key) => `${columnOf(key)} = excluded.${columnOf(key)}`);
    await this.#insert(row, `ON CONFLICT (${keys.map(columnOf).join(", ")}) DO UPDATE SET ${changes.join(", ")}`);
  }

  /** Gives the number of rows that it changed. A key that is undefined becomes null. */
  update(changes: Partial<Row>, rest: string, ...values: SqlValue[]): Promise<number> {
    const assignments = Object.keys(changes).map((key) => `${columnOf(key)} = ?`);
    const text = `UPDATE ${this.#name} SET ${assignments.join(", ")} ${rest}`;
    return this.#sql.run(text, ...this.#encode(changes), ...values);
  }

  delete(rest: string, ...values: SqlValue[]): Promise<number> {
    return this.#sql.run(`DELETE FROM ${this.#name} ${rest}`, ...values);
  }

  async #insert(row: Row, onConflict: string): Promise<boolean> {
    const columns = Object.keys(row).map(columnOf);
    const text = `INSERT INTO ${this.#name} (${columns.join(", ")}) VALUES (${columns.map(() => "?").join(", ")})`;
    return (await this.#sql.run(`${text} ${onConflict}`, ...this.#encode(row))) > 0;
  }

  #encode(row: Partial<Row>): SqlValue[] {
    return Object.entries(row).map(([key, value]) => {
      if (value === undefined) return null;
      if (this.#json.includes(key)) return JSON.stringify(value);
      return typeof value === "boolean" ? Number(value) : (value as SqlValue);
    });
  }

  #decode(stored: Record<string, unknown>): Row {
    const row: Record<string, unknown> = {};
    for (const [column, value] of Object.entries(stored)) {
      const key = keyOf(column);
      if (value === null) continue;
      if (this.#json.includes(key)) row[key] = JSON.parse(value as string);
      else row[key] = this.#flags.includes(key) ? value === 1 : value;
    }
    return row as Row;
  }
}
