import { createECDH, createHash, randomBytes } from "node:crypto";
import { hostname } from "node:os";
import type { WorkerView } from "../../../../shared/server-api.ts";
import { millisecondsIn } from "../../../base/system/wait.ts";
import type { Postgres } from "../../../storage/server/postgres.ts";

/** Only the store's clock counts, so the machines' clocks need not agree. */
const NOW = "(extract(epoch FROM clock_timestamp()) * 1000)::bigint";
/** Of a row of `workers`: its lease has not run out. */
const IS_HEARD = `seen_at + lease > ${NOW}`;

export type Load = Pick<WorkerView, "kind" | "capacity" | "running"> & { isDraining: boolean };

/** This process among the servers and workers of a store. What it runs is its own for as long as it renews its lease. */
export class Member {
  /** Containers share their names and process ids. */
  readonly name = `${hostname()}:${process.pid}-${randomBytes(3).toString("hex")}`;
  readonly leaseMilliseconds: number;
  readonly #sql: Postgres;
  readonly #keys = createECDH("prime256v1");
  readonly #publicKey = this.#keys.generateKeys("base64");
  readonly #startedAt = Date.now();
  #renewedAt = -Infinity;
  #steadySince = Infinity;

  constructor(sql: Postgres, leaseMilliseconds: number) {
    this.#sql = sql;
    this.leaseMilliseconds = leaseMilliseconds;
  }

  /**
   * A query for the names of those that do not count as lost. While the store was away nobody could renew a lease, so each
   * gets a whole one from when this process reached the store again.
   */
  get living(): string {
    const steadyFor = Math.round(Math.max(0, this.#renewedAt - this.#steadySince));
    return `SELECT name FROM workers WHERE ${IS_HEARD} OR lease > ${steadyFor}`;
  }

  async renew({ kind, capacity, running, isDraining }: Load): Promise<void> {
    const state = isDraining ? "draining" : "working";
    try {
      await this.#sql.run(
        `INSERT INTO workers VALUES (?, ?, ?, ?, ?, ?, ${NOW}, ?, ?) ON CONFLICT (name)
         DO UPDATE SET state = excluded.state, running = excluded.running, seen_at = excluded.seen_at`,
        ...[this.name, kind, state, capacity, running, this.#startedAt, this.leaseMilliseconds, this.#publicKey],
      );
    } catch (error) {
      this.#steadySince = Infinity;
      throw error;
    }
    const now = performance.now();
    if (now - this.#renewedAt > this.leaseMilliseconds || this.#steadySince > now) this.#steadySince = now;
    this.#renewedAt = now;
  }

  async heard(): Promise<Set<string>> {
    const rows = await this.#sql.all(this.living);
    return new Set(rows.map(({ name }) => name as string));
  }

  async list(): Promise<WorkerView[]> {
    return (await this.#sql.all(
      `SELECT name, kind, CASE WHEN ${IS_HEARD} THEN state ELSE 'silent' END AS state, capacity,
       CASE WHEN ${IS_HEARD} THEN running ELSE 0 END AS running, started_at AS "startedAt", seen_at AS "seenAt"
       FROM workers ORDER BY started_at`,
    )) as WorkerView[];
  }

  /** A key that only this process and that one have, and that ends with them. There is none if that one has left. */
  async keyFor(name: string): Promise<Buffer | undefined> {
    const [other] = await this.#sql.all("SELECT public_key FROM workers WHERE name = ?", name);
    if (!other) return undefined;
    return createHash("sha256")
      .update(this.#keys.computeSecret(other.public_key as string, "base64"))
      .digest();
  }

  /** Removes those that have long been silent, and the messages that nobody will read. */
  async removeSilent(): Promise<void> {
    await this.#sql.run(`DELETE FROM workers WHERE seen_at + lease + ? < ${NOW}`, millisecondsIn.hours);
    await this.#sql.run("DELETE FROM messages WHERE recipient NOT IN (SELECT name FROM workers)");
  }

  async leave(): Promise<void> {
    await this.#sql.run("DELETE FROM workers WHERE name = ?", this.name);
  }
}
