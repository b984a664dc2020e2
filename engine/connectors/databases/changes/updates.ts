import type { Column } from "../../../data/column.ts";
import type { TableColumn } from "../connections/catalog.ts";
import { RefusedError } from "../connections/database-error.ts";
import type { Database } from "../connections/database.ts";
import { inParts } from "../connections/round-trips.ts";
import type { Sql } from "../drivers/driver.ts";
import { withLastZeros } from "../connections/last-zeros.ts";
import { parametersOf } from "../values/mapping.ts";
import type { Session } from "../sessions/session.ts";
import type { KeyGroup, TableKeys } from "../keys/table-keys.ts";
import { readsAsNumber } from "../keys/table-keys.ts";

/** From this many rows, loading them into a temporary table and joining beats a statement each. */
const STAGED_FROM = 150;
const CONDITIONS_IN_A_DELETE = 200;
const STAGE = "samovar_stage";

/** Rows of a batch, as the values of their keys and of the columns to set. */
export interface Changes {
  keyValues: Column[];
  columns: Column[];
  /** For each column, whether any of the rows changes it, if that is known. */
  differs?: boolean[];
}

/** Updates and deletes in one table, as few statements as will do. */
export class Updates {
  readonly #database: Database;
  readonly #keys: TableKeys;
  readonly #targets: TableColumn[];
  readonly #session: Session;
  #mayStage: boolean;

  constructor(session: Session, keys: TableKeys, targets: TableColumn[]) {
    this.#database = session.database;
    this.#session = session;
    this.#keys = keys;
    this.#targets = targets;
    this.#mayStage = session.database.dialect.staging !== undefined && !keys.table.view;
  }

  /** A statement for each row, in the order of the rows. */
  statements({ keyValues, columns }: Changes, rows: number[]): Sql[] {
    const set = `UPDATE ${this.#keys.table.quoted} SET ${this.#targets.map(({ quoted }) => `${quoted} = ?`).join()}`;
    const conditions = this.#keys.rowConditions(keyValues, rows);
    const sent = withLastZeros(columns, this.#targets, this.#database);
    return rows.flatMap((row) => {
      const where = conditions.get(row);
      if (!where) return [];
      return { text: `${set} WHERE ${where.text}`, parameters: [...parametersOf(sent, row), ...where.parameters] };
    });
  }

  /** Updates rows that are known to be in the table, one after another. */
  async updateEach(changes: Changes, rows: number[]): Promise<void> {
    const counts = await this.#database.execute(this.statements(changes, rows));
    await this.#database.demandTaken(this.#keys.table.quoted, !counts.includes(0));
  }

  isWorthJoining(rows: number[]): boolean {
    return this.#mayStage && rows.length >= STAGED_FROM;
  }

  /** For rows, in rising order, whose keys are all different. */
  async updateDistinct(changes: Changes, rows: number[]): Promise<void> {
    for (const group of this.#keys.groups(changes.keyValues, rows)) {
      const joined = this.isWorthJoining(group.rows) && (await this.#join(changes, group));
      if (!joined) await this.updateEach(changes, group.rows);
    }
  }

  /** Gives the number of rows that it deleted. */
  async delete(keyValues: Column[], given: Iterable<number>): Promise<number> {
    const rows = [...given];
    const conditions = [...this.#keys.rowConditions(keyValues, rows).values()];
    const { table, operands } = this.#keys;
    const first = operands.length > 0 && this.#keys.compared(0);
    const oneColumn = conditions.every(({ text }) => text === `${first} = ?`);
    const statements = [...inParts(conditions, ({ text }) => text.length, CONDITIONS_IN_A_DELETE)].map((part) => {
      const texts = part.map(({ text }) => (oneColumn ? "?" : `(${text})`));
      const where = oneColumn ? `${first} IN (${texts.join()})` : texts.join(" OR ");
      return {
        text: `DELETE FROM ${table.quoted} WHERE ${where}`,
        parameters: part.flatMap((each) => each.parameters),
      };
    });
    const counts = await this.#keys.search(keyValues, rows, () => this.#database.execute(statements));
    return (counts ?? []).reduce((sum, count) => sum + count, 0);
  }

  /** The keys get an index where the table has none for them. Its own is of no use for text that is read as numbers. */
  async #stageIndex({ given }: KeyGroup): Promise<string> {
    const { index } = this.#database.dialect.staging!;
    const { operands } = this.#keys;
    if (!index || given.length === 0) return "";
    if (!given.some((at) => readsAsNumber(operands[at])) && (await this.#keys.isIndexed(this.#database))) return "";
    return index(
      given.map((at) => ({
        as: `key${at}`,
        declared: readsAsNumber(operands[at]) ? "decimal" : operands[at].target.declared,
      })),
    );
  }

  /** False if the user may not make temporary tables. */
  async #join({ keyValues, columns, differs = columns.map(() => true) }: Changes, group: KeyGroup): Promise<boolean> {
    const database = this.#database;
    const { table, operands } = this.#keys;
    const { update, drop, heedsNaming = () => true } = database.dialect.staging!;
    const keys = group.given.map((at) => ({ ...operands[at].target, quoted: this.#keys.compared(at), as: `key${at}` }));
    const values = this.#targets.map((target, at) => ({ ...target, as: `value${at}` })).filter((_, at) => differs[at]);
    const list = [...keys, ...values].map(({ quoted, as }) => `${quoted} AS ${as}`).join();
    const index = await this.#stageIndex(group);
    const create = `CREATE TEMPORARY TABLE ${STAGE}${index} AS SELECT ${list} FROM ${table.quoted} WHERE 1 = 0`;
    this.#mayStage = "result" in (await this.#session.attempt(() => database.execute(create), true));
    if (!this.#mayStage) return false;
    try {
      const sent = this.#keys.sent(keyValues);
      await database.insert({
        table: STAGE,
        targets: [...keys, ...values].map(({ as, declared }) => ({ quoted: as, declared })),
        columns: [...group.given.map((at) => sent[at]), ...columns.filter((_, at) => differs[at])],
        rows: Int32Array.from(group.rows),
      });
      // A column that stays the same is set too where triggers or `ON UPDATE` go by which are named.
      const set = this.#targets.flatMap(({ quoted, rest }, at): [string, string][] => {
        if (differs[at]) return [[quoted, `s.value${at}`]];
        return heedsNaming(rest) ? [[quoted, `t.${quoted}`]] : [];
      });
      const staged = await this.#keys.forJoin(database, `SELECT * FROM ${STAGE}`, group.given, group.rows.length);
      const [count] = await database.execute(
        update(
          table.quoted,
          database.dialect.asProbes ? `(${staged})` : STAGE,
          set,
          this.#keys.where(group, (at) => `s.key${at}`, "t."),
        ),
      );
      await database.demandTaken(table.quoted, count >= group.rows.length);
    } catch (error) {
      // PostgreSQL drops it in undoing the refused work, and takes no statement until then.
      if (error instanceof RefusedError && database.dialect.definitionsCommit)
        await database.execute(`${drop} ${STAGE}`);
      throw error;
    }
    await database.execute(`${drop} ${STAGE}`);
    return true;
  }
}
