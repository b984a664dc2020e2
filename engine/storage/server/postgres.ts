import { AsyncLocalStorage } from "node:async_hooks";
import pg from "pg";
import { messageOf } from "../../base/errors.ts";
import { keepSecret } from "../../base/secrets.ts";
import type { Sql, SqlValue } from "./sql.ts";

const SCHEMA = "samovar";
/** Whoever holds this advisory lock has the one transaction that may go on. */
const TURN = 0x73616d6f;
const MOST_CONNECTIONS = 6;
/** A connection whose network has gone silent is given up after this long. */
const ANSWER_MILLISECONDS = 30_000;
/** A process that freezes in a transaction holds up others for this long. */
const IDLE_MILLISECONDS = 10_000;

export interface Postgres extends Sql {
  /** A transaction that goes on beside others. With `isSnapshot` it sees the store at one moment. */
  atomically<Result>(work: () => Promise<Result>, isSnapshot?: boolean): Promise<Result>;
  /** What another connection to the store is made with. */
  readonly settings: Omit<pg.PoolConfig, "password">;
}

/** The store as a message names it, with no password. */
function placeOf(address: string): string {
  const url = URL.parse(address);
  if (!url || !["postgres:", "postgresql:"].includes(url.protocol))
    throw new Error("The store must be an address such as postgres://USER:PASSWORD@HOST/DATABASE");
  for (const password of [url.password, url.searchParams.get("password")]) if (password) keepSecret(password);
  return url.host + url.pathname;
}

/** A `?` inside quotes is text. */
function numbered(text: string): string {
  let count = 0;
  return text.replace(/'[^']*'|\?/g, (found) => (found === "?" ? `$${++count}` : found));
}

const { INT8, NUMERIC } = pg.types.builtins;
const types = new pg.TypeOverrides();
for (const type of [INT8, NUMERIC]) types.setTypeParser(type, Number);

/** Whoever uses a connection next learns that it has broken. */
export function poolOf(settings: pg.PoolConfig): pg.Pool {
  const pool = new pg.Pool(settings);
  return pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
}

/** The state of a cluster, in the schema `samovar`. */
export async function openPostgres(address: string): Promise<Postgres> {
  const place = placeOf(address);
  const settings = {
    connectionString: address,
    application_name: "samovar",
    keepAlive: true,
    keepAliveInitialDelayMillis: IDLE_MILLISECONDS,
    connectionTimeoutMillis: ANSWER_MILLISECONDS,
    query_timeout: ANSWER_MILLISECONDS,
    idle_in_transaction_session_timeout: IDLE_MILLISECONDS,
  };
  const pool = poolOf({ ...settings, types, max: MOST_CONNECTIONS, options: `-c search_path=${SCHEMA}` });
  const current = new AsyncLocalStorage<{ client?: pg.PoolClient }>();
  let turn: Promise<unknown> = Promise.resolve();

  const query = (text: string, values: SqlValue[]) =>
    (current.getStore()?.client ?? pool).query(numbered(text), values);

  async function transact<Result>(begin: string, work: () => Promise<Result>): Promise<Result> {
    const client = await pool.connect();
    const transaction: { client?: pg.PoolClient } = { client };
    try {
      await client.query(begin);
      const result = await current.run(transaction, work);
      const { command } = await client.query("COMMIT");
      if (command !== "COMMIT") throw new Error("The store undid a transaction in which a statement had failed");
      client.release();
      return result;
    } catch (error) {
      // Closing the connection rolls back, also where it no longer answers.
      client.release(true);
      throw error;
    } finally {
      transaction.client = undefined;
    }
  }

  const postgres: Postgres = {
    settings,
    bytesType: "BYTEA",
    all: async (text, ...values) => (await query(text, values)).rows,
    run: async (text, ...values) => (await query(text, values)).rowCount ?? 0,
    transaction(work) {
      if (current.getStore()?.client) return work();
      // Those that wait here take no connection.
      const result = turn.then(() => transact(`BEGIN; SELECT pg_advisory_xact_lock(${TURN})`, work));
      turn = result.catch(() => {});
      return result;
    },
    atomically: (work, isSnapshot) =>
      current.getStore()?.client
        ? work()
        : transact(isSnapshot ? "BEGIN ISOLATION LEVEL REPEATABLE READ" : "BEGIN", work),
    close: () => pool.end(),
  };

  try {
    await postgres.transaction(async () => {
      const [{ found }] = await postgres.all("SELECT to_regnamespace(?) AS found", SCHEMA);
      if (!found) await postgres.run(`CREATE SCHEMA ${SCHEMA}`);
    });
  } catch (cause) {
    await pool.end();
    throw new Error(`The store at ${place} cannot be opened: ${messageOf(cause)}`, { cause });
  }
  return postgres;
}
