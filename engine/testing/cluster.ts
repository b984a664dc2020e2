// Real servers and workers, each a process with a data folder of its own, on a database of their own.
import { spawn } from "node:child_process";
import { once } from "node:events";
import pg from "pg";
import { onTestFinished } from "vitest";
import { exampleIn, wordsOf } from "./manual.ts";
import { commandLine } from "./run.ts";
import { scratch } from "./scratch.ts";
import { clientOf, TOKEN } from "./served.ts";
import { variablesOf } from "./servers.mjs";

/** The connection `db` of a flow. Only the workers have the values. */
export const connections = {
  db: {
    type: "postgres",
    host: "${DB_HOST}",
    port: "${DB_PORT}",
    database: "${DB_NAME}",
    user: "${DB_USER}",
    password: "${DB_PASSWORD}",
  },
};

export function transformationOf(more: object, ...given: object[]): string {
  const steps = given.map((step, index) => ({ name: `S${index + 1}`, ...step }));
  const hops = steps.slice(1).map(({ name }, index) => ({ from: steps[index].name, to: name }));
  return JSON.stringify({ samovar: 1, ...more, steps, hops }, null, 1);
}

async function connect(address: string) {
  const client = new pg.Client(address).on("error", () => {});
  await client.connect();
  return client;
}

async function query(address: string, text: string): Promise<string[][]> {
  const client = await connect(address);
  const result = await client.query({ text, rowMode: "array" }).finally(() => client.end());
  return [result].flat().at(-1)!.rows;
}

let databases = 0;

/** `server` is the address of a PostgreSQL. The new database is both the store and the flows' target. */
export async function testCluster(server: string) {
  const name = `cluster_${process.pid}_${++databases}`;
  await query(server, `CREATE DATABASE ${name}`);
  const store = server.replace(/[^/]*$/, name);

  const commands = (changes: Record<string, string>) =>
    wordsOf(exampleIn("workers.md", "samovar worker", { "postgres://etl@db.example.org/samovar": store, ...changes }));

  async function start(words: string[], variables = {}) {
    const env = { ...process.env, ...variables, SAMOVAR_HOME: scratch(), SAMOVAR_TOKEN: TOKEN };
    const child = spawn(process.execPath, [commandLine, ...words], { env });
    let said = "";
    child.stderr.on("data", (text) => (said += text));
    const exited = once(child, "exit");
    onTestFinished(async ({ task }) => {
      if (task.result?.state === "fail") console.error(said);
      child.kill("SIGKILL");
      await exited;
    });
    const [line] = await Promise.race([once(child.stdout, "data"), once(child, "close")]);
    if (child.exitCode !== null) throw new Error(said);
    return { name: String(line).trim(), child, exited, said: () => said };
  }

  return {
    store,
    sql: (text: string) => query(store, text),
    async server(project: string) {
      const [serve] = commands({ "/srv/warehouse": `"${project}"` });
      const started = await start([...serve, "--port", "0"]);
      return { ...started, ...clientOf(started.name) };
    },
    /** One that a test will lose needs a short `lease`. */
    worker(runs: number, lease = 30) {
      const [, worker] = commands({ "--runs 4": `--runs ${runs}` });
      return start([...worker, "--threads", "1", "--lease", String(lease)], variablesOf(store));
    },
    /** Makes tables in which the rows with these ids wait until the result is called. */
    async gatedTables(ids: number[], ...tables: string[]) {
      const holder = await connect(store);
      onTestFinished(() => holder.end());
      await holder.query(`SELECT pg_advisory_lock(1);
        CREATE FUNCTION gate() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN NEW; END'`);
      for (const table of tables) {
        await holder.query(`CREATE TABLE ${table} (id bigint);
          CREATE TRIGGER gate BEFORE INSERT ON ${table} FOR EACH ROW WHEN (NEW.id IN (${ids.join()})) EXECUTE FUNCTION gate()`);
      }
      return () => holder.query("SELECT pg_advisory_unlock(1)");
    },
    /** How many sessions wait at the gate. */
    async waiting(): Promise<number> {
      const own = "database = (SELECT oid FROM pg_database WHERE datname = current_database())";
      return (await query(store, `SELECT 1 FROM pg_locks WHERE ${own} AND objid = 1 AND NOT granted`)).length;
    },
  };
}
